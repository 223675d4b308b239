/* SPDX-License-Identifier: GPL-2.0-only */
/* Symbols by address, whatever they were read from. When zeroed, it is empty. */
#ifndef PERF_BPF_SYMBOL_COMMON_SYMTAB_H
#define PERF_BPF_SYMBOL_COMMON_SYMTAB_H

#include "base/array.h"

struct symbol {
	u64 start, end;
	const char *name; /* still mangled; the table does not own it */
	u32 module; /* in kallsyms: 0 for the kernel proper */
	u8 binding; /* STB_* */
	bool is_ifunc : 1;
	bool is_variable : 1;
	bool is_stretched : 1; /* it had no size, so its end is a guess */
	bool is_plt; /* a stub that jumps to @name */
	bool is_inside; /* an earlier symbol reaches past its start */
};

struct symtab {
	ARRAY(struct symbol) symbols;

	/* Of every few symbols: small enough to search within the CPU's cache. */
	ARRAY(u64) group_starts;
};

void symtab__deinit(struct symtab *symtab);

static inline int symtab__add(struct symtab *symtab, struct symbol symbol)
{
	return array__push(&symtab->symbols, symbol);
}

/* Must follow additions. Symbols at one address keep their order. Returns 0 or -ENOMEM. */
int symtab__sort(struct symtab *symtab);

/*
 * For a sorted table: stretches symbols without a size to the next, then keeps the one of each
 * address that perf would. @demangles says whether they compete under their demangled names.
 */
void symtab__finish(struct symtab *symtab, bool demangles);

/* The innermost symbol that covers @addr, or NULL. */
struct symbol *symtab__find(const struct symtab *symtab, u64 addr);
const struct symbol *symtab__find_name(const struct symtab *symtab, const char *name);

#endif
