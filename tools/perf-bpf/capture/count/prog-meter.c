// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/prog-meter.h"

#include <bpf/bpf.h>

#include "capture/bpf/embed.h"

EMBED_BPF(prog_meter, "capture/count/prog-meter.bpf.o")

static struct bpf_map *map_of(const struct prog_meter *meter, const char *name)
{
	return prog_probes__map(&meter->probes, name);
}

int prog_meter__load(struct prog_meter *meter, int prog, const char *func, u32 nr_events,
		     struct buf *why)
{
	int nr_cpus = libbpf_num_possible_cpus(), err = min(nr_cpus, 0);
	const struct meter_config *config = &meter->config;

	meter->config = (struct meter_config){ nr_events, nr_cpus };
	meter->probes.object = prog_meter__open();
	if (!meter->probes.object)
		return -ENOMEM;

	err = err ?: bpf_map__set_initial_value(map_of(meter, ".rodata"), config, sizeof(*config));
	err = err ?: bpf_map__set_max_entries(map_of(meter, "events"), nr_events * nr_cpus);
	return err ?: prog_probes__load(&meter->probes, prog, func, why);
}

int prog_meter__set_event(const struct prog_meter *meter, u32 event, u32 cpu, int fd)
{
	u32 index = event * meter->config.nr_cpus + cpu;

	return bpf_map_update_elem(bpf_map__fd(map_of(meter, "events")), &index, &fd, BPF_ANY);
}

int prog_meter__read_runs(const struct prog_meter *meter, u64 *by_cpu)
{
	return bpf_map_lookup_elem(bpf_map__fd(map_of(meter, "runs")), &(u32){ 0 }, by_cpu);
}

int prog_meter__read_event(const struct prog_meter *meter, u32 event, struct meter_slot *by_cpu)
{
	return bpf_map_lookup_elem(bpf_map__fd(map_of(meter, "slots")), &event, by_cpu);
}
