/* SPDX-License-Identifier: GPL-2.0-only */
/* What --prog means, in every command: an id, a name, a tag or a pinned path. */
#ifndef PERF_BPF_ENV_SELECT_H
#define PERF_BPF_ENV_SELECT_H

#include "env/env.h"

/* Whether any of @selectors picks @prog. The name is the full one or the kernel's cut one. */
bool prog__is_selected(const struct prog *prog, const struct perf_env *env,
		       const struct word_list *selectors);

/* For a function of which only "bpf_prog_<tag>_<name>" is known, and perhaps its program's id. */
bool bpf_symbol__is_selected(const char *symbol, u32 prog_id, const struct word_list *selectors);

#endif
