// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/progs/lines.h"

void prog_lines__deinit(struct prog_lines *lines)
{
	array__for_each(entry, &lines->all)
		array__deinit(&(*entry)->stages);
	array__deinit(&lines->all);
	hash_index__deinit(&lines->by_frame);
	hash_index__deinit(&lines->by_line);
	arena__deinit(&lines->arena);
}

static struct line_entry *entry_for(struct prog_lines *lines, const struct line_entry *key)
{
	const struct source_line *source = &key->line.source;
	u64 hash = hash_mix(hash_mix(hash_pointer(key->row), source->line),
			    hash_string(source->file ?: ""));
	struct line_entry *entry;

	hash_index__for_each(entry, &lines->by_line, hash) {
		const struct source_line *known = &entry->line.source;

		if (entry->row == key->row && known->line == source->line &&
		    streq(known->file ?: "", source->file ?: "") &&
		    known->function == source->function)
			return entry;
	}

	entry = arena__copy(&lines->arena, key, sizeof(*key));
	if (!entry || array__push(&lines->all, entry))
		return NULL;
	return hash_index__add(&lines->by_line, hash, entry) ? NULL : entry;
}

static struct line_entry *entry_of_frame(struct prog_lines *lines, struct prog_row *row,
					 const struct frame *frame)
{
	struct line_entry key = { row };
	struct line_entry *entry = hash_index__find_u64(&lines->by_frame, (uintptr_t)frame);

	if (entry)
		return entry;
	if (symbolizer__lines(lines->profile->recording.symbolizer, frame__site(frame),
			      &key.line.source, 1) < 0)
		return NULL;

	key.line.frame = frame;
	entry = entry_for(lines, &key);
	return entry && !hash_index__add_u64(&lines->by_frame, (uintptr_t)frame, entry) ? entry :
											  NULL;
}

struct line_entry *prog_lines__charge(struct prog_lines *lines, struct prog_row *row,
				      const struct charged_frame *at, struct cost cost)
{
	struct line_entry *entry = entry_of_frame(lines, row, at->frame);

	if (!entry)
		return NULL;
	cost__add(&entry->line.total, cost);
	if (!at->callee)
		cost__add(&entry->line.self, cost);
	return entry;
}

int prog_lines__compare(const void *left, const void *right)
{
	const struct prog_line *a = &(*(struct line_entry *const *)left)->line;
	const struct prog_line *b = &(*(struct line_entry *const *)right)->line;
	int order = compare(b->total.period, a->total.period);

	order = order ?: strcmp(a->source.file ?: "", b->source.file ?: "");
	order = order ?: compare(a->source.line, b->source.line);
	return order ?: strcmp(a->source.function ?: "", b->source.function ?: "");
}
