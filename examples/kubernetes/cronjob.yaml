# One pod audits the whole fabric. docs/audit.md says how to make the ConfigMap and the Secrets.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: dlnet-audit
spec:
  schedule: "*/15 * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  jobTemplate:
    spec:
      backoffLimit: 0 # drift fails the Job, and would fail it again
      activeDeadlineSeconds: 840
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            fsGroup: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: audit
              image: dlnet-cfg:0.1.0
              args:
                - audit
                - /config/fabric.yaml
                - --access=/config/access.yaml
                - --state=/state
                - --output=json=/state/audit.json
                - --output=prometheus=/state/dlnet-audit.prom
              envFrom:
                - secretRef: {name: dlnet-secrets}
              resources:
                requests: {cpu: 500m, memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: config, mountPath: /config, readOnly: true}
                - {name: keys, mountPath: /keys, readOnly: true}
                - {name: state, mountPath: /state}
          volumes:
            - name: config
              configMap: {name: dlnet-config}
            - name: keys
              secret: {secretName: dlnet-keys, optional: true, defaultMode: 288} # 0440
            - name: state
              persistentVolumeClaim: {claimName: dlnet-state}
---
# The history, the last report and the metrics.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: dlnet-state
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
