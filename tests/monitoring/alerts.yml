# For `promtool test rules`: each example alert fires when it should, and not before.
rule_files: [../../contrib/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'cinfo_read_timestamp_seconds{cluster="c"}', values: 0+60x5 300x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: SlurmMetricsStale}
      - eval_time: 11m
        alertname: SlurmMetricsStale
        exp_alerts:
          - exp_labels: {cluster: c, severity: critical}
            exp_annotations: {summary: c was last read 6m 0s ago}
      - {eval_time: 25m, alertname: SlurmMetricsMissing}
      - eval_time: 45m
        alertname: SlurmMetricsMissing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Prometheus has no metrics from cinfo}

  - interval: 1m
    input_series:
      - {series: 'cinfo_nodes{cluster="c",state="idle"}', values: 40x29 30x30}
      - {series: 'cinfo_nodes{cluster="c",state="maintenance"}', values: 30x60}
      - {series: 'cinfo_nodes{cluster="c",state="offline"}', values: 25x60}
      - {series: 'cinfo_out_of_service_nodes{cluster="c",state="offline",reason="fan"}', values: 5x60}
      - {series: 'cinfo_out_of_service_nodes{cluster="c",state="offline",reason="powering down"}', values: 20x60}
      - {series: 'cinfo_out_of_service_nodes{cluster="c",state="down",reason="Not responding"}', values: 5x29 15x30}
      - {series: 'cinfo_nodes{cluster="c",state="down"}', values: 5x29 15x30}
    alert_rule_test:
      - {eval_time: 44m, alertname: SlurmNodesOutOfService}
      - eval_time: 45m
        alertname: SlurmNodesOutOfService
        exp_alerts:
          - exp_labels: {cluster: c, severity: critical}
            exp_annotations: {summary: 20% of the nodes of c are down or offline}

  - interval: 1m
    input_series:
      - {series: 'cinfo_out_of_service_age_seconds{cluster="c",state="offline",reason="fan"}', values: 604740+60x5}
      - {series: 'cinfo_out_of_service_age_seconds{cluster="c",state="maintenance",reason="move"}', values: 999999x5}
    alert_rule_test:
      - {eval_time: 1m, alertname: SlurmNodesForgotten}
      - eval_time: 2m
        alertname: SlurmNodesForgotten
        exp_alerts:
          - exp_labels: {cluster: c, state: offline, reason: fan, severity: warning}
            exp_annotations: {summary: "Nodes of c have been offline for over a week: fan"}

  - interval: 1m
    input_series:
      - {series: 'cinfo_partition_up{cluster="c",partition="batch"}', values: 1x20}
      - {series: 'cinfo_partition_up{cluster="c",partition="gpu"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: SlurmPartitionNotUp}
      - eval_time: 15m
        alertname: SlurmPartitionNotUp
        exp_alerts:
          - exp_labels: {cluster: c, partition: gpu, severity: warning}
            exp_annotations: {summary: Partition gpu of c is not up}

  - interval: 1m
    input_series:
      - {series: 'cinfo_gpus{cluster="c",type="a100",state="stranded"}', values: 2x70}
      - {series: 'cinfo_gpus{cluster="c",type="a100",state="in_use"}', values: 6x70}
      - {series: 'cinfo_gpus_queued{cluster="c",type="a100"}', values: 4x70}
      - {series: 'cinfo_gpus{cluster="c",type="t4",state="stranded"}', values: 4x70}
      - {series: 'cinfo_gpus_queued{cluster="c",type="t4"}', values: 0x70}
    alert_rule_test:
      - {eval_time: 59m, alertname: SlurmGpusStranded}
      - eval_time: 60m
        alertname: SlurmGpusStranded
        exp_alerts:
          - exp_labels: {cluster: c, type: a100, severity: warning}
            exp_annotations: {summary: Jobs queue for a100 while 25% of them are stranded}
