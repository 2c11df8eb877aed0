---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-NUMBER
  namespace: jobs
spec:
  replicas: 4
  selector:
    matchLabels:
      worker: worker-NUMBER
  template:
    metadata:
      labels:
        worker: worker-NUMBER
    spec:
      containers:
      - name: worker
        image: images.example.org/worker:stable
        ports:
        - containerPort: 9090
        resources:
          requests:
            memory: 64Mi
        env:
        - name: QUEUE_ACK
          value: late
        - name: QUEUE_BACKOFF
          value: 5s
        - name: QUEUE_BATCH
          value: large
        - name: QUEUE_CODEC
          value: json
        - name: QUEUE_LOG
          value: info
        - name: QUEUE_PREFETCH
          value: some
        - name: QUEUE_RETRIES
          value: few
        - name: QUEUE_TIMEOUT
          value: 30s
