# SPDX-License-Identifier: GPL-2.0-only
# The thresholds are only a start: fit them to your fleet.
groups:
  - name: perf-bpf
    rules:
      # In CPUs. Some programs have no hook time, and a plain sum of the two would drop them.
      - record: perf_bpf:program_bill:rate5m
        expr: |
          rate(perf_bpf_program_cpu_seconds_total[5m]) + rate(perf_bpf_program_hook_seconds_total[5m])
          or rate(perf_bpf_program_cpu_seconds_total[5m])
          or rate(perf_bpf_program_hook_seconds_total[5m])

      - alert: BpfProgramIsCostly
        expr: perf_bpf:program_bill:rate5m / ignoring (name, type, loader) group_left perf_bpf_cpus > 0.05
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.name }} takes {{ $value | humanizePercentage }} of {{ $labels.instance }}'
          description: Send its agent SIGUSR2, and run 'perf bpf progs -v' on the recording.

      - alert: BpfProgramGotSlower
        expr: |
          (rate(perf_bpf_program_cpu_seconds_total[30m]) / (rate(perf_bpf_program_runs_total[30m]) > 0))
          / (rate(perf_bpf_program_cpu_seconds_total[30m] offset 2h) / (rate(perf_bpf_program_runs_total[30m] offset 2h) > 0) > 0)
          > 2
          and rate(perf_bpf_program_cpu_seconds_total[30m]) > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'A run of {{ $labels.name }} on {{ $labels.instance }} takes {{ $value | printf "%.1f" }} times as long as two hours ago'
          description: Compare a profile from now with one from then.

      - alert: BpfMapIsInTrouble
        expr: perf_bpf_map_trouble > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: 'Map {{ $labels.name }} on {{ $labels.instance }}: {{ $labels.trouble }}'
          description: Run 'perf bpf maps' there. It says what to do.

      - alert: PerfBpfLosesSamples
        expr: rate(perf_bpf_lost_samples_total[10m]) / rate(perf_bpf_samples_total[10m]) > 0.01
        for: 10m
        labels:
          severity: info
        annotations:
          summary: 'The agent on {{ $labels.instance }} loses {{ $value | humanizePercentage }} of its samples'
          description: Costs read too low. Give it a lower -F, or lift its limit on CPU.

      - alert: PerfBpfCannotSave
        expr: increase(perf_bpf_agent_failed_saves_total[10m]) > 0
        labels:
          severity: info
        annotations:
          summary: 'The agent on {{ $labels.instance }} could not write a recording'
          description: Its log says why. It still has its last minutes, so signal it again.

      - alert: PerfBpfIsDown
        expr: up{job="perf-bpf"} == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'The agent on {{ $labels.instance }} does not answer'
          description: Read its log, and run 'perf bpf check' there.
