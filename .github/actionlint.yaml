---
self-hosted-runner:
  labels: [t4, a100, h100, mi100, mi300x]
