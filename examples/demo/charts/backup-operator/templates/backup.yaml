apiVersion: demo.example.com/v1
kind: Backup
metadata:
  name: nightly
spec:
  schedule: {{ quote .Values.schedule }}
