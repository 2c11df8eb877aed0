apiVersion: v1
kind: Service
metadata: {name: api, namespace: lab}
spec:
  selector: {app: api}
  ports: [{name: https, port: 443, targetPort: http}, {name: dns, port: 53, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: public, namespace: lab}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  sessionAffinity: ClientIP
  loadBalancerSourceRanges: [192.0.2.0/24]
  selector: {app: api}
  ports: [{port: 80, nodePort: 30080}]
---
apiVersion: v1
kind: Service
metadata: {name: headless, namespace: lab}
spec: {clusterIP: None}
---
apiVersion: v1
kind: Service
metadata: {name: fixed, namespace: lab}
spec: {clusterIP: 10.96.0.40, externalIPs: [192.0.2.7], ipFamilies: [IPv4], ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: outside, namespace: lab}
spec: {type: ExternalName, externalName: db.example.com}
---
apiVersion: v1
kind: Endpoints
metadata: {name: headless, namespace: lab}
subsets: [{addresses: [{ip: 10.1.0.9}, {ip: 10.1.0.2}], ports: [{name: web, port: 80}, {name: admin, port: 81}]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: headless-1, namespace: lab}
addressType: IPv4
endpoints: [{addresses: [10.1.0.9], conditions: {ready: true}, hints: {forZones: [{name: a}]}}]
ports: [{port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: site, namespace: lab}
spec:
  ingressClassName: edge
  defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: pages}}
  tls: [{hosts: ["*.example.com"], secretName: site}]
  rules:
  - host: www.example.com
    http:
      paths:
      - {path: /api, pathType: Prefix, backend: {service: {name: api, port: {number: 443}}}}
      - {pathType: ImplementationSpecific, backend: {service: {name: api, port: {name: https}}}}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: edge}
spec: {controller: example.com/edge, parameters: {apiGroup: example.com, kind: Edge, name: main}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: api, namespace: lab}
spec:
  podSelector: {matchLabels: {app: api}}
  ingress:
  - from: [{podSelector: {}}, {namespaceSelector: {matchLabels: {team: edge}}}]
    ports: [{port: https}, {port: 8000, endPort: 8010}]
  egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.9.0.0/16]}}]}, {}]
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: more}
spec: {cidrs: [10.97.0.0/16]}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 10.97.0.5}
spec: {parentRef: {resource: services, namespace: lab, name: api}}
