apiVersion: v1
kind: ServiceAccount
metadata:
  name: breakbone-retraining
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: breakbone-retraining
rules:
  - { apiGroups: [apps], resources: [deployments], resourceNames: [breakbone-forecaster], verbs: [patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: breakbone-retraining
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: breakbone-retraining }
subjects:
  - { kind: ServiceAccount, name: breakbone-retraining }
---
# For the API server, which no portable selector names: private addresses, on its usual ports.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-api-server
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: breakbone-retraining }
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock: { cidr: 10.0.0.0/8 }
        - ipBlock: { cidr: 172.16.0.0/12 }
        - ipBlock: { cidr: 192.168.0.0/16 }
      ports:
        - port: 443
        - port: 6443
