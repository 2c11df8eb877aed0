resource "kubectl_manifest" "worker_NUMBER" {
  yaml_body = <<-YAML
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: worker-NUMBER
      labels: ${jsonencode(merge(local.owner, { worker = "worker-NUMBER" }))}
    spec:
      selector:
        matchLabels: {worker: worker-NUMBER}
      template:
        metadata:
          labels: {worker: worker-NUMBER}
        spec:
          containers:
          - name: worker
            image: ${var.mirror}/worker:2.0.1
            env:
    %{ for option, setting in local.options }
            - {name: ${upper(option)}, value: ${setting}-of-NUMBER}
    %{ endfor }
  YAML
}
