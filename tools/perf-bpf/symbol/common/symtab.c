// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/common/symtab.h"

#include <elf.h>

#include "symbol/common/demangle.h"

#define DIGIT_BITS 11
#define DIGIT_MASK (BIT(DIGIT_BITS) - 1)

/* How far perf lets a symbol run when nothing after it says where it ends. */
#define GUESSED_SIZE (4 * KiB)

/* Bounds the backward search for an enclosing symbol, which a crafted file could make very long. */
#define MAX_NESTED 256

#define GROUP_SIZE 8

void symtab__deinit(struct symtab *symtab)
{
	array__deinit(&symtab->symbols);
	array__deinit(&symtab->group_starts);
}

static void sort_by_digit(const struct symbol *from, struct symbol *to, size_t nr, int shift)
{
	u32 next[DIGIT_MASK + 1] = {}, sum = 0;

	for (size_t i = 0; i < nr; i++)
		next[from[i].start >> shift & DIGIT_MASK]++;
	for (size_t digit = 0; digit <= DIGIT_MASK; digit++) {
		sum += next[digit];
		next[digit] = sum - next[digit];
	}
	for (size_t i = 0; i < nr; i++)
		to[next[from[i].start >> shift & DIGIT_MASK]++] = from[i];
}

/* A radix sort: stable, and a few passes, since the addresses of one object share most bits. */
static int sort_by_start(struct symbol *symbols, size_t nr)
{
	struct symbol *spare __autofree = reallocarray(NULL, nr, sizeof(*spare));
	struct symbol *from = symbols, *to = spare;
	u64 varying = 0;

	if (!spare || nr > U32_MAX)
		return -ENOMEM;

	for (size_t i = 0; i < nr; i++)
		varying |= symbols[i].start ^ symbols[0].start;

	while (varying) {
		int shift = __builtin_ctzll(varying);

		sort_by_digit(from, to, nr, shift);
		varying &= ~(DIGIT_MASK << shift);
		to = from;
		from = to == spare ? symbols : spare;
	}
	if (from != symbols)
		memcpy(symbols, from, nr * sizeof(*symbols));
	return 0;
}

/* Most of kallsyms is in order already, and so is a table that has had a few more added. */
static int sort_tail(struct symbol *symbols, size_t nr_sorted, size_t nr)
{
	size_t nr_tail = nr - nr_sorted;
	struct symbol *tail __autofree = reallocarray(NULL, nr_tail, sizeof(*tail));

	if (!tail)
		return -ENOMEM;
	memcpy(tail, symbols + nr_sorted, nr_tail * sizeof(*tail));
	if (sort_by_start(tail, nr_tail))
		return -ENOMEM;

	while (nr_tail) {
		if (nr_sorted && symbols[nr_sorted - 1].start > tail[nr_tail - 1].start)
			symbols[--nr] = symbols[--nr_sorted];
		else
			symbols[--nr] = tail[--nr_tail];
	}
	return 0;
}

/* symtab__sort() has made room for the groups. */
static void prepare_search(struct symtab *symtab)
{
	typeof(symtab->group_starts) *groups = &symtab->group_starts;
	u64 reach = 0;

	groups->nr = 0;
	for (size_t i = 0; i < symtab->symbols.nr; i++) {
		struct symbol *symbol = &symtab->symbols.items[i];

		symbol->is_inside = symbol->start < reach;
		reach = max(reach, symbol->end);
		if (!(i % GROUP_SIZE) && groups->nr < groups->room)
			groups->items[groups->nr++] = symbol->start;
	}
}

int symtab__sort(struct symtab *symtab)
{
	struct symbol *symbols = symtab->symbols.items;
	size_t nr = symtab->symbols.nr, nr_sorted = 1;

	while (nr_sorted < nr && symbols[nr_sorted - 1].start <= symbols[nr_sorted].start)
		nr_sorted++;
	if (nr_sorted < nr && sort_tail(symbols, nr_sorted, nr))
		return -ENOMEM;

	symtab->group_starts.nr = 0;
	if (array__reserve(&symtab->group_starts, nr / GROUP_SIZE + 1))
		return -ENOMEM;
	prepare_search(symtab);
	return 0;
}

static u64 guess_end(const struct symbol *symbol, const struct symbol *next)
{
	u64 page_end = round_up(symbol->start, GUESSED_SIZE) + GUESSED_SIZE;

	if (!next)
		return page_end;
	return next->module == symbol->module ? next->start : min(page_end, next->start);
}

/* Positive if @a is the better name: fewer leading underscores, then longer. */
static int compare_names(const char *a, const char *b)
{
	size_t a_marks = strspn(a, "_"), b_marks = strspn(b, "_");
	size_t a_len = strlen(a), b_len = strlen(b);

	if (a_marks != b_marks)
		return compare(b_marks, a_marks);
	if (a_len != b_len)
		return compare(a_len, b_len);

	/* Old kernels' aliases for their system calls. */
	return starts_with(a, "SyS") || starts_with(a, "compat_SyS") ? -1 : 0;
}

static int compare_demangled(const char *a, const char *b)
{
	char *plain_a __autofree = demangle(a);
	char *plain_b __autofree = demangle(b);

	return compare_names(plain_a ?: a, plain_b ?: b);
}

static int rank(const struct symbol *symbol)
{
	return (symbol->end != symbol->start) << 2 | (symbol->binding != STB_WEAK) << 1 |
	       (symbol->binding == STB_GLOBAL);
}

static bool displaces(const struct symbol *later, const struct symbol *kept, bool demangles)
{
	if (rank(later) != rank(kept))
		return rank(later) > rank(kept);
	if (streq(later->name, kept->name))
		return false;
	return (demangles ? compare_demangled : compare_names)(kept->name, later->name) < 0;
}

void symtab__finish(struct symtab *symtab, bool demangles)
{
	struct symbol *symbols = symtab->symbols.items;
	size_t nr = symtab->symbols.nr, kept = 0;

	for (size_t i = 0; i < nr; i++) {
		struct symbol symbol = symbols[i], *last = kept ? &symbols[kept - 1] : NULL;

		if (symbol.end == symbol.start) {
			symbol.end = guess_end(&symbol, i + 1 < nr ? &symbols[i + 1] : NULL);
			symbol.is_stretched = true;
		}

		if (!last || last->start != symbol.start) {
			symbols[kept++] = symbol;
			continue;
		}
		symbol.is_ifunc = last->is_ifunc |= symbol.is_ifunc;
		if (displaces(&symbol, last, demangles))
			*last = symbol;
	}
	symtab->symbols.nr = kept;
	prepare_search(symtab);
}

/* How many symbols start at or before @addr. Neither loop has a branch that depends on it. */
static size_t count_up_to(const struct symtab *symtab, u64 addr)
{
	const u64 *groups = symtab->group_starts.items;
	size_t group = 0, count, end;

	for (size_t nr = symtab->group_starts.nr, half; (half = nr / 2); nr -= half)
		group += groups[group + half] <= addr ? half : 0;

	count = group * GROUP_SIZE;
	end = min(count + GROUP_SIZE, symtab->symbols.nr);
	for (size_t i = count; i < end; i++)
		count += symtab->symbols.items[i].start <= addr;
	return count;
}

struct symbol *symtab__find(const struct symtab *symtab, u64 addr)
{
	struct symbol *symbols = symtab->symbols.items;
	size_t low = count_up_to(symtab, addr);

	for (int tries = 0; low-- && tries < MAX_NESTED; tries++) {
		if (addr < symbols[low].end || addr == symbols[low].start)
			return &symbols[low];
		if (!symbols[low].is_inside)
			break;
	}
	return NULL;
}

const struct symbol *symtab__find_name(const struct symtab *symtab, const char *name)
{
	array__for_each(symbol, &symtab->symbols) {
		if (!symbol->module && streq(symbol->name, name))
			return symbol;
	}
	return NULL;
}
