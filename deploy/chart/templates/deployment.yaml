apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "wentle.name" . }}
  labels: {{- include "wentle.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "wentle.nodeLabels" . | nindent 6 }}
  strategy:
    # The sandboxes of a node that stops need somewhere to go.
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  template:
    metadata:
      labels: {{- include "wentle.nodeLabels" . | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      {{- include "wentle.pod" . | nindent 6 }}
      automountServiceAccountToken: true
      # Time to leave the Service, to drain, and to wait out a store that is slow.
      terminationGracePeriodSeconds: {{ add .Values.node.drainSeconds .Values.node.leaseSeconds 75 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "wentle.nodeLabels" . | nindent 14 }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: key
          secret:
            secretName: {{ required "set apiKeySecret" .Values.apiKeySecret | quote }}
            items: [{key: api-key, path: api-key}]
      initContainers:
        # Compiled code suits one kind of processor, so it is not in the image.
        - name: precompile
          args: [precompile]
          resources: {{ toJson .Values.resources }}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
          {{- include "wentle.container" . | nindent 10 }}
      containers:
        - name: wentle
          args:
            - serve
            - {{ printf "--host=%s" .Values.host | quote }}
            - --port=8000
            - --metrics-port=9090
            - --cluster=$(POD_IP):7000
            - {{ printf "--store=%s" (required "set store.url" .Values.store.url) | quote }}
            - --lease-time={{ .Values.node.leaseSeconds }}s
            - --drain-time={{ .Values.node.drainSeconds }}s
            - --max-users={{ int .Values.node.maxSandboxes }}
            - --full-at={{ .Values.node.fullAt }}
            - --memory={{ .Values.sandbox.memory }}
            - --disk={{ .Values.sandbox.disk }}
            {{- range .Values.args }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8000}
            - {name: nodes, containerPort: 7000}
            - {name: metrics, containerPort: 9090}
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: key, mountPath: /etc/wentle, readOnly: true}
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # A restart ends every process, so this is patient.
          livenessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- include "wentle.container" . | nindent 10 }}
            - {name: OPEN_TERMINAL_API_KEY_FILE, value: /etc/wentle/api-key}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
