// SPDX-License-Identifier: GPL-2.0-only
#include "machine/space.h"

/* Segments never overlap. All addresses in one have had the same mappings. */
struct segment {
	RB_ENTRY(segment) node;
	u64 start, end;
	const struct history *mappings;
};

static int compare_segments(const struct segment *a, const struct segment *b)
{
	return compare(a->end, b->end);
}

RB_GENERATE_INTERNAL(segment_tree, segment, node, compare_segments, __unused_arg static)

/* The segment that holds @addr, or else the next one up. */
static struct segment *segment_from(const struct address_space *space, u64 addr)
{
	struct segment *found = NULL, *segment = RB_ROOT(&space->segments);

	while (segment) {
		if (segment->end > addr)
			found = segment;
		segment = segment->end > addr ? RB_LEFT(segment, node) : RB_RIGHT(segment, node);
	}
	return found;
}

static struct segment *add_segment(struct address_space *space, struct arena *arena, u64 start,
				   u64 end, const struct history *mappings)
{
	struct segment *segment = arena__alloc(arena, sizeof(*segment));

	if (!segment)
		return NULL;
	*segment = (struct segment){ .start = start, .end = end, .mappings = mappings };
	RB_INSERT(segment_tree, &space->segments, segment);
	return segment;
}

static int split_at(struct address_space *space, struct arena *arena, u64 addr)
{
	struct segment *segment = segment_from(space, addr);

	if (!segment || segment->start >= addr)
		return 0;
	if (!add_segment(space, arena, segment->start, addr, segment->mappings))
		return -ENOMEM;
	segment->start = addr;
	return 0;
}

int address_space__map(struct address_space *space, struct arena *arena,
		       const struct mapping *mapping, u64 time)
{
	const struct mapping *copy = arena__copy(arena, mapping, sizeof(*mapping));

	if (!copy || split_at(space, arena, copy->start) || split_at(space, arena, copy->end))
		return -ENOMEM;

	space->version++;
	for (u64 addr = copy->start; addr < copy->end;) {
		struct segment *segment = segment_from(space, addr);

		if (!segment || segment->start > addr)
			segment = add_segment(space, arena, addr,
					      segment ? min(segment->start, copy->end) : copy->end,
					      NULL);
		if (!segment || history__push(&segment->mappings, arena, copy, time))
			return -ENOMEM;
		addr = segment->end;
	}
	return 0;
}

u64 address_space__next_edge(const struct address_space *space, u64 addr)
{
	const struct segment *segment = segment_from(space, addr);

	if (!segment)
		return U64_MAX;
	return segment->start > addr ? segment->start : segment->end;
}

static const struct mapping *find_own(const struct address_space *space, u64 addr, u64 time,
				      struct span *valid)
{
	const struct segment *segment = segment_from(space, addr);

	return segment && segment->start <= addr ? history__at(segment->mappings, time, valid) :
						   NULL;
}

const struct mapping *address_space__find(const struct address_space *space, u64 addr, u64 time,
					  struct span *valid)
{
	const struct mapping *mapping = find_own(space, addr, time, valid);
	struct span past = ALL_TIME;

	for (; !mapping && space->parent; space = space->parent)
		mapping = find_own(space->parent, addr, space->fork_time, &past);
	return mapping;
}
