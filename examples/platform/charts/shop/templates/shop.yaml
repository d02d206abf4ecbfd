apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  DATABASE_PASSWORD: {{ quote .Values.database.password }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: shop
          image: {{ .Values.image }}
          args: ["--log-level={{ .Values.logLevel }}"]
          envFrom:
            - secretRef:
                name: {{ .Release.Name }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    app: {{ .Release.Name }}
  ports:
    - port: 80
---
apiVersion: demo.example.com/v1
kind: Backup
metadata:
  name: {{ .Release.Name }}
spec:
  schedule: {{ quote .Values.backup.schedule }}
