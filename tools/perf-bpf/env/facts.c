// SPDX-License-Identifier: GPL-2.0-only
#include "env/fact-kinds.h"

/* Every child of a loader holds its programs, and the first few tell all that there is to know. */
#define MAX_OWNERS 1024

void facts__deinit(struct facts *facts)
{
	array__for_each(entry, &facts->progs) {
		array__deinit(&(*entry)->attached);
		array__deinit(&(*entry)->owners);
		array__deinit(&(*entry)->pins);
		array__deinit(&(*entry)->intervals);
	}
	array__deinit(&facts->progs);
	array__deinit(&facts->maps);
	hash_index__deinit(&facts->progs_by_id);
	hash_index__deinit(&facts->maps_by_id);
	hash_index__deinit(&facts->maps_by_addr);
	hash_index__deinit(&facts->jit_users);
	hash_index__deinit(&facts->containers);
	hash_index__deinit(&facts->seen);
	strpool__deinit(&facts->strings);
	*facts = (struct facts){};
}

static bool intern(struct facts *facts, const char **text)
{
	*text = strpool__intern(&facts->strings, *text);
	return *text;
}

static struct prog_facts *prog_facts(struct facts *facts, u32 id)
{
	struct prog_facts *prog = hash_index__find_u64(&facts->progs_by_id, id);

	if (prog)
		return prog;

	prog = arena__alloc(&facts->strings.arena, sizeof(*prog));
	if (!prog || array__push(&facts->progs, prog))
		return NULL;
	prog->id = id;
	return hash_index__add_u64(&facts->progs_by_id, id, prog) ? NULL : prog;
}

static int read_attach(struct facts *facts, struct prog_facts *prog, struct cursor *in)
{
	struct attach_point point = {};

	if (!cursor__u32(in, &point.map_id) || !cursor__u32(in, &point.prog_id) ||
	    !cursor__string(in, &point.hook) || !cursor__string(in, &point.target) ||
	    !cursor__string(in, &point.scope))
		return -EBADMSG;

	/* Older entries end here. */
	if (!cursor__u64(in, &point.offset) || !cursor__u32(in, &point.insn))
		point.offset = 0;
	if (!intern(facts, &point.hook) || !intern(facts, &point.target) ||
	    !intern(facts, &point.scope))
		return -ENOMEM;
	return array__push(&prog->attached, point);
}

static int parse_owner(struct facts *facts, struct cursor *in, struct owner *owner)
{
	u32 flags;

	if (!cursor__u32(in, &owner->pid) || !cursor__u32(in, &owner->uid) ||
	    !cursor__u32(in, &flags) || !cursor__string(in, &owner->comm) ||
	    !cursor__string(in, &owner->cgroup))
		return -EBADMSG;
	owner->is_loader = flags & OWNER_IS_LOADER;
	owner->holds = flags & (HOLDS_PROG | HOLDS_LINK | HOLDS_BTF);
	return intern(facts, &owner->comm) && intern(facts, &owner->cgroup) ? 0 : -ENOMEM;
}

static int read_owner(struct facts *facts, struct prog_facts *prog, struct cursor *in)
{
	struct owner owner;
	int err = parse_owner(facts, in, &owner);

	if (err)
		return err;

	/* A holder is stated again when it opens or closes something. */
	array__for_each(known, &prog->owners) {
		if (known->pid == owner.pid && known->comm == owner.comm &&
		    known->is_loader == owner.is_loader) {
			known->holds |= owner.holds;
			return 0;
		}
	}
	return prog->owners.nr < MAX_OWNERS ? array__push(&prog->owners, owner) : 0;
}

static int read_pin(struct facts *facts, struct prog_facts *prog, struct cursor *in)
{
	const char *path;

	if (!cursor__string(in, &path))
		return -EBADMSG;
	return intern(facts, &path) ? array__push(&prog->pins, path) : -ENOMEM;
}

static int read_runs(struct prog_facts *prog, struct cursor *in)
{
	struct run_interval interval;
	struct run_count *count = &interval.count;

	if (!cursor__u64(in, &interval.from) || !cursor__u64(in, &interval.until) ||
	    !cursor__u64(in, &count->runs) || !cursor__u64(in, &count->nsec) ||
	    !cursor__u64(in, &count->misses))
		return -EBADMSG;

	prog->total.runs += count->runs;
	prog->total.nsec += count->nsec;
	prog->total.misses += count->misses;
	return array__push(&prog->intervals, interval);
}

static int read_prog_fact(struct facts *facts, enum fact_kind kind, struct cursor *in)
{
	u64 hash = hash_bytes(kind, in->data, in->size);
	struct prog_facts *prog;
	u32 id;

	if (!cursor__u32(in, &id))
		return -EBADMSG;
	prog = prog_facts(facts, id);
	if (!prog)
		return -ENOMEM;
	if (kind == FACT_RUNS)
		return read_runs(prog, in);

	if (hash_index__find_u64(&facts->seen, hash))
		return 0;
	if (hash_index__add_u64(&facts->seen, hash, prog))
		return -ENOMEM;

	if (kind == FACT_ATTACH)
		return read_attach(facts, prog, in);
	return kind == FACT_OWNER ? read_owner(facts, prog, in) : read_pin(facts, prog, in);
}

static int index_map_addr(struct facts *facts, struct map_facts *map)
{
	const struct map_facts *before = facts__map_at(facts, map->addr);

	if (before)
		hash_index__remove(&facts->maps_by_addr, hash_u64(map->addr), before);
	return map->addr ? hash_index__add_u64(&facts->maps_by_addr, map->addr, map) : 0;
}

/* A later entry for a map replaces the earlier, but an address once known is kept. */
static int read_map(struct facts *facts, struct cursor *in)
{
	struct map_facts read, *map;

	if (!cursor__u32(in, &read.id) || !cursor__u32(in, &read.type) ||
	    !cursor__u32(in, &read.key_size) || !cursor__u32(in, &read.value_size) ||
	    !cursor__u32(in, &read.max_entries) || !cursor__u32(in, &read.flags) ||
	    !cursor__u64(in, &read.memory) || !cursor__u64(in, &read.addr) ||
	    !cursor__string(in, &read.name))
		return -EBADMSG;
	if (!intern(facts, &read.name))
		return -ENOMEM;

	map = hash_index__find_u64(&facts->maps_by_id, read.id);
	if (!map) {
		map = arena__alloc(&facts->strings.arena, sizeof(*map));
		if (!map || array__push(&facts->maps, map) ||
		    hash_index__add_u64(&facts->maps_by_id, read.id, map))
			return -ENOMEM;
	}
	read.addr = map->addr ?: read.addr;
	memcpy(map, &read, offsetof(struct map_facts, use));
	return index_map_addr(facts, map);
}

static int read_map_use(struct map_facts *map, struct cursor *in)
{
	struct map_use use;

	if (!cursor__u32(in, &use.flags) || !cursor__u32(in, &use.nr_changes) ||
	    !cursor__u32(in, &use.nr_peaks) || !cursor__u64(in, &use.from) ||
	    !cursor__u64(in, &use.until) || !cursor__u64(in, &use.used_before) ||
	    !cursor__u64(in, &use.used) || !cursor__u64(in, &use.peak) ||
	    !cursor__u64(in, &use.peak_at) || !cursor__u64(in, &use.error) ||
	    !cursor__u64(in, &use.unread_since) || !cursor__u64(in, &use.unread_nsec) ||
	    !cursor__u64(in, &use.counts.failures) || !cursor__u64(in, &use.counts.evictions) ||
	    !cursor__u64(in, &use.counts.lock_nsec))
		return -EBADMSG;
	map_use__merge(&map->use, &use);
	return 0;
}

static int read_map_holder(struct facts *facts, struct map_facts *map, struct cursor *in)
{
	struct owner holder;
	int err = parse_owner(facts, in, &holder);

	if (err || map->holder)
		return err;
	map->holder = arena__copy(&facts->strings.arena, &holder, sizeof(holder));
	return map->holder ? 0 : -ENOMEM;
}

/* Facts about a map that has not been described are dropped. */
static int read_map_fact(struct facts *facts, enum fact_kind kind, struct cursor *in)
{
	struct map_facts *map;
	const char *pin;
	u32 id;

	if (!cursor__u32(in, &id))
		return -EBADMSG;
	map = hash_index__find_u64(&facts->maps_by_id, id);
	if (!map)
		return 0;

	if (kind == FACT_MAP_USE)
		return read_map_use(map, in);
	if (kind == FACT_MAP_HOLDER)
		return read_map_holder(facts, map, in);
	if (kind == FACT_INNER_MAP)
		return cursor__u32(in, &map->outer_id) ? 0 : -EBADMSG;

	if (!cursor__string(in, &pin))
		return -EBADMSG;
	map->pin = strpool__intern(&facts->strings, pin);
	return map->pin ? 0 : -ENOMEM;
}

static int read_clocks(struct facts *facts, struct cursor *in)
{
	u64 sampled, counted;

	if (!cursor__u64(in, &sampled) || !cursor__u64(in, &counted))
		return -EBADMSG;
	facts->sampled_nsec += sampled;
	facts->counted_nsec += counted;
	return 0;
}

static int read_jit_user(struct facts *facts, struct cursor *in)
{
	u32 pid, uid, *known;

	if (!cursor__u32(in, &pid) || !cursor__u32(in, &uid))
		return -EBADMSG;

	known = hash_index__find_u64(&facts->jit_users, pid);
	if (known) {
		*known = *known == uid ? uid : U32_MAX;
		return 0;
	}
	known = arena__copy(&facts->strings.arena, &uid, sizeof(uid));
	return known ? hash_index__add_u64(&facts->jit_users, pid, known) : -ENOMEM;
}

static int read_start(struct facts *facts, struct cursor *in)
{
	u32 scope;

	if (!cursor__u64(in, &facts->started_at) || !cursor__u32(in, &scope))
		return -EBADMSG;
	facts->scope = min(scope, (u32)SCOPE_PART);
	return 0;
}

static int read_clock_cost(struct facts *facts, struct cursor *in)
{
	u64 psec;

	if (!cursor__u64(in, &psec))
		return -EBADMSG;
	facts->clock_psec_sum += psec;
	facts->nr_clock_costs++;
	return 0;
}

static int read_overhead(struct facts *facts, struct cursor *in)
{
	struct overhead more;

	if (!cursor__u64(in, &more.recorder_nsec) || !cursor__u64(in, &more.stats_nsec) ||
	    !cursor__u64(in, &more.nsec_per_sample))
		return -EBADMSG;
	overhead__add(&facts->overhead, &more);
	return 0;
}

static int read_container(struct facts *facts, struct cursor *in)
{
	struct container_facts read, *copy;

	if (!cursor__string(in, &read.id) || !cursor__string(in, &read.name) ||
	    !cursor__string(in, &read.namespace))
		return -EBADMSG;
	if (facts__container(facts, read.id))
		return 0;
	if (!intern(facts, &read.id) || !intern(facts, &read.name) ||
	    !intern(facts, &read.namespace))
		return -ENOMEM;
	copy = arena__copy(&facts->strings.arena, &read, sizeof(read));
	return copy ? hash_index__add_u64(&facts->containers, hash_string(read.id), copy) : -ENOMEM;
}

static int read_entry(struct facts *facts, u32 kind, struct cursor *in)
{
	switch (kind) {
	case FACT_ATTACH:
	case FACT_OWNER:
	case FACT_PIN:
	case FACT_RUNS:
		return read_prog_fact(facts, kind, in);
	case FACT_MAP:
		return read_map(facts, in);
	case FACT_MAP_USE:
	case FACT_MAP_HOLDER:
	case FACT_MAP_PIN:
	case FACT_INNER_MAP:
		return read_map_fact(facts, kind, in);
	case FACT_MAPS_READ:
		return cursor__u64(in, &facts->maps_read_at) ? 0 : -EBADMSG;
	case FACT_CLOCKS:
		return read_clocks(facts, in);
	case FACT_JIT_USER:
		return read_jit_user(facts, in);
	case FACT_START:
		return read_start(facts, in);
	case FACT_CLOCK_COST:
		return read_clock_cost(facts, in);
	case FACT_OVERHEAD:
		return read_overhead(facts, in);
	case FACT_CONTAINER:
		return read_container(facts, in);
	default:
		return 0;
	}
}

int facts__read(struct facts *facts, struct cursor *in)
{
	while (cursor__left(in)) {
		struct cursor entry;
		const void *bytes;
		u32 kind, size;
		int err;

		if (!cursor__u32(in, &kind) || !cursor__u32(in, &size) ||
		    !cursor__bytes(in, size, &bytes))
			return cursor__fail(in, "BPF fact runs past its note");

		entry = cursor__over(bytes, size, in->swap);
		err = read_entry(facts, kind, &entry);
		if (err == -EBADMSG)
			return cursor__fail(in, "BPF fact is too short for its kind");
		if (err)
			return err;
	}
	return 0;
}

const struct owner *prog_facts__owner(const struct prog_facts *prog)
{
	const struct owner *best = NULL;

	for (size_t i = 0; prog && i < prog->owners.nr; i++) {
		const struct owner *owner = &prog->owners.items[i];

		if (!best || (!best->is_loader && (owner->is_loader || owner->holds > best->holds)))
			best = owner;
	}
	return best;
}

double facts__counted_part(const struct facts *facts)
{
	/* Statistics that are on throughout still start and stop a moment apart from the samples. */
	if (facts->counted_nsec >= facts->sampled_nsec / 2)
		return facts->counted_nsec > 0;
	return (double)facts->counted_nsec / (double)facts->sampled_nsec;
}

double facts__clock_nsec(const struct facts *facts)
{
	return (double)facts->clock_psec_sum / (double)max(facts->nr_clock_costs, 1) / 1000;
}

double facts__run_nsec(const struct facts *facts, const struct run_count *count, double part)
{
	double runs = (double)count->runs, clock = facts__clock_nsec(facts);

	/* The clock's cost is an estimate and may be too high, but no run takes less than a nanosecond. */
	return max((double)count->nsec * part - runs * clock, min(runs, (double)count->nsec));
}
