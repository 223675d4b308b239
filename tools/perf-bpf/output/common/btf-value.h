/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints a value according to its BTF type. Both come from untrusted sources, and are checked. */
#ifndef PERF_BPF_OUTPUT_COMMON_BTF_VALUE_H
#define PERF_BPF_OUTPUT_COMMON_BTF_VALUE_H

#include <bpf/btf.h>

#include "base/buf.h"

struct btf_value {
	const struct btf *btf; /* may be NULL */
	u32 type;
	const u8 *data;
	size_t size;
	bool swap;
};

/* On one line: { pid: 7, comm: "sh" }. Without a type, its bytes in hexadecimal. */
void btf_value__print(const struct btf_value *value, struct buf *out);

/* Without typedefs and qualifiers. NULL if there is none. */
const struct btf_type *btf_value__type(const struct btf_value *value);

/* What its type is called, or "". */
const char *btf_value__type_name(const struct btf_value *value);

/* False unless it is an integer or an enum of at most 64 bits. Sign-extends it if @is_signed. */
bool btf_value__integer(const struct btf_value *value, u64 *number, bool *is_signed);

/* The name that an enum has for @number, or NULL. */
const char *btf_enum__name(const struct btf *btf, const struct btf_type *type, u64 number);

#endif
