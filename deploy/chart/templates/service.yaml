apiVersion: v1
kind: Service
metadata:
  name: {{ include "wentle.name" . }}
  labels: {{- include "wentle.labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "wentle.nodeLabels" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "wentle.name" . }}
  labels: {{- include "wentle.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "wentle.labels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: http}]
      from: {{ toJson .Values.networkPolicy.clients }}
    - ports: [{port: metrics}]
      from: {{ toJson .Values.networkPolicy.scrapers }}
    - ports: [{port: nodes}]
      from:
        - podSelector:
            matchLabels: {{- include "wentle.nodeLabels" . | nindent 14 }}
{{- end }}
