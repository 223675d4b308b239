/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the annotate command share. */
#ifndef PERF_BPF_CMD_ANNOTATE_H
#define PERF_BPF_CMD_ANNOTATE_H

#include "output/annotate/annotate.h"

struct annotate_opts {
	struct profile_opts profile;
	struct annotate_style style;
	struct word_list names;
	const char *event;
	const char *source_dir;
	u32 nr_stripped;
	double percent_limit;
	bool is_quiet;
	bool all;
	bool native;
};

/* Returns 1 if @opts may ask for more than BPF functions, 0 if not, or -ENOMEM. */
int annotate_opts__need_natives(const struct annotate_opts *opts,
				const struct annotator *annotator);

/* Fills in the empty @functions, those of BPF first. Says what they lack, or why there are none. */
int annotate_opts__choose(const struct annotate_opts *opts, struct annotator *annotator,
			  function_list *functions);

#endif
