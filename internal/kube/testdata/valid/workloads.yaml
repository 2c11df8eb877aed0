apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: lab}
spec:
  selector: {matchLabels: {app: api}, matchExpressions: [{key: tier, operator: In, values: [front, back]}]}
  strategy: {rollingUpdate: {maxSurge: 0}}
  template:
    metadata: {labels: {app: api, tier: back}}
    spec: {containers: [{name: main, image: "api:2"}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: lab}
spec:
  selector: {matchLabels: {app: agent}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}
  template:
    metadata: {labels: {app: agent}}
    spec: {hostNetwork: true, containers: [{name: main, image: agent, ports: [{containerPort: 9100}]}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: lab}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  updateStrategy: {type: RollingUpdate}
  ordinals: {start: 1}
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
  template:
    metadata: {labels: {app: db}}
    spec:
      volumes: [{name: settings, configMap: {name: settings}}]
      containers: [{name: main, image: "db:16", volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: api, namespace: lab}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: main, image: "api:2"}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: api, namespace: lab}
spec:
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: main, image: "api:2"}]}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: db-1, namespace: lab}
revision: 1
data: {replicas: 1}
---
apiVersion: batch/v1
kind: Job
metadata: {name: once, namespace: lab}
spec:
  template:
    metadata: {labels: {app: once}}
    spec: {restartPolicy: OnFailure, containers: [{name: main, image: "api:2"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed, namespace: lab}
spec:
  completions: 4
  completionMode: Indexed
  backoffLimitPerIndex: 1
  successPolicy: {rules: [{succeededIndexes: 0-2, succeededCount: 2}]}
  podFailurePolicy:
    rules:
    - {action: FailIndex, onExitCodes: {containerName: main, operator: In, values: [3, 42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: "api:2"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly, namespace: lab}
spec:
  schedule: "*/15 1-3 * jan,JUL mon-fri"
  timeZone: Etc/UTC
  jobTemplate:
    metadata: {labels: {app: nightly}}
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: main, image: "api:2"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: api, namespace: lab}
spec: {maxUnavailable: 0, selector: {}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: simple, namespace: lab}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}, maxReplicas: 3, targetCPUUtilizationPercentage: 60}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api, namespace: lab}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  minReplicas: 2
  maxReplicas: 9
  behavior: {scaleDown: {stabilizationWindowSeconds: 0, policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - {type: ContainerResource, containerResource: {name: memory, container: main, target: {type: AverageValue, averageValue: 1024Mi}}}
  - {type: Pods, pods: {metric: {name: requests, selector: {matchLabels: {verb: get}}}, target: {type: AverageValue, averageValue: 1000}}}
  - {type: Object, object: {metric: {name: hits}, describedObject: {kind: Service, name: api}, target: {type: Value, value: 0.5}}}
  - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 30}}}
