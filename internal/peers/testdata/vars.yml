queue:
  name: mail
  consumers: "2"
  reserve: "true"
  requests: {cpu: 100m, memory: 64Mi}
owner: {team: messaging, stage: production}
mirror: images.example.org
worker_image: "{{ mirror }}/worker:2.0.1"
options: {ack: late, backoff: 5, batch: 50, codec: json, log: info, prefetch: 10, retries: 3, timeout: 30}
