# A placeholder, which does nothing.
image: example.com/backup-operator:1.0.0
schedule: "@daily"
storage:
  # A Secret with the credentials of the backups' storage.
  secretName: ""
