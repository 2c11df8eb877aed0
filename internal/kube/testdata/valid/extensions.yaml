apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kites.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kite, plural: kites, shortNames: [kt]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}, scale: {specReplicasPath: .spec.count, statusReplicasPath: .status.count}}
    additionalPrinterColumns: [{name: Colour, type: string, jsonPath: .spec.colour}]
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          status: {type: object, properties: {count: {type: integer}}}
          spec:
            type: object
            required: [colour, count]
            properties:
              colour: {type: string, enum: [red, blue]}
              count: {type: integer, minimum: 0, maximum: 9, default: 1}
              owner: {type: string, pattern: "^[a-z]+$", maxLength: 8, nullable: true}
              since: {type: string, format: date-time}
              width: {type: number, minimum: 0, exclusiveMinimum: true, multipleOf: 0.5}
              port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
              tail: {type: object, default: {}, properties: {length: {type: integer, default: 3}, bow: {type: boolean}}}
              tags: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string}}
              notes: {type: object, additionalProperties: {type: string}}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
              guest: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              lines:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  oneOf: [{required: [metres]}, {required: [feet]}]
                  properties: {name: {type: string}, metres: {type: integer}, feet: {type: integer}, taut: {type: boolean, default: true}}
---
apiVersion: example.com/v1
kind: Kite
metadata: {name: delta, namespace: lab, labels: {shape: delta}}
spec:
  colour: red
  owner: ada
  since: "2024-05-01T12:00:00Z"
  width: 1.5
  port: http
  tail: {length: 3, bow: false}
  tags: [light, fast]
  notes: {bought: used}
  extra: {anything: [1, {}]}
  guest: {apiVersion: v1, kind: ConfigMap, metadata: {name: guest}}
  lines: [{name: left, metres: 20, taut: true}, {name: right, feet: 60}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: winds.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Wind, plural: winds}
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: lab, name: api}}}}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
- name: inject.example.com
  sideEffects: None
  admissionReviewVersions: [v1]
  clientConfig: {service: {namespace: lab, name: api, path: /inject}, caBundle: AAEC}
  rules: [{operations: [UPDATE, CREATE], apiGroups: [example.com], apiVersions: [v1], resources: [sails]}]
  matchConditions: [{name: always, expression: "true"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: verify}
webhooks: [{name: verify.example.com, sideEffects: NoneOnDryRun, admissionReviewVersions: [v1], clientConfig: {url: "https://verify.example.com/"}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: named}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints: {resourceRules: [{operations: [CREATE], apiGroups: [example.com], apiVersions: ["*"], resources: [sails]}]}
  variables: [{name: fine, expression: "true"}]
  validations: [{expression: "true"}]
  auditAnnotations: [{key: seen, valueExpression: "'yes'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: named}
spec: {policyName: named, validationActions: [Deny], paramRef: {name: settings, parameterNotFoundAction: Deny}, matchResources: {}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.gusts.example.com}
spec: {group: gusts.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10, service: {namespace: lab, name: api}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: batch}
spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: batch}
spec:
  priorityLevelConfiguration: {name: batch}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects: [{kind: ServiceAccount, serviceAccount: {namespace: lab, name: api}}, {kind: Group, group: {name: batch}}]
    resourceRules: [{verbs: [list], apiGroups: [""], resources: [pods], namespaces: ["*"]}]
    nonResourceRules: [{verbs: [get], nonResourceURLs: [/metrics]}]
