apiVersion: v1
kind: Service
metadata:
  name: breakbone
spec:
  ports:
    - { name: http, port: 80, targetPort: http }
