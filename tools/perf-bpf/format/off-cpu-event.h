/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERF_BPF_FORMAT_OFF_CPU_EVENT_H
#define PERF_BPF_FORMAT_OFF_CPU_EVENT_H

/* The event of 'record --off-cpu'. As in perf, only its name sets it apart. */
#define OFF_CPU_EVENT "offcpu-time"

#endif
