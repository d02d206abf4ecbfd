apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  version: {{ .Chart.Version | quote }}
  replicas: {{ .Values.replicaCount | int | quote }}
  image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
  logLevel: {{ index .Values "log-level" | quote }}
  maxConnections: {{ .Values.max_connections | quote }}
  tlsMode: {{ .Values.TLSMode | quote }}
  timeToLive: {{ index .Values.cache "time-to-live" | quote }}
  tracing: {{ index .Values "tracing.enabled" | quote }}
  secondFactor: {{ index .Values "2fa" | quote }}
  annotations: {{ toJson .Values.podAnnotations | quote }}
  greeting: {{ tpl .Values.greeting . | quote }}
  buildId: {{ .Values.buildId | quote }}
  region: {{ .Values.region | default "nowhere" | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  password: {{ .Values.password | quote }}
