# Own bundles, from the folders `classifier` and `forecaster` of one volume.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [volume.yaml]
patches:
  - target: { kind: Deployment }
    patch: |-
      - op: add
        path: /spec/template/spec/volumes/-
        value: { name: data, persistentVolumeClaim: { claimName: breakbone-data } }
  # Triage serves one bundle: name it with BREAKBONE_CLASSIFIER_BUNDLE in the ConfigMap breakbone-settings.
  - target: { kind: Deployment, labelSelector: app.kubernetes.io/component=classifier }
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: { name: data, subPath: classifier, mountPath: /bundles/classifier, readOnly: true }
  # Forecasts serve every bundle in the folder, which may be empty.
  - target: { kind: Deployment, labelSelector: app.kubernetes.io/component=forecaster }
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: { name: data, subPath: forecaster, mountPath: /bundles/forecaster, readOnly: true }
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: BREAKBONE_FORECASTER_BUNDLES, value: /bundles/forecaster }
