image: redis:7.4
size: 1Gi
