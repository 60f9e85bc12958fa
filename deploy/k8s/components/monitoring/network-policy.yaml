# kubectl label namespace YOUR_PROMETHEUS breakbone/monitoring=true
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-monitoring
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: breakbone }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { breakbone/monitoring: "true" }
      ports:
        - port: http
