# promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - name: an audit that stops
    interval: 1m
    input_series:
      - series: 'dlnet_audit_last_run_timestamp_seconds{fabric="a"}'
        values: 0+60x30 1800x120
    alert_rule_test:
      - {eval_time: 100m, alertname: FabricAuditStopped, exp_alerts: []}
      - eval_time: 110m
        alertname: FabricAuditStopped
        exp_alerts:
          - exp_labels: {fabric: a, severity: critical}
            exp_annotations: {summary: No audit of a has finished for 75 minutes}
      - {eval_time: 110m, alertname: FabricAuditAbsent, exp_alerts: []}

  - name: one of two limited audits stops
    interval: 1m
    input_series:
      - series: 'dlnet_audit_last_run_timestamp_seconds{fabric="a",limit="leaf"}'
        values: 0+60x120
      - series: 'dlnet_audit_last_run_timestamp_seconds{fabric="a",limit="host"}'
        values: 0x120
    alert_rule_test:
      - eval_time: 80m
        alertname: FabricAuditStopped
        exp_alerts:
          - exp_labels: {fabric: a, limit: host, severity: critical}
            exp_annotations: {summary: No audit of a has finished for 75 minutes}

  - name: an audit that never ran
    interval: 1m
    input_series: []
    alert_rule_test:
      - eval_time: 20m
        alertname: FabricAuditAbsent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No metrics of any fabric audit are being scraped}

  - name: drift
    interval: 1m
    input_series:
      - series: 'dlnet_audit_lossy_drifts{fabric="a"}'
        values: 0x10 1x60
      - series: 'dlnet_audit_findings{fabric="a",kind="drift",severity="error"}'
        values: 0x10 1x60
    alert_rule_test:
      - {eval_time: 5m, alertname: FabricNoLongerLossless, exp_alerts: []}
      - eval_time: 12m
        alertname: FabricNoLongerLossless
        exp_alerts:
          - exp_labels: {fabric: a, severity: critical}
            exp_annotations: {summary: Drift has made RoCE lossy on a}
      - {eval_time: 12m, alertname: FabricDrifted, exp_alerts: []}
      - eval_time: 40m
        alertname: FabricDrifted
        exp_alerts:
          - exp_labels: {fabric: a, severity: warning}
            exp_annotations: {summary: a has drift or live faults}

  - name: what lasts
    interval: 1m
    input_series:
      - series: 'dlnet_audit_findings{fabric="a",kind="reboot",severity="error"}'
        values: 1x70
      - series: 'dlnet_audit_devices{fabric="a",status="unreachable"}'
        values: 1x70
      - series: 'dlnet_audit_findings{fabric="a",kind="push",severity="warning"}'
        values: 0x70
      - series: 'dlnet_audit_webhook_undelivered_events{fabric="a"}'
        values: 2x70
    alert_rule_test:
      - eval_time: 65m
        alertname: FabricWouldNotSurviveReboot
        exp_alerts:
          - exp_labels: {fabric: a, severity: warning}
            exp_annotations: {summary: A reboot would undo settings on a}
      - eval_time: 65m
        alertname: FabricDevicesUnread
        exp_alerts:
          - exp_labels: {fabric: a, severity: warning}
            exp_annotations: {summary: The audit of a cannot read some devices}
      - eval_time: 65m
        alertname: FabricWebhookFailing
        exp_alerts:
          - exp_labels: {fabric: a, severity: warning}
            exp_annotations: {summary: The audit of a cannot call its webhook}

  - name: a push
    interval: 1m
    input_series:
      - series: 'dlnet_audit_findings{fabric="a",kind="push",severity="warning"}'
        values: 1x130
      - series: 'dlnet_audit_devices{fabric="a",status="incomplete"}'
        values: 8x130
    alert_rule_test:
      - {eval_time: 1h, alertname: FabricDevicesUnread, exp_alerts: []}
      - {eval_time: 1h, alertname: FabricPushStuck, exp_alerts: []}
      - eval_time: 125m
        alertname: FabricPushStuck
        exp_alerts:
          - exp_labels: {fabric: a, severity: warning}
            exp_annotations: {summary: A push has been in progress on a for two hours}
