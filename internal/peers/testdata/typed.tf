resource "kubernetes_deployment_v1" "worker_NUMBER" {
  metadata {
    name   = "worker-NUMBER"
    labels = merge(local.owner, { worker = "worker-NUMBER" })
  }
  spec {
    selector {
      match_labels = { worker = "worker-NUMBER" }
    }
    template {
      metadata {
        labels = { worker = "worker-NUMBER" }
      }
      spec {
        container {
          name  = "worker"
          image = "${var.mirror}/worker:2.0.1"
          dynamic "env" {
            for_each = local.options
            content {
              name  = upper(env.key)
              value = "${env.value}-of-NUMBER"
            }
          }
        }
      }
    }
  }
}
