// SPDX-License-Identifier: GPL-2.0-only
#include "format/sample.h"

#include "base/cursor.h"

#define READ_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
#define READ_PER_COUNTER (PERF_FORMAT_ID | PERF_FORMAT_LOST)

static inline bool take_words(struct cursor *in, u64 nr, struct words *words)
{
	words->nr = nr;
	words->swap = in->swap;
	return cursor__array(in, nr, sizeof(u64), &words->data);
}

/* A count that cannot overflow when multiplied by a few words. */
static inline bool take_count(struct cursor *in, u64 *nr)
{
	return cursor__u64(in, nr) && *nr <= cursor__left(in);
}

static bool take_if(bool is_there, struct cursor *in, u64 *value)
{
	return !is_there || cursor__u64(in, value);
}

static u32 words_in(u64 bits)
{
	return __builtin_popcountll(bits);
}

static bool parse_counters(struct sample *sample, struct cursor *in)
{
	u64 format = sample->event->attr.read_format, nr = 1;

	if ((format & PERF_FORMAT_GROUP) && !take_count(in, &nr))
		return false;
	return take_words(in,
			  words_in(format & READ_TIMES) +
				  nr * (1 + words_in(format & READ_PER_COUNTER)),
			  &sample->counters);
}

bool sample__counter(const struct sample *sample, u32 index, struct counter *counter)
{
	u64 format = sample->event->attr.read_format;
	u32 times = words_in(format & READ_TIMES);
	u32 first = times + index * (1 + words_in(format & READ_PER_COUNTER));

	if (first >= sample->counters.nr)
		return false;

	/* A group puts the times before all values, and a lone event after its own. */
	counter->value = words__at(sample->counters, format & PERF_FORMAT_GROUP ? first : 0);
	counter->id = format & PERF_FORMAT_ID ? words__at(sample->counters, first + 1) : 0;
	return true;
}

static bool parse_branches(struct sample_extras *extras, u64 type, struct cursor *in)
{
	u64 nr;

	return take_count(in, &nr) &&
	       cursor__skip(in, type & PERF_SAMPLE_BRANCH_HW_INDEX ? sizeof(u64) : 0) &&
	       take_words(in, nr * WORDS_PER_BRANCH, &extras->branches) &&
	       cursor__skip(in, type & SAMPLE_BRANCH_COUNTERS ? nr * sizeof(u64) : 0);
}

static bool parse_regs(struct cursor *in, u64 mask, u64 *abi, struct words *regs)
{
	return cursor__u64(in, abi) && take_words(in, *abi ? words_in(mask) : 0, regs);
}

static bool parse_stack(struct sample_extras *extras, struct cursor *in)
{
	u64 room;

	if (!cursor__u64(in, &room) || !cursor__bytes(in, room, &extras->stack))
		return false;
	return !room || (cursor__u64(in, &extras->stack_size) && extras->stack_size <= room);
}

static bool parse_weight(struct sample_extras *extras, u64 type, struct cursor *in)
{
	if (!cursor__u64(in, &extras->weight))
		return false;

	if (type & PERF_SAMPLE_WEIGHT_STRUCT) {
		extras->insn_latency = extras->weight >> 32;
		extras->pipeline_latency = extras->weight >> 48;
		extras->weight = (u32)extras->weight;
	}
	return true;
}

static bool parse_extras(struct sample_extras *extras, const struct perf_event_attr *attr,
			 struct cursor *in)
{
	u64 type = attr->sample_type, unused;

	/*
	 * Cleared in two halves, or gcc uses "rep stos", which takes longer than the rest of the
	 * parsing.
	 */
	memset(extras, 0, sizeof(*extras) / 2);
	memset((u8 *)extras + sizeof(*extras) / 2, 0, sizeof(*extras) / 2);
	if ((type & PERF_SAMPLE_RAW) && !(cursor__u32(in, &extras->raw_size) &&
					  cursor__bytes(in, extras->raw_size, &extras->raw)))
		return false;
	if ((type & PERF_SAMPLE_BRANCH_STACK) &&
	    !parse_branches(extras, attr->branch_sample_type, in))
		return false;
	if ((type & PERF_SAMPLE_REGS_USER) &&
	    !parse_regs(in, attr->sample_regs_user, &extras->regs_abi, &extras->regs))
		return false;
	if ((type & PERF_SAMPLE_STACK_USER) && !parse_stack(extras, in))
		return false;
	if ((type & PERF_SAMPLE_WEIGHT_TYPE) && !parse_weight(extras, type, in))
		return false;
	if (!take_if(type & PERF_SAMPLE_DATA_SRC, in, &extras->data_src) ||
	    !take_if(type & PERF_SAMPLE_TRANSACTION, in, &unused))
		return false;
	if ((type & PERF_SAMPLE_REGS_INTR) &&
	    !parse_regs(in, attr->sample_regs_intr, &extras->intr_regs_abi, &extras->intr_regs))
		return false;
	return take_if(type & PERF_SAMPLE_PHYS_ADDR, in, &extras->phys_addr) &&
	       take_if(type & PERF_SAMPLE_CGROUP, in, &extras->cgroup) &&
	       take_if(type & PERF_SAMPLE_DATA_PAGE_SIZE, in, &extras->data_page_size) &&
	       take_if(type & PERF_SAMPLE_CODE_PAGE_SIZE, in, &extras->code_page_size);
}

bool sample__parse(struct sample *sample, const struct event *event, const u8 *record, size_t size)
{
	const struct sample_layout at = event->layout;
	struct cursor in = cursor__over(record, size, at.swap);
	u64 nr;

	if (!cursor__skip(&in, at.fixed_size))
		return false;

	sample->event = event;
	sample->misc = load_u16(record + offsetof(struct perf_event_header, misc), at.swap);
	sample->ip = at.ip ? load_u64(record + at.ip, at.swap) : 0;
	sample->pid = at.tid ? load_u32(record + at.tid, at.swap) : NO_PID;
	sample->tid = at.tid ? load_u32(record + at.tid + sizeof(u32), at.swap) : NO_PID;
	sample->time = at.time ? load_u64(record + at.time, at.swap) : 0;
	sample->addr = at.addr ? load_u64(record + at.addr, at.swap) : 0;
	sample->cpu = at.cpu ? load_u32(record + at.cpu, at.swap) : NO_CPU;
	sample->period = at.period ? load_u64(record + at.period, at.swap) :
				     event->attr.sample_period;
	sample->counters = sample->chain = (struct words){};

	if (event__has(event, PERF_SAMPLE_READ) && !parse_counters(sample, &in))
		return false;
	if (event__has(event, PERF_SAMPLE_CALLCHAIN) &&
	    !(cursor__u64(&in, &nr) && take_words(&in, nr, &sample->chain)))
		return false;
	return !sample__has_extras(sample) || parse_extras(&sample->extras, &event->attr, &in);
}
