// SPDX-License-Identifier: GPL-2.0-only
/* A map's entries in the order of their keys, and a scriptlet's global variables. */
#include "output/trace/map-dump.h"

#include <math.h>

#include "base/array.h"
#include "base/bytes.h"
#include "format/scriptlet-abi.h"
#include "output/common/btf-value.h"
#include "output/common/quote.h"

#define BAR_WIDTH 40

/* One value, or one for each CPU. */
struct values {
	struct btf_value first;
	u32 nr_cpus, stride;
};

static struct btf_value value_on(const struct values *values, u32 cpu)
{
	struct btf_value value = values->first;

	value.data += (size_t)cpu * values->stride;
	return value;
}

static bool is_zeroes(const u8 *bytes, size_t size)
{
	return !size || (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
}

static void print_buckets(const struct log2_histogram *histogram, struct buf *out)
{
	u32 first = ARRAY_SIZE(histogram->buckets), last = 0;
	u64 most = 0;

	for (u32 i = 0; i < ARRAY_SIZE(histogram->buckets); i++) {
		if (!histogram->buckets[i])
			continue;
		first = min(first, i);
		last = i;
		most = max(most, histogram->buckets[i]);
	}

	buf__puts(out, most ? "\n" : " empty\n");
	for (u32 i = first; most && i <= last; i++) {
		long len = lround((double)histogram->buckets[i] / most * BAR_WIDTH);
		u64 low = i ? BIT(i - 1) : 0;

		buf__printf(out, "  %12llu .. %-12llu %10llu |", low, low ? low - 1 + low : 0,
			    histogram->buckets[i]);
		buf__fill(out, '*', len);
		buf__fill(out, ' ', BAR_WIDTH - len);
		buf__puts(out, "|\n");
	}
}

static bool print_as_histogram(const struct values *values, struct buf *out)
{
	struct log2_histogram sum = {};

	if (values->first.size != sizeof(sum) ||
	    !streq(btf_value__type_name(&values->first), "log2_histogram"))
		return false;

	for (u32 cpu = 0; cpu < max(values->nr_cpus, 1U); cpu++) {
		for (size_t i = 0; i < ARRAY_SIZE(sum.buckets); i++)
			sum.buckets[i] += load_u64(value_on(values, cpu).data + i * sizeof(u64),
						   false);
	}
	print_buckets(&sum, out);
	return true;
}

static void print_sum(const struct values *values, struct buf *out)
{
	bool is_signed = false;
	u64 sum = 0, number;

	for (u32 cpu = 0; cpu < values->nr_cpus; cpu++) {
		struct btf_value value = value_on(values, cpu);

		if (!btf_value__integer(&value, &number, &is_signed))
			return;
		sum += number;
	}
	buf__printf(out, is_signed ? " %lld in all" : " %llu in all", sum);
}

/* From the colon after a key or a name to the end of the last line. */
static void print_values(const struct values *values, struct buf *out)
{
	buf__putc(out, ':');
	if (print_as_histogram(values, out))
		return;

	if (values->nr_cpus) {
		print_sum(values, out);
	} else {
		buf__putc(out, ' ');
		btf_value__print(&values->first, out);
	}
	for (u32 cpu = 0; cpu < values->nr_cpus; cpu++) {
		struct btf_value value = value_on(values, cpu);

		if (is_zeroes(value.data, value.size))
			continue;
		buf__printf(out, "\n    CPU %u: ", cpu);
		btf_value__print(&value, out);
	}
	buf__putc(out, '\n');
}

static void print_variables(const struct map_dump *map, const struct btf_type *section,
			    struct buf *out)
{
	const u8 *data = (const u8 *)map->entries.data + map->key_size;

	for (u32 i = 0; i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *place = &btf_var_secinfos(section)[i];
		const struct btf_type *variable = btf__type_by_id(map->btf, place->type);
		struct values values = {};

		if (!variable || (u64)place->offset + place->size > map->value_size)
			continue;
		values.first = (struct btf_value){ map->btf, variable->type, data + place->offset,
						   place->size };
		buf__text(out, btf__name_by_offset(map->btf, variable->name_off) ?: "");
		print_values(&values, out);
	}
}

static int compare_keys(const void *a, const void *b)
{
	const struct btf_value *left = a, *right = b;
	bool is_signed;
	u64 x, y;

	if (btf_value__integer(left, &x, &is_signed) && btf_value__integer(right, &y, &is_signed))
		return is_signed ? compare((s64)x, (s64)y) : compare(x, y);

	/* A queue has no keys, and keeps its order. */
	return memcmp(left->data, right->data, left->size) ?: compare(left->data, right->data);
}

static int print_entries(const struct map_dump *map, struct buf *out)
{
	ARRAY(struct btf_value) keys __autofree_array = {};
	size_t size = map_dump__entry_size(map);

	for (size_t at = 0; at < map->entries.len; at += size) {
		struct btf_value key = { map->btf, map->key_type, (u8 *)map->entries.data + at,
					 map->key_size };

		if (!(map->is_array && is_zeroes(key.data + key.size, size - key.size)) &&
		    array__push(&keys, key))
			return -ENOMEM;
	}
	array__sort(&keys, compare_keys);

	buf__textf(out, "%s:%s", map->name, keys.nr ? "" : " empty");
	buf__putc(out, '\n');
	array__for_each(key, &keys) {
		struct values values = {
			{ map->btf, map->value_type, key->data + key->size, map->value_size },
			map->nr_cpus,
			map->value_stride,
		};

		buf__puts(out, "  ");
		if (key->size)
			btf_value__print(key, out);
		else
			buf__decimal(out, key - keys.items, 0, ' ');
		print_values(&values, out);
	}
	return 0;
}

int map_dump__print(void *out, const struct map_dump *map)
{
	const struct btf_type *type =
		btf_value__type(&(struct btf_value){ map->btf, map->value_type });

	if (!type || !btf_is_datasec(type) || !map->entries.len)
		return print_entries(map, out);
	print_variables(map, type, out);
	return 0;
}
