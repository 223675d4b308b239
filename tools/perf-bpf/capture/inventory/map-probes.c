// SPDX-License-Identifier: GPL-2.0-only
#include "capture/inventory/map-probes.h"

#include <bpf/btf.h>
#include <sys/mman.h>

#include "capture/bpf/embed.h"
#include "capture/inventory/map-probes-abi.h"

EMBED_BPF(map_probes, "capture/inventory/map-probes.bpf.o")

#define TYPE(name) BIT(BPF_MAP_TYPE_##name)
#define ALL_TYPES U64_MAX

static const struct probe {
	const char *name; /* of our program */
	u64 map_types;
	u32 tells; /* MAP_HAS_* */
} all_probes[] = {
	{ "perf_bpf_hash", TYPE(HASH), MAP_HAS_FAILURES },
	{ "perf_bpf_percpu", TYPE(PERCPU_HASH), MAP_HAS_FAILURES },
	{ "perf_bpf_trie", TYPE(LPM_TRIE), MAP_HAS_FAILURES },
	{ "perf_bpf_push", TYPE(QUEUE) | TYPE(STACK), MAP_HAS_FAILURES },
	{ "perf_bpf_ring", TYPE(RINGBUF), MAP_HAS_FAILURES },
	{ "perf_bpf_evict", TYPE(LRU_HASH) | TYPE(LRU_PERCPU_HASH), MAP_HAS_EVICTIONS },
	{ "perf_bpf_waited", ALL_TYPES },
	{ "perf_bpf_wait", ALL_TYPES, MAP_HAS_LOCK_TIME },
};

struct map_probes {
	ARRAY(u32) ids; /* in order; a map's counts have the same index */
	ARRAY(struct probed_range) ranges;
	u64 map_types; /* a bit for each that there is */

	struct bpf_object *object;
	struct bpf_link *links[ARRAY_SIZE(all_probes)]; /* NULL for those that were refused */
	const struct probe_counts *counts;
};

static int compare_ranges(const void *a, const void *b)
{
	return compare(((const struct probed_range *)a)->start,
		       ((const struct probed_range *)b)->start);
}

static int compare_ids(const void *a, const void *b)
{
	return compare(*(const u32 *)a, *(const u32 *)b);
}

static u64 type_bit(u32 type)
{
	return BIT(min(type, 63));
}

static int list_ranges(struct map_probes *probes, const struct buf *fills)
{
	struct listed_fill fill;
	int err = 0;

	for (size_t at = 0; !err && listed_fill__next(fills, &at, &fill);) {
		if (probes->ranges.nr + NR_LOCK_RANGES > BIT(MAX_PROBED_RANGES_LOG2))
			break;
		if (!fill.ranges[0].size)
			continue;

		for (int i = 0; !err && i < NR_LOCK_RANGES && fill.ranges[i].size; i++) {
			u64 start = fill.ranges[i].start, end = start + fill.ranges[i].size;

			err = array__push(&probes->ranges,
					  (struct probed_range){ start, end, probes->ids.nr });
		}
		probes->map_types |= type_bit(fill.map.type);
		err = err ?: array__push(&probes->ids, fill.map.id);
	}
	array__sort(&probes->ranges, compare_ranges);
	return err;
}

static struct bpf_map *map_named(const struct map_probes *probes, const char *name)
{
	return bpf_object__find_map_by_name(probes->object, name);
}

static struct bpf_program *program_of(const struct map_probes *probes, size_t index)
{
	return bpf_object__find_program_by_name(probes->object, all_probes[index].name);
}

/* One fexit program whose function the kernel lacks would keep all the others from loading. */
static bool can_load(const struct bpf_program *prog, const struct btf *kernel)
{
	const char *function = base_name(bpf_program__section_name(prog));

	return bpf_program__type(prog) != BPF_PROG_TYPE_TRACING ||
	       (kernel && btf__find_by_name_kind(kernel, function, BTF_KIND_FUNC) > 0);
}

/* Without the @kernel's BTF, it leaves out the fexit programs. */
static bool load(struct map_probes *probes, const struct btf *kernel)
{
	struct probes_config config = { probes->ranges.nr, probes->ids.nr };

	bpf_object__close(probes->object);
	probes->object = map_probes__open();
	if (!probes->object)
		return false;

	for (size_t i = 0; i < ARRAY_SIZE(all_probes); i++)
		bpf_program__set_autoload(program_of(probes, i),
					  (all_probes[i].map_types & probes->map_types) &&
						  can_load(program_of(probes, i), kernel));
	return !bpf_map__set_initial_value(map_named(probes, ".rodata"), &config, sizeof(config)) &&
	       !bpf_map__set_max_entries(map_named(probes, "ranges"), config.nr_ranges) &&
	       !bpf_map__set_max_entries(map_named(probes, "counts"),
					 config.nr_maps * NR_COUNT_COPIES) &&
	       !bpf_object__load(probes->object);
}

static size_t size_of(const struct map_probes *probes, const char *name)
{
	const struct bpf_map *map = map_named(probes, name);

	return (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map);
}

static void *map_memory(const struct map_probes *probes, const char *name)
{
	void *memory = mmap(NULL, size_of(probes, name), PROT_READ | PROT_WRITE, MAP_SHARED,
			    bpf_map__fd(map_named(probes, name)), 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static bool start(struct map_probes *probes)
{
	struct btf *kernel = btf__load_vmlinux_btf();
	bool is_loaded = load(probes, kernel) || load(probes, NULL);
	void *ranges = is_loaded ? map_memory(probes, "ranges") : NULL;

	btf__free(kernel);
	if (!ranges)
		return false;
	memcpy(ranges, probes->ranges.items, size_of(probes, "ranges"));
	munmap(ranges, size_of(probes, "ranges"));

	probes->counts = map_memory(probes, "counts");
	for (size_t i = 0; probes->counts && i < ARRAY_SIZE(all_probes); i++) {
		if (bpf_program__autoload(program_of(probes, i)))
			probes->links[i] = bpf_program__attach(program_of(probes, i));
	}
	return probes->counts;
}

struct map_probes *map_probes__new(const struct buf *fills)
{
	struct map_probes *probes = calloc(1, sizeof(*probes));

	if (probes && !list_ranges(probes, fills) && probes->ids.nr && start(probes))
		return probes;
	map_probes__delete(probes);
	return NULL;
}

void map_probes__delete(struct map_probes *probes)
{
	if (!probes)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(all_probes); i++)
		bpf_link__destroy(probes->links[i]);
	if (probes->counts)
		munmap((void *)probes->counts, size_of(probes, "counts"));
	bpf_object__close(probes->object);
	array__deinit(&probes->ids);
	array__deinit(&probes->ranges);
	free(probes);
}

u32 map_probes__read(const struct map_probes *probes, const struct listed_map *map,
		     struct map_counts *counts)
{
	const u32 *id = NULL;
	u32 known = 0;

	*counts = (struct map_counts){};
	if (probes)
		id = bsearch(&map->id, probes->ids.items, probes->ids.nr, sizeof(*id), compare_ids);
	if (!id)
		return 0;

	for (size_t copy = 0; copy < NR_COUNT_COPIES; copy++) {
		const struct probe_counts *part =
			&probes->counts[copy * probes->ids.nr + (id - probes->ids.items)];

		counts->failures += part->failures;
		counts->evictions += part->evictions;
		counts->lock_nsec += part->lock_nsec;
	}
	for (size_t i = 0; i < ARRAY_SIZE(all_probes); i++) {
		if (probes->links[i] && (all_probes[i].map_types & type_bit(map->type)))
			known |= all_probes[i].tells;
	}
	return known;
}
