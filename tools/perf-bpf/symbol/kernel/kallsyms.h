/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines of /proc/kallsyms, or of a copy of it. */
#ifndef PERF_BPF_SYMBOL_KERNEL_KALLSYMS_H
#define PERF_BPF_SYMBOL_KERNEL_KALLSYMS_H

#include "base/cursor.h"

/* Its strings point into the text and have no NUL. */
struct kallsyms_entry {
	u64 addr; /* 0 if the kernel hid it */
	char type; /* as nm prints it */
	const char *name;
	size_t name_len;
	const char *module; /* without brackets: "ext4", "bpf" */
	size_t module_len; /* 0 in the kernel proper */
};

/* Steps over a byte order mark, which some editors add. */
struct cursor kallsyms__begin(const void *text, size_t size);

/* Skips lines that make no sense. False after the last. */
bool kallsyms__next(struct cursor *in, struct kallsyms_entry *entry);

static inline bool kallsyms_entry__is(const struct kallsyms_entry *entry, const char *name)
{
	return entry->name_len == strlen(name) && !memcmp(entry->name, name, entry->name_len);
}

static inline bool kallsyms_entry__in(const struct kallsyms_entry *entry, const char *module)
{
	return entry->module_len == strlen(module) &&
	       !memcmp(entry->module, module, entry->module_len);
}

static inline bool kallsyms_entry__is_code(const struct kallsyms_entry *entry)
{
	return entry->type == 't' || entry->type == 'T' || entry->type == 'w' || entry->type == 'W';
}

#endif
