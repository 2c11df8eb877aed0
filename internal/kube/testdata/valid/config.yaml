apiVersion: v1
kind: Namespace
metadata: {name: other, labels: {team: edge}}
spec: {finalizers: [example.com/sweep]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: lab}
data: {level: info, empty: ""}
binaryData: {icon: AAEC}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: lab}
data: {user: cmVhZGVy, token: b2xk}
stringData: {token: amber-kite-52}
---
apiVersion: v1
kind: Secret
metadata: {name: site, namespace: lab}
type: kubernetes.io/tls
stringData: {tls.crt: certificate, tls.key: key}
---
apiVersion: v1
kind: Secret
metadata: {name: registry, namespace: lab}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{"auths": {}}'}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: api, namespace: lab}
secrets: [{name: login}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: lab}
spec:
  hard: {pods: 10, requests.cpu: 4, count/jobs.batch: 5}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits, namespace: lab}
spec:
  limits:
  - {type: Container, min: {cpu: 10m, memory: 4Mi}, max: {cpu: 2}, defaultRequest: {cpu: 10m}, maxLimitRequestRatio: {cpu: 4}}
  - {type: PersistentVolumeClaim, max: {storage: 1Ti}}
---
apiVersion: v1
kind: Node
metadata: {name: node-1}
spec: {podCIDR: 10.1.0.0/24, taints: [{key: spot, effect: NoSchedule}]}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader, namespace: lab}
spec: {holderIdentity: api-0, leaseDurationSeconds: 15}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 0.25}}
scheduling: {nodeSelector: {sandbox: "true"}, tolerations: [{key: sandbox, operator: Exists}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "lab:reader", namespace: lab}
rules: [{apiGroups: [apps, ""], resources: [pods, deployments], verbs: [list, get]}, {apiGroups: [""], resources: [secrets], resourceNames: [login], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: health}
rules: [{nonResourceURLs: [/healthz], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gathered}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {gather: "true"}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader, namespace: lab}
roleRef: {kind: Role, name: "lab:reader"}
subjects: [{kind: User, name: ada@example.com}, {kind: ServiceAccount, name: api}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: health}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: health}
subjects: [{kind: ServiceAccount, name: api, namespace: lab}, {kind: Group, name: operators}]
