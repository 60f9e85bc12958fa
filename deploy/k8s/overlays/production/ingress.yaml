# Paths are listed, with no catch-all, so that /metrics and the probes stay inside the cluster.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: breakbone
spec:
  tls:
    - hosts: [triage.example.org, forecasts.example.org]
      secretName: breakbone-tls
  rules:
    - host: triage.example.org
      http:
        paths:
          - { path: /, pathType: Exact, backend: &classifier { service: { name: breakbone-classifier, port: { name: http } } } }
          - { path: /static, pathType: Prefix, backend: *classifier }
          - { path: /docs, pathType: Prefix, backend: *classifier }
          - { path: /openapi.json, pathType: Exact, backend: *classifier }
          - { path: /v1, pathType: Prefix, backend: *classifier }
          - { path: /cds-services, pathType: Prefix, backend: *classifier }
          - { path: /fhir, pathType: Prefix, backend: *classifier }
    - host: forecasts.example.org
      http:
        paths:
          - { path: /, pathType: Exact, backend: &forecaster { service: { name: breakbone-forecaster, port: { name: http } } } }
          - { path: /static, pathType: Prefix, backend: *forecaster }
          - { path: /docs, pathType: Prefix, backend: *forecaster }
          - { path: /openapi.json, pathType: Exact, backend: *forecaster }
          - { path: /v1, pathType: Prefix, backend: *forecaster }
