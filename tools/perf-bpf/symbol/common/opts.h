/* SPDX-License-Identifier: GPL-2.0-only */
/* What a user may say about where names come from, and how they are shown. */
#ifndef PERF_BPF_SYMBOL_COMMON_OPTS_H
#define PERF_BPF_SYMBOL_COMMON_OPTS_H

#include "base/parse.h"

struct kept_objects;
struct kernel_table;

/* When zeroed, it is the default. */
struct symbolizer_opts {
	const char *kallsyms; /* plain or gzipped */
	const char *vmlinux;
	const char *symfs;
	const struct kernel_table *kernel_table; /* as for @kallsyms, but read already */
	struct kept_objects *kept_objects; /* has the programs and libraries, if it is set */
	struct word_list bpf_objects; /* for the inlined functions of BPF programs; borrowed */
	bool no_inline; /* call chains have only real functions */
	bool is_quiet; /* about BPF objects that the recorder could not use */
	bool no_downloads; /* a live view cannot wait for debuginfod */
	bool keep_mangled;
	bool demangles_kernel; /* whatever @keep_mangled says */
	bool ignores_vmlinux; /* be it given or found */
	bool kernel_only; /* names no user code, and so opens and warns of no binary */
};

#endif
