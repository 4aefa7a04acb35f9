apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "wentle.name" . }}
  labels: {{- include "wentle.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "wentle.name" . }}
  labels: {{- include "wentle.labels" . | nindent 4 }}
rules:
  # A role cannot be narrowed to a label, so give Wentle a namespace of its own.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, list, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "wentle.name" . }}
  labels: {{- include "wentle.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "wentle.name" . }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "wentle.name" . }}, namespace: {{ quote .Release.Namespace }}}
