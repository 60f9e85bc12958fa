# Each series gets its Service's name as `job`, which the rules and dashboards select on.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: breakbone
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: breakbone }
  endpoints:
    - { port: http, path: /metrics, interval: 15s }
