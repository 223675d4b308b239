// SPDX-License-Identifier: GPL-2.0-only
#include "capture/record/code-saver.h"

#include "base/log.h"
#include "format/sample.h"

#define NR_RECENT 16384
#define FUNCTIONS_PER_ROUND 256

/* The largest functions have some tens of KiB. Anything beyond this is a gap between symbols. */
#define MAX_FUNCTION_SIZE (128 * KiB)

int code_saver__init(struct code_saver *saver, struct kernel_functions *functions, u64 budget)
{
	int err;

	*saver = (struct code_saver){ .budget = budget };
	err = functions->err ?: kcore__open(&saver->kcore);
	if (err) {
		pr_debug("saving no kernel code: /proc/kcore: %s", strerror(-err));
		return err == -ENOMEM ? err : 0;
	}

	saver->recent = calloc(NR_RECENT, sizeof(*saver->recent));
	if (!saver->recent)
		return -ENOMEM;
	saver->functions = *functions;
	*functions = (struct kernel_functions){};
	return 0;
}

void code_saver__deinit(struct code_saver *saver)
{
	kcore__close(&saver->kcore);
	kernel_functions__deinit(&saver->functions);
	free(take_pointer(saver->recent));
	hash_index__deinit(&saver->known);
	array__deinit(&saver->queue);
}

static int add_address(struct code_saver *saver, u64 addr)
{
	u64 *recent = &saver->recent[hash_u64(addr) % NR_RECENT];
	struct kernel_range range;

	if (likely(*recent == addr))
		return 0;
	*recent = addr;

	range.size = kernel_functions__find(&saver->functions, addr, &range.start);
	if (!range.size || range.size > MAX_FUNCTION_SIZE ||
	    hash_index__find_u64(&saver->known, range.start))
		return 0;

	if (range.size > saver->budget) {
		if (!saver->has_warned)
			pr_warn("the recording has no room for more kernel code; give annotate --vmlinux for the rest");
		saver->has_warned = true;
		return 0;
	}
	saver->budget -= range.size;
	return hash_index__add_u64(&saver->known, range.start, saver) ?:
		       array__push(&saver->queue, range);
}

int code_saver__add(struct code_saver *saver, const struct event *event,
		    const struct perf_event_header *record)
{
	struct sample sample;
	int err;

	if (!code_saver__is_on(saver) ||
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL ||
	    !sample__parse(&sample, event, (const u8 *)record, record->size))
		return 0;

	err = add_address(saver, sample.ip);
	for (u32 i = 0; !err && i < sample.chain.nr; i++) {
		u64 addr = words__at(sample.chain, i);

		if (addr < PERF_CONTEXT_MAX)
			err = add_address(saver, addr);
		else if (addr != PERF_CONTEXT_KERNEL)
			break;
	}
	return err;
}

static void add_entry(const struct code_saver *saver, struct kernel_range range, struct buf *note)
{
	size_t begin = note->len;
	char *code;

	buf__u64(note, range.start);
	buf__u32(note, range.size);
	code = buf__extend(note, range.size);

	/* A module that has been unloaded reads as zeroes. */
	if (!code || !kcore__read(&saver->kcore, range.start, code, range.size) ||
	    (!code[0] && !memcmp(code, code + 1, range.size - 1)))
		note->len = begin;
}

int code_saver__write_some(struct code_saver *saver, struct writer *writer)
{
	struct buf note __autobuf = {};

	for (int i = 0; i < FUNCTIONS_PER_ROUND && saver->queue.nr; i++)
		add_entry(saver, saver->queue.items[--saver->queue.nr], &note);
	if (note.err || !note.len)
		return note.err;
	return writer__add_note(writer, NOTE_KERNEL_CODE, note.data, note.len);
}

int code_saver__write_all(struct code_saver *saver, struct writer *writer)
{
	int err = 0;

	while (!err && saver->queue.nr)
		err = code_saver__write_some(saver, writer);
	return err;
}
