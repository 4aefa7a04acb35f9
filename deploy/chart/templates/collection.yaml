{{- if .Values.collection.schedule }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "wentle.name" . }}-collect
  labels: {{- include "wentle.labels" . | nindent 4 }}
spec:
  schedule: {{ quote .Values.collection.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        metadata:
          labels: {{- include "wentle.labels" . | nindent 12 }}
        spec:
          {{- include "wentle.pod" . | nindent 10 }}
          restartPolicy: Never
          containers:
            - name: collect
              args: [store, collect, {{ quote .Values.store.url }}]
              resources: {{ toJson .Values.collection.resources }}
              {{- include "wentle.container" . | nindent 14 }}
{{- end }}
