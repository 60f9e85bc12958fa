apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: breakbone
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: breakbone }
  minReplicas: 2
  maxReplicas: 6
  metrics:
    # A worker saturates at about one core, whatever the pod requests.
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 600m }
