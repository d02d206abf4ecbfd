replicas: 3
logLevel: warn
