apiVersion: v2
name: db
description: A generated password, for docs/tasks.md
version: 1.0.0
