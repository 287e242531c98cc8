# Alerts on the metrics of `dlnet-cfg audit`. The times suit an audit that runs every 15 or 30 minutes.
groups:
  - name: dlnet-audit
    rules:
      - alert: FabricNoLongerLossless
        expr: max by (fabric) (dlnet_audit_lossy_drifts) > 0
        labels: {severity: critical}
        annotations:
          summary: "Drift has made RoCE lossy on {{ $labels.fabric }}"

      - alert: FabricDrifted
        expr: sum by (fabric) (dlnet_audit_findings{kind=~"drift|fault", severity="error"}) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.fabric }} has drift or live faults"

      - alert: FabricWouldNotSurviveReboot
        expr: sum by (fabric) (dlnet_audit_findings{kind="reboot", severity="error"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "A reboot would undo settings on {{ $labels.fabric }}"

      - alert: FabricDevicesUnread
        expr: sum by (fabric) (dlnet_audit_devices{status=~"unreachable|incomplete"}) > 0
          unless sum by (fabric) (dlnet_audit_findings{kind="push"}) > 0
        for: 40m
        labels: {severity: warning}
        annotations:
          summary: "The audit of {{ $labels.fabric }} cannot read some devices"

      # No drift is reported while a push is in progress, so one that never ends must not go unnoticed.
      - alert: FabricPushStuck
        expr: sum by (fabric) (dlnet_audit_findings{kind="push"}) > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "A push has been in progress on {{ $labels.fabric }} for two hours"

      - alert: FabricWebhookFailing
        expr: dlnet_audit_webhook_undelivered_events > 0
        for: 40m
        labels: {severity: warning}
        annotations:
          summary: "The audit of {{ $labels.fabric }} cannot call its webhook"

      - alert: FabricAuditStopped
        expr: time() - max by (fabric, limit) (dlnet_audit_last_run_timestamp_seconds) > 75 * 60
        labels: {severity: critical}
        annotations:
          summary: "No audit of {{ $labels.fabric }} has finished for 75 minutes"

      # With several fabrics, repeat this for each, with {fabric="NAME"}.
      - alert: FabricAuditAbsent
        expr: absent(dlnet_audit_last_run_timestamp_seconds)
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "No metrics of any fabric audit are being scraped"
