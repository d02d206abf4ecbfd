replicas: 1
logLevel: debug
