apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: breakbone-data
spec:
  # Replicas on several nodes read it.
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 1Gi }
