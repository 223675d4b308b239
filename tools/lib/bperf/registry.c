// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The entries of the attr map: who leads each event. All of this happens under its lock. */
#include "internal.h"

/* Returns -ENOENT if @key has no entry, or a dead one. */
static int hold_by_key(struct bperf_leader *leader, const struct bperf_attr_map *map,
		       const union bperf_key *key)
{
	struct perf_event_attr_map_entry entry;

	if (bpf_map_lookup_elem(map->fd, key, &entry))
		return -errno;
	return bperf_leader__hold(leader, &entry);
}

/* Nobody can be relied on to delete their entry: they may be killed. Returns how many are left. */
static __u32 reclaim(const struct bperf_attr_map *map)
{
	union bperf_key key, next;
	bool has_next = !bpf_map_get_next_key(map->fd, NULL, &next);
	__u32 nr_live = 0;

	while (has_next) {
		struct bperf_leader leader = NO_LEADER;

		memcpy(&key, &next, map->key_size);
		has_next = !bpf_map_get_next_key(map->fd, &key, &next);
		if (hold_by_key(&leader, map, &key) != -ENOENT ||
		    bpf_map_delete_elem(map->fd, &key))
			nr_live++;
		bperf_leader__release(&leader);
	}
	return nr_live;
}

static int publish(const struct bperf_leader *leader, const struct bperf_attr_map *map,
		   const union bperf_key *keys, int nr_keys, struct bperf_error *error)
{
	struct perf_event_attr_map_entry entry;
	int err = bperf_leader__entry(leader, &entry);

	for (int i = 0; !err && i < nr_keys; i++)
		err = bpf_map_update_elem(map->fd, &keys[i], &entry, BPF_ANY) ? -errno : 0;
	return err ? bperf_refused(error, BPERF_STEP_ENTRY, err, "add to the attr map") : 0;
}

int bperf_leader__join(struct bperf_leader *leader, const union bperf_key *event, int nr_cpus,
		       const struct bperf_opts *opts, struct bperf_error *error)
{
	struct bperf_attr_map map __cleanup(bperf_attr_map__unlock);
	int err = bperf_attr_map__lock(&map, opts, error), nr_keys;
	union bperf_key keys[2];
	__u32 nr_live;

	if (err)
		return err;
	nr_keys = bperf_key__spellings(event, map.key_size, keys);
	if (!nr_keys)
		return bperf_fail(error, BPERF_STEP_ENTRY, -E2BIG,
				  "the event does not fit the %u-byte keys of %.300s; name another map",
				  map.key_size, map.path);

	for (int i = 0; i < nr_keys; i++) {
		err = hold_by_key(leader, &map, &keys[i]);
		if (!err)
			return 0;
		if (err != -ENOENT)
			return bperf_refused(error, BPERF_STEP_LEADER, err, "open the leader");
	}

	nr_live = reclaim(&map);
	if (nr_live >= map.max_entries)
		return bperf_fail(error, BPERF_STEP_ENTRY, -ENOSPC,
				  "all %u entries of %.300s are in use; end a user, or name another map",
				  map.max_entries, map.path);

	/* A second spelling is a courtesy, which must not crowd out other events. */
	if (nr_live >= map.max_entries / 2)
		nr_keys = 1;
	err = bperf_leader__start(leader, event, nr_cpus, error);
	return err ?: publish(leader, &map, keys, nr_keys, error);
}
