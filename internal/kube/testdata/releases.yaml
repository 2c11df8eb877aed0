# Objects that only some releases accept. The annotation `accepted` has the ranges of minor releases that do;
# the end is left out if the newest does, and "never" stands for none. `go test` holds check against it for each
# release, and `make test-cluster` holds it against the server at hand. The objects are model-written.
---
apiVersion: v1
kind: Pod
metadata: {name: sleep, namespace: lab, annotations: {accepted: "30-"}}
spec:
  containers:
  - name: a
    image: a
    lifecycle: {preStop: {sleep: {seconds: 5}}}
---
apiVersion: v1
kind: Pod
metadata: {name: sleep-past-grace, namespace: lab, annotations: {accepted: "never"}}
spec:
  containers:
  - name: a
    image: a
    lifecycle: {preStop: {sleep: {seconds: 50}}}
---
apiVersion: v1
kind: Pod
metadata: {name: app-armor, namespace: lab, annotations: {accepted: "30-"}}
spec:
  containers:
  - name: a
    image: a
    securityContext: {appArmorProfile: {type: RuntimeDefault}}
---
apiVersion: v1
kind: Pod
metadata: {name: variable-name, namespace: lab, annotations: {accepted: "32-"}}
spec:
  containers:
  - name: a
    image: a
    env: [{name: 1st, value: a}]
---
apiVersion: v1
kind: Pod
metadata: {name: host-ips, namespace: lab, annotations: {accepted: "29-"}}
spec:
  containers:
  - name: a
    image: a
    env: [{name: A, valueFrom: {fieldRef: {fieldPath: status.hostIPs}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: search-underscore, namespace: lab, annotations: {accepted: "33-"}}
spec:
  containers:
  - name: a
    image: a
  dnsConfig: {searches: [_a.example.com]}
---
apiVersion: v1
kind: Pod
metadata: {name: sidecar-probe, namespace: lab, annotations: {accepted: "29-"}}
spec:
  containers:
  - name: a
    image: a
  initContainers: [{name: b, image: b, restartPolicy: Always, readinessProbe: {tcpSocket: {port: 80}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: init-probe, namespace: lab, annotations: {accepted: "never"}}
spec:
  containers:
  - name: a
    image: a
  initContainers: [{name: b, image: b, restartPolicy: Never, readinessProbe: {tcpSocket: {port: 80}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: restart-policy, namespace: lab, annotations: {accepted: "28-28 34-"}}
spec:
  containers:
  - name: a
    image: a
    restartPolicy: Never
---
apiVersion: v1
kind: Pod
metadata: {name: restart-policy-unknown, namespace: lab, annotations: {accepted: "28-28 34-34"}}
spec:
  containers:
  - name: a
    image: a
    restartPolicy: OnError
---
apiVersion: v1
kind: Pod
metadata: {name: restart-rules, namespace: lab, annotations: {accepted: "34-"}}
spec:
  containers:
  - name: a
    image: a
    restartPolicy: Never
    restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]
---
apiVersion: v1
kind: Pod
metadata: {name: restart-rules-alone, namespace: lab, annotations: {accepted: "34-34"}}
spec:
  containers:
  - name: a
    image: a
    restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]
---
apiVersion: v1
kind: Pod
metadata: {name: restart-rules-no-codes, namespace: lab, annotations: {accepted: "34-34"}}
spec:
  containers:
  - name: a
    image: a
    restartPolicy: Never
    restartPolicyRules: [{action: Restart}]
---
apiVersion: v1
kind: Pod
metadata: {name: unmasked, namespace: lab, annotations: {accepted: "28-32"}}
spec:
  containers:
  - name: a
    image: a
    securityContext: {procMount: Unmasked}
---
apiVersion: v1
kind: Pod
metadata: {name: user-namespace-host-pid, namespace: lab, annotations: {accepted: "28-32"}}
spec:
  containers:
  - name: a
    image: a
  hostUsers: false
  hostPID: true
---
apiVersion: v1
kind: Pod
metadata: {name: resize-never, namespace: lab, annotations: {accepted: "28-32"}}
spec:
  containers:
  - name: a
    image: a
    resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]
  restartPolicy: Never
---
apiVersion: v1
kind: Pod
metadata: {name: resize-init, namespace: lab, annotations: {accepted: "28-35"}}
spec:
  containers:
  - name: a
    image: a
  initContainers: [{name: b, image: b, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: host-sysctl, namespace: lab, annotations: {accepted: "28-28"}}
spec:
  containers:
  - name: a
    image: a
  hostNetwork: true
  securityContext: {sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: selinux-mount-option, namespace: lab, annotations: {accepted: "32-32"}}
spec:
  containers:
  - name: a
    image: a
  securityContext: {seLinuxChangePolicy: Often}
---
apiVersion: v1
kind: Pod
metadata: {name: comparing-toleration, namespace: lab, annotations: {accepted: "never"}}
spec:
  containers:
  - name: a
    image: a
  tolerations: [{key: a, operator: Gt, value: "1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: token-path, namespace: lab, annotations: {accepted: "28-29"}}
spec:
  containers:
  - name: a
    image: a
  volumes: [{name: b, projected: {sources: [{serviceAccountToken: {path: ../t}}]}}]
---
apiVersion: v1
kind: Pod
metadata: {name: affinity-value, namespace: lab, annotations: {accepted: "28-32"}}
spec:
  containers:
  - name: a
    image: a
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b c]}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: claim-source, namespace: lab, annotations: {accepted: "28-30"}}
spec:
  containers:
  - name: a
    image: a
  resourceClaims: [{name: b, source: {resourceClaimName: b}}]
---
apiVersion: v1
kind: Pod
metadata: {name: claim-name, namespace: lab, annotations: {accepted: "31-"}}
spec:
  containers:
  - name: a
    image: a
  resourceClaims: [{name: b, resourceClaimName: b}]
---
apiVersion: v1
kind: Pod
metadata: {name: claim-empty, namespace: lab, annotations: {accepted: "28-33"}}
spec:
  containers:
  - name: a
    image: a
  resourceClaims: [{name: b}]
---
apiVersion: v1
kind: Pod
metadata: {name: image-volume, namespace: lab, annotations: {accepted: "31-"}}
spec:
  containers:
  - name: a
    image: a
    volumeMounts: [{name: b, mountPath: /b}]
  volumes: [{name: b, image: {reference: "b:1"}}]
---
apiVersion: v1
kind: Pod
metadata: {name: image-volume-empty, namespace: lab, annotations: {accepted: "31-34"}}
spec:
  containers:
  - name: a
    image: a
  volumes: [{name: b, image: {}}]
---
apiVersion: v1
kind: Pod
metadata: {name: env-file, namespace: lab, annotations: {accepted: "35-"}}
spec:
  containers:
  - name: a
    image: a
    env: [{name: A, valueFrom: {fileKeyRef: {volumeName: b, path: b, key: A}}}]
  volumes: [{name: b}]
---
apiVersion: v1
kind: Pod
metadata: {name: hostname-override, namespace: lab, annotations: {accepted: "34-34"}}
spec:
  containers:
  - name: a
    image: a
  hostNetwork: true
  hostnameOverride: b
---
apiVersion: v1
kind: Pod
metadata: {name: alias-with-zeros, namespace: lab, annotations: {accepted: "28-35"}}
spec:
  containers:
  - name: a
    image: a
  hostAliases: [{ip: 10.0.0.01, hostnames: [b]}]
---
apiVersion: v1
kind: Pod
metadata: {name: pod-resources, namespace: lab, annotations: {accepted: "32-"}}
spec:
  containers:
  - name: a
    image: a
    resources: {requests: {cpu: 100m}}
  initContainers: [{name: b, image: b, restartPolicy: Always, resources: {limits: {cpu: 50m}}}]
  resources: {limits: {cpu: 1, memory: 1Gi}}
---
apiVersion: v1
kind: Pod
metadata: {name: pod-resources-too-few, namespace: lab, annotations: {accepted: "32-33"}}
spec:
  containers:
  - name: a
    image: a
    resources: {requests: {cpu: 2}}
  resources: {requests: {cpu: 1}}
---
apiVersion: v1
kind: Pod
metadata: {name: pod-resources-storage, namespace: lab, annotations: {accepted: "32-33"}}
spec:
  containers:
  - name: a
    image: a
  resources: {limits: {ephemeral-storage: 1Gi}}
---
apiVersion: v1
kind: Pod
metadata: {name: label-keys, namespace: lab, labels: {tier: web}, annotations: {accepted: "29-"}}
spec:
  containers:
  - name: a
    image: a
  topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [tier]}
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {}, mismatchLabelKeys: [tier]}]
---
apiVersion: v1
kind: Service
metadata: {name: 2fa, namespace: lab, annotations: {accepted: "36-"}}
spec: {ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: prefer-close, namespace: lab, annotations: {accepted: "30-"}}
spec: {ports: [{port: 80}], trafficDistribution: PreferClose}
---
apiVersion: v1
kind: Service
metadata: {name: prefer-nothing, namespace: lab, annotations: {accepted: "30-30"}}
spec: {ports: [{port: 80}], trafficDistribution: Far}
---
apiVersion: v1
kind: Service
metadata: {name: external-addresses, namespace: lab, annotations: {accepted: "28-"}}
spec: {ports: [{port: 80}], externalIPs: [203.0.113.1]}
---
apiVersion: v1
kind: Service
metadata: {name: external-policy, namespace: lab, annotations: {accepted: "29-"}}
spec: {ports: [{port: 80}], externalIPs: [203.0.113.1], externalTrafficPolicy: Local}
---
apiVersion: v1
kind: Service
metadata: {name: mapped-address, namespace: lab, annotations: {accepted: "28-35"}}
spec: {ports: [{port: 80}], externalIPs: ["::ffff:203.0.113.1"]}
---
apiVersion: v1
kind: Service
metadata: {name: source-range, namespace: lab, annotations: {accepted: "28-35"}}
spec: {ports: [{port: 80}], type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.1/8]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: host-bits, namespace: lab, annotations: {accepted: "28-35"}}
spec: {podSelector: {}, egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.1.1/16]}}]}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: backend-digit, namespace: lab, annotations: {accepted: "36-"}}
spec: {defaultBackend: {service: {name: 2fa, port: {number: 80}}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: plain, namespace: lab, annotations: {accepted: "28-"}}
spec:
  selector: {matchLabels: {a: b}}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}
  serviceName: a
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: service-name, namespace: lab, annotations: {accepted: "28-32"}}
spec:
  selector: {matchLabels: {a: b}}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}
  serviceName: a.b
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: none-unavailable, namespace: lab, annotations: {accepted: "28-36"}}
spec:
  selector: {matchLabels: {a: b}}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}
  updateStrategy: {rollingUpdate: {maxUnavailable: 0}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: recreate, namespace: lab, annotations: {accepted: "never"}}
spec:
  selector: {matchLabels: {a: b}}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}
  updateStrategy: {type: Recreate}
---
apiVersion: batch/v1
kind: Job
metadata: {name: plain, namespace: lab, annotations: {accepted: "28-"}}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
  backoffLimit: 1
---
apiVersion: batch/v1
kind: Job
metadata: {name: managed-by, namespace: lab, annotations: {accepted: "30-31"}}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
  managedBy: nobody
---
apiVersion: batch/v1
kind: Job
metadata: {name: success-policy, namespace: lab, annotations: {accepted: "30-30"}}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
  successPolicy: {rules: [{succeededCount: 1}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: replacement, namespace: lab, annotations: {accepted: "28-28"}}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
  podReplacementPolicy: Often
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: to-zero, namespace: lab, annotations: {accepted: "37-"}}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
  maxReplicas: 3
  minReplicas: 0
  metrics: [{type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: to-zero-by-cpu, namespace: lab, annotations: {accepted: "never"}}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
  maxReplicas: 3
  minReplicas: 0
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: tolerance, namespace: lab, annotations: {accepted: "33-34"}}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
  maxReplicas: 3
  behavior: {scaleUp: {tolerance: -1}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: no-group, namespace: lab, annotations: {accepted: "28-33"}}
spec:
  scaleTargetRef: {kind: Deployment, name: a}
  maxReplicas: 3
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: plain.example.com, annotations: {accepted: "28-"}}
spec: {}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: secrets.example.com, annotations: {accepted: "never"}}
spec: {serviceAccountTokenInSecrets: true}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: period.example.com, annotations: {accepted: "33-34"}}
spec: {nodeAllocatableUpdatePeriodSeconds: 1}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: hooks.static.k8s.io, annotations: {accepted: "28-36"}}
webhooks: []
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: mutating, annotations: {accepted: "36-"}}
spec: {policyName: a}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: names.example.com, annotations: {accepted: "28-"}}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Name, plural: names}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          metadata: {type: object, properties: {name: {type: string, maxLength: 9}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: titles.example.com, annotations: {accepted: "never"}}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Title, plural: titles}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          metadata: {type: object, required: [name]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kinds.example.com, annotations: {accepted: "never"}}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Kind, plural: kinds}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          kind: {type: integer}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: guests.example.com, annotations: {accepted: "never"}}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Guest, plural: guests}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, x-kubernetes-embedded-resource: true, properties: {metadata: {type: string}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: app-armor-annotation
  namespace: lab
  annotations: {accepted: "28-", container.apparmor.security.beta.kubernetes.io/a: localhost/strict}
spec: {containers: [{name: a, image: a}]}
