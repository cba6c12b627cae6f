# Prometheus alert rules for `cinfo metrics`. The thresholds and delays are examples.
groups:
  - name: cinfo
    rules:
      # A read that fails leaves the last file in place, so its figures look steady.
      - alert: SlurmMetricsStale
        expr: time() - cinfo_read_timestamp_seconds > 300
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.cluster }} was last read {{ $value | humanizeDuration }} ago"

      - alert: SlurmMetricsMissing
        expr: absent(cinfo_read_timestamp_seconds)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Prometheus has no metrics from cinfo

      # Nodes that are only powering down come back by themselves.
      - alert: SlurmNodesOutOfService
        expr: |
          sum without (state, reason) (cinfo_out_of_service_nodes{
              state=~"down|offline", reason!~"(powered down, )?power(ing down|-down pending)"})
            / sum without (state) (cinfo_nodes) > 0.1
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of the nodes of {{ $labels.cluster }} are down or offline"

      - alert: SlurmNodesForgotten
        expr: cinfo_out_of_service_age_seconds{state!="maintenance"} > 7 * 86400
        labels:
          severity: warning
        annotations:
          summary: "Nodes of {{ $labels.cluster }} have been {{ $labels.state }} for over a week: {{ $labels.reason }}"

      - alert: SlurmPartitionNotUp
        expr: cinfo_partition_up == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Partition {{ $labels.partition }} of {{ $labels.cluster }} is not up"

      - alert: SlurmGpusStranded
        expr: |
          sum without (state) (cinfo_gpus{state="stranded"})
            / sum without (state) (cinfo_gpus) > 0.2
            and cinfo_gpus_queued > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "Jobs queue for {{ $labels.type }} while {{ $value | humanizePercentage }} of them are stranded"
