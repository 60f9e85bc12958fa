# The services open no connection, so they get no egress at all, not even DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# kubectl label namespace YOUR_INGRESS_CONTROLLER breakbone/client=true
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-clients
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: breakbone }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { breakbone/client: "true" }
      ports:
        - port: http
