apiVersion: v2
name: web
description: A web server and a volume claim, for docs/tasks.md
version: 1.0.0
