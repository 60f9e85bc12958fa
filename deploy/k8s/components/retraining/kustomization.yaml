# Needs the bundles component, for its volume.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [cron-job.yaml, access.yaml]
configMapGenerator:
  - { name: breakbone-roll-out, files: [roll_out.py] }
images:
  - { name: breakbone, newTag: 0.1.0 }
  - { name: breakbone-train, newTag: 0.1.0 }
