# The dashboards, with the label that the sidecar of Grafana's Helm chart looks for.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: breakbone-dashboards
    files:
      - dashboards/breakbone-health.json
      - dashboards/breakbone-triage.json
      - dashboards/breakbone-forecasts.json
    options:
      disableNameSuffixHash: true
      labels: { grafana_dashboard: "1" }
