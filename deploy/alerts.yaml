# Prometheus rules, for a scrape job named tpuplan and a `sync --every` of at most five minutes.
groups:
  - name: tpuplan
    rules:
      - alert: TpuplanDown
        expr: up{job="tpuplan"} == 0 or absent(up{job="tpuplan"})
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "tpuplan does not answer, so nothing is repaired or started."}
      - alert: TpuplanStuck
        expr: time() - tpuplan_last_turn_timestamp_seconds > 900
        labels: {severity: critical}
        annotations: {summary: "No turn has ended for 15 minutes."}
      - alert: TpuplanBrake
        expr: tpuplan_blockers{code="brake"} > 0
        labels: {severity: critical}
        annotations: {summary: "The brake holds a pod, which is not being repaired."}
      - alert: TpuplanBlocked
        expr: tpuplan_blockers{severity="error", code!="brake"} > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "sync is held up by {{ $labels.code }}. `tpuplan status` says why."}
      - alert: TpuplanNotInSync
        expr: time() - tpuplan_last_success_timestamp_seconds > 3600
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "No turn has been in sync for an hour."}
      - alert: TpuplanSliceBroken
        expr: tpuplan_slices{state="broken"} > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "A slice cannot run, and there are no cubes to repair it."}
      - alert: TpuplanManyRestarts
        expr: sum(increase(tpuplan_restarts_total[1h])) > 10
        labels: {severity: warning}
        annotations: {summary: "More than ten slices have restarted in an hour."}
