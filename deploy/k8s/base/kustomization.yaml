apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: breakbone
resources: [namespace.yaml, network-policies.yaml, classifier, forecaster]
images:
  - { name: breakbone, newTag: 0.1.0 }
