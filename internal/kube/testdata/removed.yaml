# Objects of removed API versions. Each is followed by what --upgrade-apis makes of it.
{apiVersion: extensions/v1beta1, kind: Deployment, metadata: {name: a}, spec: {rollbackTo: {revision: 1}, template: {metadata: {labels: {app: a}}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: a, labels: {app: a}}
spec:
  revisionHistoryLimit: 2147483647
  progressDeadlineSeconds: 2147483647
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}}
---
{apiVersion: apps/v1beta1, kind: Deployment, metadata: {name: b}, spec: {strategy: {type: Recreate}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: b}, spec: {strategy: {type: Recreate}, revisionHistoryLimit: 2}}
---
{apiVersion: extensions/v1beta1, kind: DaemonSet, metadata: {name: a}, spec: {templateGeneration: 2}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {updateStrategy: {type: OnDelete}}}
---
apiVersion: networking.k8s.io/v1beta1
kind: Ingress
metadata: {name: a}
spec: {backend: {serviceName: a, servicePort: http}, rules: [{http: {paths: [{backend: {serviceName: b, servicePort: 80}}]}}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: a}
spec:
  defaultBackend: {service: {name: a, port: {name: http}}}
  rules: [{http: {paths: [{pathType: ImplementationSpecific, backend: {service: {name: b, port: {number: 80}}}}]}}]
---
{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {selector: {matchLabels: {}}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: a}
spec: {selector: {matchLabels: {}, matchExpressions: [{key: pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match, operator: Exists}]}}
---
apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata: {name: a, annotations: {autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp": {"SelectPolicy": "Min"}}'}}
spec:
  metrics:
  - {type: Resource, resource: {name: memory, targetAverageValue: 1Gi}}
  - {type: Pods, pods: {metricName: hits, selector: {matchLabels: {a: b}}, targetAverageValue: 5}}
  - {type: Object, object: {target: {kind: Service, name: a}, metricName: hits, targetValue: 9}}
  - {type: External, external: {metricName: queue, metricSelector: {}, targetAverageValue: 3}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: a}
spec:
  behavior: {scaleUp: {selectPolicy: Min}}
  metrics:
  - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
  - {type: Pods, pods: {metric: {name: hits, selector: {matchLabels: {a: b}}}, target: {type: AverageValue, averageValue: 5}}}
  - {type: Object, object: {describedObject: {kind: Service, name: a}, metric: {name: hits}, target: {type: Value, value: 9}}}
  - {type: External, external: {metric: {name: queue, selector: {}}, target: {type: AverageValue, averageValue: 3}}}
---
{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingWebhookConfiguration, metadata: {name: a}, webhooks: [{sideEffects: None}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: a}
webhooks: [{sideEffects: None, failurePolicy: Ignore, matchPolicy: Exact, timeoutSeconds: 30, admissionReviewVersions: [v1beta1]}]
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: sails.example.com}
spec:
  group: example.com
  version: v1
  names: {kind: Sail, plural: sails}
  subresources: {status: {}}
  additionalPrinterColumns: [{name: Area, type: integer, JSONPath: .spec.area}]
  validation: {openAPIV3Schema: {properties: {spec: {properties: {area: {type: integer}}}}}}
  conversion: {strategy: Webhook, webhookClientConfig: {url: "https://example.com"}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sails.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Sail, plural: sails}
  conversion: {strategy: Webhook, webhook: {clientConfig: {url: "https://example.com"}, conversionReviewVersions: [v1beta1]}}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns: [{name: Area, type: integer, jsonPath: .spec.area}]
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
        properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {area: {type: integer}}}}
---
apiVersion: discovery.k8s.io/v1beta1
kind: EndpointSlice
metadata: {name: a}
endpoints: [{nodeName: n1, topology: {kubernetes.io/hostname: n1, topology.kubernetes.io/zone: a}}]
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: a}, endpoints: [{nodeName: n1, zone: a}]}
---
{apiVersion: flowcontrol.apiserver.k8s.io/v1beta2, kind: PriorityLevelConfiguration, metadata: {name: a}, spec: {limited: {assuredConcurrencyShares: 5}}}
---
{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, metadata: {name: a}, spec: {limited: {nominalConcurrencyShares: 5}}}
---
{apiVersion: node.k8s.io/v1alpha1, kind: RuntimeClass, metadata: {name: a}, spec: {runtimeHandler: runsc}}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: a}, handler: runsc}
