apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: disk, namespace: lab}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: ""
  selector: {matchLabels: {disk: ssd}}
  resources: {requests: {storage: 1024Mi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: copy, namespace: lab}
spec:
  accessModes: [ReadWriteOncePod]
  dataSource: {kind: PersistentVolumeClaim, name: disk}
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: seeded, namespace: lab}
spec:
  accessModes: [ReadWriteMany]
  dataSourceRef: {apiGroup: example.com, kind: Seed, name: demo}
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local}
spec:
  capacity: {storage: 5Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /mnt/disk}
  claimRef: {namespace: lab, name: disk}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, values: [node-1]}]}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: remote}
spec:
  capacity: {storage: 5G}
  accessModes: [ReadWriteMany, ReadOnlyMany]
  csi: {driver: store.example.com, volumeHandle: vol-1, nodePublishSecretRef: {name: login, namespace: lab}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: quick}
provisioner: store.example.com
parameters: {type: ssd}
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: store.example.com}
spec: {tokenRequests: [{audience: store}]}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: node-1}
spec: {drivers: [{name: store.example.com, nodeID: n1, topologyKeys: [zone]}]}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: quick-a, namespace: lab}
storageClassName: quick
capacity: 1Ti
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: remote-node-1}
spec: {attacher: store.example.com, nodeName: node-1, source: {persistentVolumeName: remote}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gold}
driverName: store.example.com
parameters: {iops: "3000"}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: cards}
spec: {selectors: [{cel: {expression: "true"}}], config: [{opaque: {driver: cards.example.com, parameters: {mode: shared}}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: card, namespace: lab}
spec:
  spec:
    devices:
      requests:
      - {name: card, exactly: {deviceClassName: cards}}
      - {name: spare, firstAvailable: [{name: any, deviceClassName: cards, allocationMode: All}]}
      constraints: [{requests: [card], matchAttribute: example.com/bus}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: node-1-cards}
spec:
  driver: cards.example.com
  nodeName: node-1
  pool: {name: node-1, resourceSliceCount: 1}
  devices: [{name: card-0, attributes: {bus: {int: 0}}, capacity: {memory: {value: 16Gi}}}]
