/* SPDX-License-Identifier: GPL-2.0-only */
/* One BPF program, as the kernel's info call describes it. */
#ifndef PERF_BPF_ENV_PROG_H
#define PERF_BPF_ENV_PROG_H

#include <bsd/sys/tree.h>
#include <linux/bpf.h>

#include "base/buf.h"
#include "base/cursor.h"

struct btf;

/* In the order of the array mask in the BPF_PROG_INFO feature. */
enum prog_array {
	PROG_JITED_INSNS,
	PROG_XLATED_INSNS,
	PROG_MAP_IDS,
	PROG_JITED_KSYMS,
	PROG_JITED_FUNC_LENS,
	PROG_FUNC_INFO,
	PROG_LINE_INFO,
	PROG_JITED_LINE_INFO,
	PROG_TAGS,
	NR_PROG_ARRAYS,
};

#define PROG_ALL_ARRAYS (BIT(NR_PROG_ARRAYS) - 1)

/* Four times the kernel's own limit. */
#define PROG_MAX_FUNCS 1024
#define PROG_MAX_SIZE (256 * MiB)

/*
 * @info's array pointers point into @data, or are 0 with a count of 0. All is in host order, but
 * for the two arrays of instructions.
 */
struct prog {
	RB_ENTRY(prog) node;
	struct bpf_prog_info info;
	bool code_withheld; /* it was JITed, but the kernel hid the code or its addresses */
	size_t data_size;
	u64 data[];
};

/*
 * Makes room for the @arrays that @sizes counts. An info call on prog->info then fills them in,
 * after which prog__drop_withheld() must follow. Free it with free().
 */
struct prog *prog__new(const struct bpf_prog_info *sizes, u64 arrays);
void prog__drop_withheld(struct prog *prog);

/* One entry of the BPF_PROG_INFO feature. */
int prog__read(struct cursor *in, struct prog **prog);
void prog__write(const struct prog *prog, struct buf *out);

u32 prog__count(const struct prog *prog, enum prog_array array);

/* NULL past the end. Unaligned, if the kernel's records grew by an odd amount. */
const void *prog__item(const struct prog *prog, enum prog_array array, u32 index);

/* The main function, which is index 0, or a subprogram. */
struct prog_func {
	const struct prog *prog;
	u32 index;
	u64 addr; /* 0 if unknown */
	u32 len;
	const u8 *code; /* @len bytes, or NULL */
};

/* At least 1, even if nothing is known of it. */
u32 prog__nr_funcs(const struct prog *prog);
struct prog_func prog__func(const struct prog *prog, u32 index);

/* Whether BTF may have more of its name than the kernel kept. */
static inline bool prog__name_is_cut(const struct prog *prog)
{
	size_t len = strnlen(prog->info.name, sizeof(prog->info.name));

	return !len || len >= BPF_OBJ_NAME_LEN - 1;
}

/* Its name in BTF. Without that, the program's cut name, or "F" if there are subprograms. */
void prog__func_name(const struct prog *prog, const struct btf *btf, u32 index, struct buf *out);

/* "bpf_prog_<tag>_<name>", as perf has it. */
void prog__func_symbol(const struct prog *prog, const struct btf *btf, u32 index, struct buf *out);

/* What follows "bpf_prog_<tag>_", or NULL if @symbol is not a program's. May be empty. */
const char *bpf_symbol__name(const char *symbol);
void bpf_tag__print(const u8 tag[BPF_TAG_SIZE], struct buf *out);

#endif
