# How many pods serve the shop.
replicaCount: 1

image:
  repository: example.invalid/shop
  tag: stable

# No language would spell these keys as the chart does.
log-level: info
max_connections: 10
TLSMode: plain
tracing.enabled: false
2fa: false
cache:
  time-to-live: 1m

podAnnotations: {}

# A template.
greeting: ""

buildId: ""
password: ""
