apiVersion: v2
name: backup-crds
description: The Backup API
version: 1.0.0
