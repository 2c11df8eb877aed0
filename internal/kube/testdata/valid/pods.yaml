apiVersion: v1
kind: Pod
metadata:
  name: plain
  namespace: lab
  labels: {app: plain}
  annotations: {example.com/note: any text}
  finalizers: [example.com/keep]
  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: 0b6f4a52-1c1d-4c39-9f0e-2f6d1f1a7c11, controller: true}]
spec:
  containers: [{name: main, image: registry.example.com:5000/tools}]
---
apiVersion: v1
kind: Pod
metadata: {name: on-host, namespace: lab}
spec:
  hostNetwork: true
  os: {name: linux}
  resources: {limits: {cpu: 2, memory: 1Gi}}
  containers: [{name: main, image: "agent:3", ports: [{containerPort: 9100}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: limited, namespace: lab}
spec:
  initContainers: [{name: first, image: "agent:3", resources: {limits: {memory: 64Mi}}}]
  containers: [{name: main, image: "agent:3", resources: {limits: {cpu: 0.5, memory: 134217728}, requests: {cpu: 100m}}}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: containers, namespace: lab}
template:
  metadata: {labels: {app: api}}
  spec:
    volumes: [{name: scratch}, {name: disk, persistentVolumeClaim: {claimName: disk}}]
    resourceClaims: [{name: card, resourceClaimTemplateName: card}]
    initContainers:
    - {name: migrate, image: "api:2"}
    - {name: proxy, image: "proxy:latest", restartPolicy: Always, startupProbe: {tcpSocket: {port: 15000}}}
    containers:
    - name: api
      image: "api:2"
      command: [/api]
      args: [--serve, ""]
      ports: [{name: http, containerPort: 8080, hostPort: 8080}, {name: dns, containerPort: 53, protocol: UDP}]
      envFrom: [{prefix: APP_, configMapRef: {name: settings}}, {secretRef: {name: login}}]
      env:
      - {name: MODE, value: quick}
      - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      - {name: TEAM, valueFrom: {fieldRef: {fieldPath: "metadata.labels['team']"}}}
      - {name: HEAP, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
      - {name: LEVEL, valueFrom: {configMapKeyRef: {name: settings, key: level}}}
      - {name: TOKEN, valueFrom: {secretKeyRef: {name: login, key: token}}}
      resources:
        limits: {cpu: 1, memory: 1Gi, example.com/card: 1, hugepages-2Mi: 4Mi}
        requests: {cpu: 250m}
        claims: [{name: card}]
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      volumeMounts: [{name: scratch, mountPath: /tmp, subPath: api, readOnly: true, recursiveReadOnly: IfPossible}]
      volumeDevices: [{name: disk, devicePath: /dev/disk}]
      livenessProbe: {httpGet: {port: http, httpHeaders: [{name: X-Probe, value: live}]}}
      readinessProbe: {grpc: {port: 8081}}
      lifecycle: {postStart: {exec: {command: [/warm]}}, preStop: {sleep: {seconds: 5}}}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {add: [NET_RAW, CHOWN], drop: [ALL]}
        seccompProfile: {type: Localhost, localhostProfile: api.json}
        appArmorProfile: {type: RuntimeDefault}
        seLinuxOptions: {level: s0}
        windowsOptions: {runAsUserName: api}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: scheduling, namespace: lab}
template:
  spec:
    containers: [{name: main, image: "api:2"}]
    nodeSelector: {disk: ssd}
    imagePullSecrets: [{name: registry}]
    hostAliases: [{ip: 10.1.2.3, hostnames: [db.internal]}]
    dnsPolicy: None
    dnsConfig: {nameservers: [10.0.0.10], searches: [lab.svc], options: [{name: ndots, value: "2"}]}
    readinessGates: [{conditionType: example.com/ready}]
    schedulingGates: [{name: example.com/quota}]
    securityContext: {runAsUser: 0, supplementalGroups: [20], sysctls: [{name: net.core.somaxconn, value: "1024"}]}
    tolerations: [{key: spot, value: "true", effect: NoSchedule}, {operator: Exists, effect: NoExecute, tolerationSeconds: 0}]
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: api}}}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchExpressions: [{key: zone, operator: In, values: [b, a]}, {key: cores, operator: Gt, values: ["4"]}]
          - matchFields: [{key: metadata.name, operator: In, values: [node-1]}]
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, preference: {matchExpressions: [{key: fast, operator: Exists}]}}]
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}, namespaces: [lab]}]
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 100, podAffinityTerm: {topologyKey: host, labelSelector: {matchExpressions: [{key: app, operator: In, values: [api]}]}}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: volumes, namespace: lab}
template:
  spec:
    containers: [{name: main, image: "api:2"}]
    volumes:
    - {name: memory, emptyDir: {medium: Memory, sizeLimit: 1.5Gi}}
    - {name: host, hostPath: {path: /var/log}}
    - {name: settings, configMap: {name: settings, items: [{key: level, path: conf/level, mode: 0400}]}}
    - {name: login, secret: {secretName: login}}
    - name: pod
      downwardAPI:
        items:
        - {path: labels, fieldRef: {fieldPath: metadata.labels}}
        - {path: cpu, resourceFieldRef: {containerName: main, resource: limits.cpu}}
    - name: mixed
      projected:
        sources:
        - serviceAccountToken: {path: token}
        - configMap: {name: settings, items: [{key: level, path: level}]}
        - secret: {name: login}
        - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
    - {name: own, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
    - {name: csi, csi: {driver: store.example.com, nodePublishSecretRef: {name: login}}}
    - {name: nfs, nfs: {server: files, path: /export}}
    - {name: iscsi, iscsi: {targetPortal: "10.0.0.1:3260", iqn: "iqn.2001-04.com.example:disk", lun: 1}}
    - {name: rbd, rbd: {monitors: [ceph], image: disk}}
    - {name: azure, azureDisk: {diskName: disk, diskURI: "https://example.com/disk.vhd"}}
    - {name: share, azureFile: {secretName: login, shareName: share}}
    - {name: scale, scaleIO: {gateway: "https://gateway", system: main, volumeName: disk, secretRef: {name: login}}}
    - {name: ebs, awsElasticBlockStore: {volumeID: vol-1}}
    - {name: gce, gcePersistentDisk: {pdName: disk}}
    - {name: fc, fc: {targetWWNs: ["500a0982991b8dc5"], lun: 2}}
    - {name: git, gitRepo: {repository: "https://example.com/site.git"}}
