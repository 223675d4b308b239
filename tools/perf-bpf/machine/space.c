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

/* Casting away const is safe, since the space owns it. */
static struct mapping *newest_in(const struct segment *segment)
{
	return segment && segment->mappings ? (struct mapping *)segment->mappings->value : NULL;
}

static int cover(struct address_space *space, struct arena *arena, u64 addr, u64 end,
		 const struct mapping *mapping, u64 time)
{
	if (addr < end && (split_at(space, arena, addr) || split_at(space, arena, end)))
		return -ENOMEM;

	while (addr < end) {
		struct segment *segment = segment_from(space, addr);

		if (!segment || segment->start > addr)
			segment = add_segment(space, arena, addr,
					      segment ? min(segment->start, end) : end, NULL);
		else if (newest_in(segment))
			newest_in(segment)->is_overlaid = true;
		if (!segment || history__push(&segment->mappings, arena, mapping, time))
			return -ENOMEM;
		addr = segment->end;
	}
	return 0;
}

/*
 * The mapping at @addr, if nothing covers part of it and @wider has the same file at the same
 * place.
 */
static struct mapping *same_at(const struct address_space *space, u64 addr,
			       const struct mapping *wider)
{
	struct mapping *old = newest_in(segment_from(space, addr));

	if (!old || old->is_overlaid || old->dso != wider->dso || addr < old->start)
		return NULL;
	return mapping__locate(old, addr).addr == mapping__locate(wider, addr).addr ? old : NULL;
}

/*
 * The kernel announces all of a heap or a JIT's arena each time that it grows. Covering it anew
 * would cost a history entry for each earlier step, so the mapping grows in place.
 */
int address_space__map(struct address_space *space, struct arena *arena,
		       const struct mapping *mapping, u64 time)
{
	struct mapping *old, was;

	if (mapping->start >= mapping->end)
		return 0;

	space->version++;
	old = same_at(space, mapping->start, mapping) ?: same_at(space, mapping->end - 1, mapping);
	if (!old) {
		old = arena__copy(arena, mapping, sizeof(*mapping));
		return old ? cover(space, arena, old->start, old->end, old, time) : -ENOMEM;
	}

	was = *old;
	old->start = min(was.start, mapping->start);
	old->end = max(was.end, mapping->end);
	old->pgoff -= was.start - old->start;
	if (cover(space, arena, old->start, was.start, old, time))
		return -ENOMEM;
	return cover(space, arena, was.end, old->end, old, time);
}

u64 address_space__next_edge(const struct address_space *space, u64 addr)
{
	const struct segment *segment = segment_from(space, addr);

	if (!segment)
		return U64_MAX;
	return segment->start > addr ? segment->start : segment->end;
}

static const struct mapping *find_own(const struct address_space *space, u64 addr, u64 time,
				      struct span *valid, struct span *extent)
{
	for (const struct segment *segment = RB_ROOT(&space->segments); segment;) {
		if (addr < segment->start) {
			extent->until = min(extent->until, segment->start);
			segment = RB_LEFT(segment, node);
		} else if (addr >= segment->end) {
			extent->from = max(extent->from, segment->end);
			segment = RB_RIGHT(segment, node);
		} else {
			span__narrow(extent, (struct span){ segment->start, segment->end });
			return history__at(segment->mappings, time, valid);
		}
	}
	return NULL;
}

const struct mapping *address_space__find_around(const struct address_space *space, u64 addr,
						 u64 time, struct span *valid, struct span *extent)
{
	const struct mapping *mapping = find_own(space, addr, time, valid, extent);
	struct span past = ALL_TIME;

	for (; !mapping && space->parent; space = space->parent)
		mapping = find_own(space->parent, addr, space->fork_time, &past, extent);
	return mapping;
}

const struct mapping *address_space__find(const struct address_space *space, u64 addr, u64 time,
					  struct span *valid)
{
	return address_space__find_around(space, addr, time, valid, &(struct span){});
}
