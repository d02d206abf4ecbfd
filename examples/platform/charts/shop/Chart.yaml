apiVersion: v2
name: shop
description: An application with a database password and a Backup
version: 1.0.0
appVersion: 1.0.0
