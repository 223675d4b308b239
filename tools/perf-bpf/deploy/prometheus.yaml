# SPDX-License-Identifier: GPL-2.0-only
# A whole configuration, for a Prometheus on the agent's own machine.
global:
  scrape_interval: 15s
rule_files:
  - alerts.yaml
scrape_configs:
  - job_name: perf-bpf
    static_configs:
      - targets: ['127.0.0.1:9477']
