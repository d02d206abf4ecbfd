apiVersion: v2
name: backup-operator
description: An operator, and a Backup for it to run
version: 1.0.0
appVersion: 1.0.0
