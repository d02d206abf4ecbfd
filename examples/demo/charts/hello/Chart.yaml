apiVersion: v2
name: hello
description: A web server that mounts a certificate from cert-manager, for docs/getting-started.md
version: 1.0.0
