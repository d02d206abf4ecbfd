apiVersion: v2
name: queue
description: A StatefulSet with a volume, for docs/tasks.md
version: 1.0.0
