apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ .Release.Name }}
spec:
  secretName: {{ .Release.Name }}-tls
  dnsNames: [{{ .Values.host | quote }}]
  issuerRef:
    name: {{ required "set issuer to the name of an Issuer" .Values.issuer }}
