{{- define "wentle.name" -}}
{{ contains "wentle" .Release.Name | ternary .Release.Name (printf "%s-wentle" .Release.Name) | trunc 44 | trimSuffix "-" }}
{{- end }}

{{- define "wentle.labels" -}}
app.kubernetes.io/name: wentle
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "wentle.nodeLabels" -}}
{{ include "wentle.labels" . }}
app.kubernetes.io/component: node
{{- end }}

{{/* What every pod has. */}}
{{- define "wentle.pod" -}}
serviceAccountName: {{ include "wentle.name" . }}
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* What every container has. Its `env` comes last, so that more can follow. */}}
{{- define "wentle.container" -}}
image: {{ printf "%s:%v" (required "set image.repository" .Values.image.repository) (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- with .Values.store.credentialsSecret }}
envFrom:
  - secretRef: {name: {{ quote . }}}
{{- end }}
env:
  - {name: WENTLE_LOG_FORMAT, value: json}
  - {name: WENTLE_CACHE_DIR, value: /tmp/wentle}
  {{- range $name, $value := merge (dict) .Values.store.env .Values.env }}
  - {name: {{ quote $name }}, value: {{ quote $value }}}
  {{- end }}
{{- end }}
