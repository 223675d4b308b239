/* SPDX-License-Identifier: GPL-2.0-only */
/* The loaded programs that a user names. */
#ifndef PERF_BPF_CAPTURE_COUNT_PROG_CHOICE_H
#define PERF_BPF_CAPTURE_COUNT_PROG_CHOICE_H

#include "base/parse.h"

struct chosen_prog {
	u32 id;
	int fd;
	u64 addr; /* of its JIT code; 0 if unknown */
	char *name; /* in full, if it has BTF */
	bool is_tail_called; /* it is in a program array */
	bool makes_tail_calls;
	bool has_btf;
};

/* When zeroed, it is empty. */
struct prog_choice {
	ARRAY(struct chosen_prog) all; /* by id */
};

/* It is an error if one of @selectors picks nothing. See env/select.h. */
int prog_choice__init(struct prog_choice *choice, const struct word_list *selectors);
void prog_choice__deinit(struct prog_choice *choice);

#endif
