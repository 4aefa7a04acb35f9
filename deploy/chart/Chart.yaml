apiVersion: v2
name: wentle
description: Sandboxes for AI agents, kept in an object store
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
