# Example Prometheus rules. docs/operations.md has the scrape job, which is called linetally here.
groups:
  - name: linetally
    rules:
      - alert: LinetallyDown
        expr: up{job="linetally"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Run: journalctl -u edge-agent"
      - alert: LinetallyRefusesEvents
        expr: linetally_incidents{kind="disk-low"} > 0
        labels: {severity: critical}
        annotations:
          summary: "The disk of {{ $labels.instance }} is down to its reserve. Free some space."
      - alert: LinetallyIncident
        expr: linetally_incidents{kind!="disk-low"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has the incident {{ $labels.kind }}. Run: edge-agent status"
      - alert: LinetallyGapIsOpen
        expr: linetally_source_open_gaps > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Source {{ $labels.source }} may have missed parts. Run: edge-agent status"
      - alert: LinetallyEventsWait
        expr: linetally_oldest_open_event_age_seconds > 900
        labels: {severity: warning}
        annotations:
          summary: "Route {{ $labels.route }} has had an event on its way for {{ $value | humanizeDuration }}."
      - alert: LinetallyCaseWaits
        expr: linetally_oldest_case_age_seconds > 900
        labels: {severity: warning}
        annotations:
          summary: "A case of route {{ $labels.route }} has waited for {{ $value | humanizeDuration }}. Decide it in the console."
      - alert: LinetallyStoreLags
        expr: linetally_sync_delay_longest_seconds > linetally_sync_delay_configured_seconds
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The store of route {{ $labels.route }} takes longer than its sync-delay to show entries."
      - alert: LinetallyDiskFills
        expr: linetally_disk_exhaustion_seconds < 30 * 86400
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "The ledger of {{ $labels.instance }} reaches the reserve in {{ $value | humanizeDuration }}. Shorten disk.retention."
      - alert: LinetallyCertificateExpires
        expr: linetally_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.certificate }} has less than two weeks left."
