// SPDX-License-Identifier: GPL-2.0-only
/*
 * A million samples make some 200,000 nodes, so these are one string of numbers, in the base64 VLQ of
 * source maps but without signs. Each node, a parent before its children, is:
 *
 *	how many levels above a child of the previous node it is
 *	its name's index
 *	how many weights it has, apart from those of its children
 *	for each of them: its slice of time plus 1, or 0 for none; and the weight, or 0 to repeat the last
 */
#include "output/page/tree.h"

#define DIGIT_BITS 5

struct tree_writer {
	const struct flames *flames;
	const struct time_axis *axis;
	struct buf digits;
	u32 next_depth;
	u64 last_weight;

	u32 *numbers; /* by name: from 1, in the order of first use */
	ARRAY(const struct flame_name *) used;
	u32 *first_end, *next_end; /* by node and by end: an index into flames.ends, plus 1 */
	struct cost costs[MAX_TIME_SLICES]; /* zero between nodes */
};

static void tree_writer__deinit(struct tree_writer *writer)
{
	buf__deinit(&writer->digits);
	array__deinit(&writer->used);
	free(writer->numbers);
	free(writer->first_end);
	free(writer->next_end);
}

static void add_number(struct tree_writer *writer, u64 value)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (; value >> DIGIT_BITS; value >>= DIGIT_BITS)
		buf__putc(&writer->digits, digits[BIT(DIGIT_BITS) + value % BIT(DIGIT_BITS)]);
	buf__putc(&writer->digits, digits[value]);
}

static void add_weight(struct tree_writer *writer, u32 slice_plus_one, u64 weight)
{
	add_number(writer, slice_plus_one);
	add_number(writer, weight == writer->last_weight ? 0 : weight);
	writer->last_weight = weight;
}

static void add_weights(struct tree_writer *writer, u32 node)
{
	const struct flames *flames = writer->flames;
	u64 untimed = flames->nodes.items[node].self, touched = 0;
	u64 weights[MAX_TIME_SLICES];
	u32 slices[MAX_TIME_SLICES], nr = 0;

	for (u32 end = writer->first_end[node]; end; end = writer->next_end[end - 1])
		touched |= time_axis__spread(writer->axis, flames->ends.items[end - 1].stack,
					     writer->costs);

	for (; touched; touched &= touched - 1) {
		slices[nr] = __builtin_ctzll(touched);
		weights[nr] = flame_opts__weigh(&flames->opts, writer->costs[slices[nr]]);
		writer->costs[slices[nr]] = (struct cost){};
		untimed -= weights[nr];
		nr += weights[nr] > 0;
	}

	add_number(writer, nr + (untimed > 0));
	for (u32 i = 0; i < nr; i++)
		add_weight(writer, slices[i] + 1, weights[i]);
	if (untimed)
		add_weight(writer, 0, untimed);
}

static void add_node(struct tree_writer *writer, u32 index)
{
	const struct flame_node *nodes = writer->flames->nodes.items, *node = &nodes[index];
	u32 *number = &writer->numbers[node->name->id];

	if (!*number && array__push(&writer->used, node->name))
		buf__fail(&writer->digits, -ENOMEM);
	*number = *number ?: writer->used.nr;

	add_number(writer, writer->next_depth - node->depth);
	add_number(writer, *number - 1);
	add_weights(writer, index);
	writer->next_depth = node->depth + 1;
	for (u32 i = node->first_child; i; i = nodes[i].next_sibling)
		add_node(writer, i);
}

static void write_names(const struct tree_writer *writer, struct json *json)
{
	json__begin_array(json, "names");
	array__for_each(name, &writer->used) {
		json__begin_array(json, NULL);
		json__u64(json, NULL, (*name)->kind);
		json__string(json, NULL, (*name)->text);
		if ((*name)->label_at)
			json__string(json, NULL, flame_name__label(*name));
		json__end_array(json);
	}
	json__end_array(json);
}

void flames__json(const struct flames *flames, const struct time_axis *axis, const char *key,
		  struct json *json)
{
	struct tree_writer writer __cleanup(tree_writer__deinit) = {
		.flames = flames,
		.axis = axis,
		.numbers = calloc(flames->names.nr, sizeof(u32)),
		.first_end = calloc(flames->nodes.nr, sizeof(u32)),
		.next_end = calloc(flames->ends.nr + 1, sizeof(u32)),
	};

	if (!writer.numbers || !writer.first_end || !writer.next_end) {
		buf__fail(json->out, -ENOMEM);
		return;
	}
	for (u32 i = 0; i < flames->ends.nr; i++) {
		u32 *first = &writer.first_end[flames->ends.items[i].node];

		writer.next_end[i] = *first;
		*first = i + 1;
	}
	add_node(&writer, 0);

	json__begin_object(json, key);
	json__u64(json, "nr_nodes", flames->nodes.nr);
	json__string(json, "nodes", buf__string(&writer.digits));
	write_names(&writer, json);
	json__end_object(json);
	if (writer.digits.err)
		buf__fail(json->out, writer.digits.err);
}
