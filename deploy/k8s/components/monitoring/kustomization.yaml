# Needs the Prometheus Operator's resource types.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [service-monitor.yaml, prometheus-rule.yaml, network-policy.yaml, ../../../observability/grafana]
