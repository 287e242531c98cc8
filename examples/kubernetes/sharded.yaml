# Four pods collect a share of the devices each. docs/audit.md says how to make the ConfigMap and the Secrets.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: dlnet-audit-collect
spec:
  schedule: "0,30 * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 4 # the N of --shard
      parallelism: 4
      backoffLimitPerIndex: 0 # a dead device fails its own shard, which is saved all the same, and stops no other
      activeDeadlineSeconds: 480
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
                - --shard=$(JOB_COMPLETION_INDEX)/4
                - --save=/snapshots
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
                - {name: snapshots, mountPath: /snapshots}
          volumes:
            - name: config
              configMap: {name: dlnet-config}
            - name: keys
              secret: {secretName: dlnet-keys, optional: true, defaultMode: 288} # 0440
            - name: snapshots
              persistentVolumeClaim: {claimName: dlnet-snapshots}
---
# Ten minutes later one pod judges them, whether or not all came. It reaches no device and has no password.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: dlnet-audit-judge
spec:
  schedule: "10,40 * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  jobTemplate:
    spec:
      backoffLimit: 0 # drift fails the Job, and would fail it again
      activeDeadlineSeconds: 600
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
                - --configs=/snapshots
                - --max-age=25m # a shard that is left from the round before is unreachable
                - --state=/state
                - --output=json=/state/audit.json
                - --output=prometheus=/state/dlnet-audit.prom
              env:
                - name: DLNET_WEBHOOK
                  valueFrom:
                    secretKeyRef: {name: dlnet-secrets, key: DLNET_WEBHOOK, optional: true}
              resources:
                requests: {cpu: 500m, memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: config, mountPath: /config, readOnly: true}
                - {name: snapshots, mountPath: /snapshots}
                - {name: state, mountPath: /state}
          volumes:
            - name: config
              configMap: {name: dlnet-config}
            - name: snapshots
              persistentVolumeClaim: {claimName: dlnet-snapshots}
            - name: state
              persistentVolumeClaim: {claimName: dlnet-state}
---
# Every collecting pod writes here.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: dlnet-snapshots
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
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
