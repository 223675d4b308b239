/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a task was when it left the CPU, as one line: "pipe_read <- vfs_read <- ksys_read". */
#ifndef PERF_BPF_ANALYSIS_SCHED_CHAIN_H
#define PERF_BPF_ANALYSIS_SCHED_CHAIN_H

#include "analysis/profile/recording.h"

struct chain_texts;

struct chain_texts *chain_texts__new(struct recording *recording, u32 max_depth);
void chain_texts__delete(struct chain_texts *texts);

/* @text lives as long as @texts, and has not been disarmed. Returns 0 or -ENOMEM. */
int chain_texts__of(struct chain_texts *texts, const struct sample *sample, const char **text);

#endif
