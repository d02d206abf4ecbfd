# A placeholder, which does nothing.
image: example.com/shop:1.0.0
replicas: 1
logLevel: info
backup:
  schedule: "@daily"
database:
  password: ""
