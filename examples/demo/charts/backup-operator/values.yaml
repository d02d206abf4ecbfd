# A stand-in, which does nothing.
image: example.com/backup-operator:1.0.0
schedule: "@daily"
