apiVersion: batch/v1
kind: CronJob
metadata:
  name: breakbone-retraining
spec:
  schedule: "30 2 1 * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 86400
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 7200
      template:
        metadata:
          labels: { app.kubernetes.io/name: breakbone-retraining }
        spec:
          restartPolicy: Never
          serviceAccountName: breakbone-retraining
          # Mounted below, for the roll-out alone: the container that reads data files gets no token.
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile: { type: RuntimeDefault }
          initContainers:
            - name: train
              image: breakbone-train
              args: [train, forecaster, /history/cases.csv, --output=/bundles/forecaster/auto, --promote-if-better]
              resources:
                requests: { cpu: "1", memory: 2Gi }
                limits: { memory: 4Gi }
              terminationMessagePolicy: FallbackToLogsOnError
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: tmp, mountPath: /tmp }
                - { name: data, subPath: history, mountPath: /history, readOnly: true }
                - { name: data, subPath: forecaster, mountPath: /bundles/forecaster }
          containers:
            - name: roll-out
              image: breakbone
              command: [python, /script/roll_out.py, breakbone-forecaster, /bundles/forecaster/auto]
              resources:
                requests: { cpu: 50m, memory: 64Mi }
                limits: { memory: 128Mi }
              terminationMessagePolicy: FallbackToLogsOnError
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: script, mountPath: /script, readOnly: true }
                - { name: data, subPath: forecaster, mountPath: /bundles/forecaster, readOnly: true }
                - { name: account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true }
          volumes:
            - name: tmp
              emptyDir: { sizeLimit: 1Gi }
            - name: data
              persistentVolumeClaim: { claimName: breakbone-data }
            - name: script
              configMap: { name: breakbone-roll-out }
            - name: account
              projected:
                sources:
                  - serviceAccountToken: { path: token }
                  - configMap: { name: kube-root-ca.crt }
                  - downwardAPI:
                      items: [{ path: namespace, fieldRef: { fieldPath: metadata.namespace } }]
