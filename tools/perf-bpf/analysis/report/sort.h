/* SPDX-License-Identifier: GPL-2.0-only */
/* The keys of --sort: what each says of a sample, and how that prints. */
#ifndef PERF_BPF_ANALYSIS_REPORT_SORT_H
#define PERF_BPF_ANALYSIS_REPORT_SORT_H

#include "analysis/profile/profile.h"

/* What a key's value depends on. It is computed once for each stack, or for each frame. */
enum key_scope {
	SCOPE_STACK,
	SCOPE_FRAME,
	NR_SCOPES,
};

struct charger;

/* When zeroed, it is the default, but for the keys that need a member. */
struct key_opts {
	u64 time_quantum; /* as in the profile's options */
	bool shows_nanoseconds;
	bool shows_source_paths; /* rather than the names of files */
	bool is_verbose; /* objects have their paths, and symbols their addresses */
	bool is_raw; /* a tracepoint's fields are as recorded, whatever its format makes of them */
	const struct symbol_pattern *parents;
	bool prefers_outer_parent; /* of several in a chain */
};

struct key_subject {
	struct profile *profile;
	struct strpool *strings; /* for text that has no other home */

	const struct stack *stack; /* in SCOPE_STACK */
	struct charger *charger; /* there too, for keys that need the chain */

	const struct frame *frame; /* in SCOPE_FRAME */
	bool is_in_chain;
	const struct source_line *inlined; /* one of several levels of @frame, or NULL */

	const struct key_opts *opts;
};

/* Starts as zeroes. Values without text go last. */
struct key_value {
	const char *text;
	const char *object; /* only to tell values apart */
	u64 number;
	bool is_inlined;

	/* These are shown but not compared. When rows merge, the larger value is kept. */
	unsigned char level;
	u8 min_width;
	bool shows_address; /* the number, before a symbol */
};

struct sort_key {
	const char *name;
	const char *alias;
	const char *title;
	enum key_scope scope;
	unsigned int details; /* that the profile must have */
	bool by_number; /* before text */

	/* NULL for the field of a tracepoint that @name names: see trace-keys.h. */
	int (*describe)(const struct key_subject *subject, struct key_value *value);

	/*
	 * Prints the value in the text report. If NULL, the value's text is printed, or else @none.
	 */
	void (*print)(const struct key_value *value, struct buf *out);
	const char *none;

	/*
	 * Gives the value for JSON and CSV, or false if it is unknown. If NULL, they get the text.
	 */
	bool (*as_number)(const struct key_value *value, u64 *number);

	const char *id_name; /* there too, for a number beside the text */

	bool is_ragged; /* as the last column, perf does not pad it */
	bool is_right_aligned;
	bool is_descending;
	bool is_bpf_only; /* only samples under a BPF program have text */
	bool is_summed; /* a row shows the number times its samples */
};

/* NULL if there is none of that name. */
const struct sort_key *sort_key__find(const char *name);
void sort_key__print(const struct sort_key *key, const struct key_value *value, struct buf *out);
int sort_key__compare(const struct sort_key *key, const struct key_value *a,
		      const struct key_value *b);

/* "comm, pid, ...", for messages. */
void sort_keys__list(struct buf *out);

/* Makes a copy of @text the value's. */
int key_subject__keep_text(const struct key_subject *subject, struct buf *text,
			   struct key_value *value);

/* The function at one level of a frame, which tells calls apart as the key "sym" does rows. */
void key_subject__function(const struct key_subject *subject, struct key_value *value);

/* "[k] symbol", or the number as an address. */
void key_value__print_symbol(const struct key_value *value, struct buf *out);

/* "file.c:12". NULL when out of memory; "" if unknown. */
const char *key_subject__srcline(const struct key_subject *subject);

/* What the keys "dso", "sym", "symoff" and "srcline" say of the subject's frame. */
int key_subject__object(const struct key_subject *subject, struct key_value *value);
int key_subject__symbol(const struct key_subject *subject, struct key_value *value);
int key_subject__offset(const struct key_subject *subject, struct key_value *value);
int key_subject__line(const struct key_subject *subject, struct key_value *value);

/* For a key's as_number(), if 0 stands for unknown. */
bool key_value__nonzero(const struct key_value *value, u64 *number);

/* Each ends with an empty entry. */
extern const struct sort_key basic_sort_keys[], bpf_sort_keys[], mem_sort_keys[],
	branch_sort_keys[];

#endif
