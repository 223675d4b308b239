// SPDX-License-Identifier: GPL-2.0-only
#include "env/fact-kinds.h"

static size_t begin_entry(enum fact_kind kind, struct buf *out)
{
	buf__u32(out, kind);
	buf__u32(out, 0);
	return out->len;
}

static void end_entry(size_t begin, struct buf *out)
{
	u32 size = out->len - begin;

	if (!out->err)
		memcpy(out->data + begin - sizeof(size), &size, sizeof(size));
}

static void write_string(const char *text, struct buf *out)
{
	buf__puts(out, text ?: "");
	buf__putc(out, '\0');
}

void fact__write_attach(u32 prog_id, const struct attach_point *point, struct buf *out)
{
	size_t begin = begin_entry(FACT_ATTACH, out);

	buf__u32(out, prog_id);
	buf__u32(out, point->map_id);
	buf__u32(out, point->prog_id);
	write_string(point->hook, out);
	write_string(point->target, out);
	write_string(point->scope, out);
	buf__u64(out, point->offset);
	buf__u32(out, point->insn);
	end_entry(begin, out);
}

static void write_owner(enum fact_kind kind, u32 id, const struct owner *owner, struct buf *out)
{
	size_t begin = begin_entry(kind, out);

	buf__u32(out, id);
	buf__u32(out, owner->pid);
	buf__u32(out, owner->uid);
	buf__u32(out, owner->holds | (owner->is_loader ? OWNER_IS_LOADER : 0));
	write_string(owner->comm, out);
	write_string(owner->cgroup, out);
	end_entry(begin, out);
}

void fact__write_owner(u32 prog_id, const struct owner *owner, struct buf *out)
{
	write_owner(FACT_OWNER, prog_id, owner, out);
}

void fact__write_map_holder(u32 map_id, const struct owner *holder, struct buf *out)
{
	write_owner(FACT_MAP_HOLDER, map_id, holder, out);
}

static void write_pin(enum fact_kind kind, u32 id, const char *path, struct buf *out)
{
	size_t begin = begin_entry(kind, out);

	buf__u32(out, id);
	write_string(path, out);
	end_entry(begin, out);
}

void fact__write_pin(u32 prog_id, const char *path, struct buf *out)
{
	write_pin(FACT_PIN, prog_id, path, out);
}

void fact__write_map_pin(u32 map_id, const char *path, struct buf *out)
{
	write_pin(FACT_MAP_PIN, map_id, path, out);
}

void fact__write_runs(u32 prog_id, const struct run_interval *interval, struct buf *out)
{
	size_t begin = begin_entry(FACT_RUNS, out);

	buf__u32(out, prog_id);
	buf__u64(out, interval->from);
	buf__u64(out, interval->until);
	buf__u64(out, interval->count.runs);
	buf__u64(out, interval->count.nsec);
	buf__u64(out, interval->count.misses);
	end_entry(begin, out);
}

void fact__write_map(const struct map_facts *map, struct buf *out)
{
	size_t begin = begin_entry(FACT_MAP, out);

	buf__u32(out, map->id);
	buf__u32(out, map->type);
	buf__u32(out, map->key_size);
	buf__u32(out, map->value_size);
	buf__u32(out, map->max_entries);
	buf__u32(out, map->flags);
	buf__u64(out, map->memory);
	buf__u64(out, map->addr);
	write_string(map->name, out);
	end_entry(begin, out);
}

void fact__write_map_use(u32 map_id, const struct map_use *use, struct buf *out)
{
	size_t begin = begin_entry(FACT_MAP_USE, out);

	buf__u32(out, map_id);
	buf__u32(out, use->flags);
	buf__u32(out, use->nr_changes);
	buf__u32(out, use->nr_peaks);
	buf__u64(out, use->from);
	buf__u64(out, use->until);
	buf__u64(out, use->used_before);
	buf__u64(out, use->used);
	buf__u64(out, use->peak);
	buf__u64(out, use->peak_at);
	buf__u64(out, use->error);
	buf__u64(out, use->unread_since);
	buf__u64(out, use->unread_nsec);
	buf__u64(out, use->counts.failures);
	buf__u64(out, use->counts.evictions);
	buf__u64(out, use->counts.lock_nsec);
	end_entry(begin, out);
}

void fact__write_maps_read(u64 time, struct buf *out)
{
	size_t begin = begin_entry(FACT_MAPS_READ, out);

	buf__u64(out, time);
	end_entry(begin, out);
}

void fact__write_inner_map(u32 map_id, u32 outer_id, struct buf *out)
{
	size_t begin = begin_entry(FACT_INNER_MAP, out);

	buf__u32(out, map_id);
	buf__u32(out, outer_id);
	end_entry(begin, out);
}

void fact__write_clocks(u64 sampled_nsec, u64 counted_nsec, struct buf *out)
{
	size_t begin = begin_entry(FACT_CLOCKS, out);

	buf__u64(out, sampled_nsec);
	buf__u64(out, counted_nsec);
	end_entry(begin, out);
}

void fact__write_jit_user(u32 pid, u32 uid, struct buf *out)
{
	size_t begin = begin_entry(FACT_JIT_USER, out);

	buf__u32(out, pid);
	buf__u32(out, uid);
	end_entry(begin, out);
}

void fact__write_overhead(const struct overhead *overhead, struct buf *out)
{
	size_t begin = begin_entry(FACT_OVERHEAD, out);

	buf__u64(out, overhead->recorder_nsec);
	buf__u64(out, overhead->stats_nsec);
	buf__u64(out, overhead->nsec_per_sample);
	end_entry(begin, out);
}

void fact__write_clock_cost(u64 psec, struct buf *out)
{
	size_t begin = begin_entry(FACT_CLOCK_COST, out);

	buf__u64(out, psec);
	end_entry(begin, out);
}

void fact__write_container(const struct container_facts *container, struct buf *out)
{
	size_t begin = begin_entry(FACT_CONTAINER, out);

	write_string(container->id, out);
	write_string(container->name, out);
	write_string(container->namespace, out);
	end_entry(begin, out);
}

void fact__write_start(u64 nsec_since_1970, enum recording_scope scope, struct buf *out)
{
	size_t begin = begin_entry(FACT_START, out);

	buf__u64(out, nsec_since_1970);
	buf__u32(out, scope);
	end_entry(begin, out);
}
