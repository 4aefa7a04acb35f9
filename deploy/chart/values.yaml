image:
  # Required: where you have pushed what deploy/Dockerfile builds.
  repository: ""
  # The chart's appVersion, if this is empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required: the name of a Secret whose `api-key` is the key for clients.
apiKeySecret: ""

store:
  # Required: s3://BUCKET/PREFIX.
  url: ""
  # Such as AWS_REGION and AWS_ENDPOINT.
  env: {}
  # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Leave it out if the service account has a role.
  credentialsSecret: ""

serviceAccount:
  annotations: {}

# Further flags for `wentle serve`, such as ["--allow-net", "pypi.org"], and further variables.
args: []
env:
  WENTLE_LOG: warn,wentle_cluster=info

# Each sandbox's limits. Its files are in memory while it runs.
sandbox:
  memory: 1G
  disk: 1G

node:
  maxSandboxes: 1000
  # A node takes no new sandbox beyond this. Keep it well below the memory limit, since sandboxes grow.
  fullAt: 8G
  leaseSeconds: 15
  drainSeconds: 30

resources:
  requests: {cpu: "4", memory: 16Gi}
  limits: {memory: 16Gi}

# Used only without autoscaling.
replicas: 3

autoscaling:
  enabled: true
  minReplicas: 3
  maxReplicas: 30
  cpuPercent: 70
  memoryPercent: 45
  # Further metrics, such as wentle_fullness through an adapter for Prometheus.
  metrics: []

maxUnavailable: 1

# "::" in a cluster that has only IPv6.
host: 0.0.0.0

service:
  type: ClusterIP
  port: 8000

networkPolicy:
  enabled: true
  # Who may reach the API, and the metrics, as `from` rules. Empty means anyone.
  clients: []
  scrapers: []

collection:
  # When unused chunks are deleted. Empty means never.
  schedule: "17 3 * * *"
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 4Gi}

nodeSelector: {}
tolerations: []
