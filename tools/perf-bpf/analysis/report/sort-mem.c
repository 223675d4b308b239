// SPDX-License-Identifier: GPL-2.0-only
/* The sort keys that say what a sample accessed, and what that cost. */
#include "analysis/report/sort.h"
#include "format/data-src.h"

#define ADDRESS_DIGITS 16
#define ADDRESS_WIDTH (sizeof("[.] 0x") - 1 + ADDRESS_DIGITS)

/* The column widths are perf's, which fit the longest possible value. */
static int describe_part(const struct key_subject *subject, enum data_src_part part, u8 width,
			 struct key_value *value)
{
	u64 data_src = subject->stack->access->data_src;
	struct buf text __autobuf = {};

	data_src__print(data_src, part, &text);
	value->number = data_src__bits(data_src, part);
	value->min_width = width;
	if (streq(buf__string(&text), DATA_SRC_UNKNOWN))
		return 0;
	return key_subject__keep_text(subject, &text, value);
}

static int describe_level(const struct key_subject *subject, struct key_value *value)
{
	return describe_part(subject, DATA_SRC_LEVEL, 39, value);
}

static int describe_snoop(const struct key_subject *subject, struct key_value *value)
{
	return describe_part(subject, DATA_SRC_SNOOP, 12, value);
}

static int describe_tlb(const struct key_subject *subject, struct key_value *value)
{
	return describe_part(subject, DATA_SRC_TLB, 22, value);
}

static int describe_lock(const struct key_subject *subject, struct key_value *value)
{
	return describe_part(subject, DATA_SRC_LOCK, 6, value);
}

static int describe_block(const struct key_subject *subject, struct key_value *value)
{
	return describe_part(subject, DATA_SRC_BLOCK, 10, value);
}

static void print_block(const struct key_value *value, struct buf *out)
{
	buf__printf(out, " %s", value->text ?: DATA_SRC_UNKNOWN);
}

static int describe_weight(const struct key_subject *subject, struct key_value *value)
{
	*value = (struct key_value){ .number = subject->stack->access->weight, .min_width = 12 };
	return 0;
}

static int describe_insn_latency(const struct key_subject *subject, struct key_value *value)
{
	value->number = subject->stack->access->insn_latency;
	return 0;
}

static int describe_pipeline_latency(const struct key_subject *subject, struct key_value *value)
{
	value->number = subject->stack->access->pipeline_latency;
	return 0;
}

static void print_number(const struct key_value *value, struct buf *out)
{
	buf__decimal(out, value->number, 0, ' ');
}

static bool always_known(const struct key_value *value, u64 *number)
{
	*number = value->number;
	return true;
}

static const struct frame *leaf_of(const struct key_subject *subject)
{
	return profile__frame(subject->profile, subject->stack->frames[0]);
}

/* As in perf, an address has a name only in the address space of the code that accessed it. */
static const struct place *data_place(const struct key_subject *subject)
{
	const struct frame *data = profile__frame(subject->profile, subject->stack->access->frame);

	if (data->cpumode != leaf_of(subject)->cpumode || streq(data->place.dso_name, UNKNOWN_DSO))
		return NULL;
	return &data->place;
}

static int describe_data_symbol(const struct key_subject *subject, struct key_value *value)
{
	const struct place *place = data_place(subject);
	struct buf text __autobuf = {};

	value->number = subject->stack->access->addr;
	value->level = frame__level(leaf_of(subject));
	value->min_width = ADDRESS_WIDTH;
	if (!place || !place->symbol)
		return 0;

	buf__puts(&text, place->symbol);
	value->min_width = min(ADDRESS_WIDTH + text.len, UINT8_MAX);
	if (place->is_variable)
		buf__printf(&text, "+0x%llx", place->offset);
	return key_subject__keep_text(subject, &text, value);
}

static int describe_data_object(const struct key_subject *subject, struct key_value *value)
{
	const struct place *place = data_place(subject);

	value->text = place ? place->dso_name : NULL;
	value->min_width = place ? 0 : ADDRESS_DIGITS;
	return 0;
}

static int describe_physical(const struct key_subject *subject, struct key_value *value)
{
	value->number = subject->stack->access->phys_addr;
	value->level = frame__level(leaf_of(subject));
	return 0;
}

#define ACCESS_KEY(name, title, describe, ...)                                         \
	{                                                                              \
		name, NULL, title, SCOPE_STACK, BY_ACCESS, true, describe, __VA_ARGS__ \
	}

/*
 * A key for a cost in each sample. It is either one sample's value, or if @summed, the row's total.
 */
#define COST_KEY(name, title, describe, summed)                                                    \
	ACCESS_KEY(name, title, describe, print_number, NULL, always_known, .is_descending = true, \
		   .is_summed = (summed))

const struct sort_key mem_sort_keys[] = {
	ACCESS_KEY("mem", "Memory access", describe_level, NULL, DATA_SRC_UNKNOWN),
	ACCESS_KEY("snoop", "Snoop", describe_snoop, NULL, DATA_SRC_UNKNOWN),
	ACCESS_KEY("tlb", "TLB access", describe_tlb, NULL, DATA_SRC_UNKNOWN),
	ACCESS_KEY("locked", "Locked", describe_lock, NULL, DATA_SRC_UNKNOWN),
	ACCESS_KEY("blocked", "Blocked", describe_block, print_block, DATA_SRC_UNKNOWN),
	ACCESS_KEY("symbol_daddr", "Data Symbol", describe_data_symbol, key_value__print_symbol),
	ACCESS_KEY("dso_daddr", "Data Object", describe_data_object, NULL, UNKNOWN_DSO,
		   .is_descending = true),
	ACCESS_KEY("phys_daddr", "Data Physical Address", describe_physical,
		   key_value__print_symbol),
	COST_KEY("local_weight", "Local Weight", describe_weight, false),
	COST_KEY("weight", "Weight", describe_weight, true),
	COST_KEY("local_ins_lat", "Local INSTR Latency", describe_insn_latency, false),
	COST_KEY("ins_lat", "INSTR Latency", describe_insn_latency, true),
	COST_KEY("local_p_stage_cyc", "Local Retire Latency", describe_pipeline_latency, false),
	COST_KEY("p_stage_cyc", "Retire Latency", describe_pipeline_latency, true),
	{},
};
