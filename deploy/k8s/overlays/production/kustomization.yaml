apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: breakbone
resources: [../../base, ingress.yaml]
# Remove any that your cluster cannot support; docs/operations.md says what each needs.
components:
  - ../../components/monitoring
  - ../../components/bundles
  - ../../components/retraining
images:
  - { name: breakbone, newName: registry.example.org/breakbone }
  - { name: breakbone-train, newName: registry.example.org/breakbone-train }
patches:
  # A clinic waits for triage, so it keeps two replicas even while a zone is lost.
  - target: { kind: HorizontalPodAutoscaler, name: breakbone-classifier }
    patch: '[{ "op": "replace", "path": "/spec/minReplicas", "value": 3 }]'
