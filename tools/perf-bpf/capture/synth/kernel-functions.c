// SPDX-License-Identifier: GPL-2.0-only
#include "capture/synth/kernel-functions.h"

#define SMALLEST_PAGE (4 * KiB)

void kernel_functions__deinit(struct kernel_functions *functions)
{
	array__deinit(&functions->image);
	array__deinit(&functions->modules);
	array__deinit(&functions->module_ends);
	*functions = (struct kernel_functions){};
}

/* Nothing says where a module's last function ends, but its code fills whole pages. */
static int add_in_module(struct kernel_functions *functions, const struct kallsyms_entry *entry)
{
	u64 module = hash_bytes(0, entry->module, entry->module_len), *end;

	if ((!functions->module_ends.nr || module != functions->module) &&
	    array__push(&functions->module_ends, 0))
		return -ENOMEM;
	functions->module = module;

	end = &functions->module_ends.items[functions->module_ends.nr - 1];
	*end = max(*end, round_up(entry->addr + 1, SMALLEST_PAGE));
	return array__push(&functions->modules, entry->addr);
}

void kernel_functions__add(struct kernel_functions *functions, const struct kallsyms_entry *entry)
{
	bool is_end = !entry->module_len && kallsyms_entry__is(entry, "_etext");

	if (functions->err || !entry->addr || entry->name[0] == '$' ||
	    (!is_end && !kallsyms_entry__is_code(entry)))
		return;

	if (!entry->module_len && !functions->is_image_whole)
		functions->err = array__push(&functions->image, entry->addr);
	else if (entry->module_len && !starts_with(entry->module, "__builtin__"))
		functions->err = add_in_module(functions, entry);
	functions->is_image_whole |= is_end;
}

static int compare_edges(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

/* The number of edges up to and including @addr. */
static size_t count_up_to(const edge_list *edges, u64 addr)
{
	size_t low = 0, high = edges->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (edges->items[middle] <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static u64 find_in_modules(struct kernel_functions *functions, u64 addr, u64 *start)
{
	const edge_list *starts = &functions->modules, *ends = &functions->module_ends;
	size_t next, next_end;
	u64 end;

	if (!functions->is_sorted) {
		array__sort(&functions->modules, compare_edges);
		array__sort(&functions->module_ends, compare_edges);
		functions->is_sorted = true;
	}

	next = count_up_to(starts, addr);
	if (!next)
		return 0;
	*start = starts->items[next - 1];
	next_end = count_up_to(ends, *start);
	if (next_end == ends->nr)
		return 0;

	end = min(ends->items[next_end], next < starts->nr ? starts->items[next] : U64_MAX);
	return addr < end ? end - *start : 0;
}

u64 kernel_functions__find(struct kernel_functions *functions, u64 addr, u64 *start)
{
	size_t next = count_up_to(&functions->image, addr);

	if (!next || next == functions->image.nr)
		return find_in_modules(functions, addr, start);
	*start = functions->image.items[next - 1];
	return functions->is_image_whole ? functions->image.items[next] - *start : 0;
}
