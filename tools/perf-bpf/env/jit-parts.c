// SPDX-License-Identifier: GPL-2.0-only
#include "env/jit-parts.h"

void jit_parts__deinit(struct jit_parts *parts)
{
	array__deinit(&parts->all);
	arena__deinit(&parts->arena);
}

static bool take_clocks(struct cursor *in, struct jit_clocks *clocks)
{
	return cursor__u64(in, &clocks->time) && cursor__u64(in, &clocks->monotonic) &&
	       cursor__u64(in, &clocks->counter) && cursor__u64(in, &clocks->counter_hz);
}

int jit_parts__read(struct jit_parts *parts, struct cursor *in)
{
	struct jit_part part;

	if (!cursor__u32(in, &part.id) || !cursor__u32(in, &part.kind) ||
	    !cursor__u32(in, &part.pid) || !cursor__u32(in, &part.flags) ||
	    !cursor__u32(in, &part.parent) || !cursor__u32(in, &part.frame_size) ||
	    !take_clocks(in, &part.clocks) || !cursor__u64(in, &part.earliest) ||
	    !cursor__u64(in, &part.latest) || !cursor__u64(in, &part.started) ||
	    !cursor__u64(in, &part.inode) || !cursor__u64(in, &part.offset) ||
	    !cursor__bytes(in, part.frame_size, &part.frame))
		return cursor__fail(in, "part of a JIT's file runs past its section");

	/* A finished file has each part twice: in the header, and in a note. */
	if (parts->all.nr && part.id <= parts->all.items[parts->all.nr - 1].id)
		return 0;

	part.frame = part.frame_size ? arena__copy(&parts->arena, part.frame, part.frame_size) : "";
	return part.frame ? array__push(&parts->all, part) : -ENOMEM;
}

void jit_part__write(const struct jit_part *part, struct buf *out)
{
	buf__u32(out, part->id);
	buf__u32(out, part->kind);
	buf__u32(out, part->pid);
	buf__u32(out, part->flags);
	buf__u32(out, part->parent);
	buf__u32(out, part->frame_size);
	buf__u64(out, part->clocks.time);
	buf__u64(out, part->clocks.monotonic);
	buf__u64(out, part->clocks.counter);
	buf__u64(out, part->clocks.counter_hz);
	buf__u64(out, part->earliest);
	buf__u64(out, part->latest);
	buf__u64(out, part->started);
	buf__u64(out, part->inode);
	buf__u64(out, part->offset);
	buf__add(out, part->frame, part->frame_size);
}
