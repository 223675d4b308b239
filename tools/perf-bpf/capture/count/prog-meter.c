// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/prog-meter.h"

#include <bpf/bpf.h>

#include "base/log.h"
#include "capture/bpf/embed.h"

#define HELPER "bpf_perf_event_read_value"
#define LOG_SIZE (16 * KiB)

EMBED_BPF(prog_meter, "capture/count/prog-meter.bpf.o")

static struct bpf_map *map_of(const struct prog_meter *meter, const char *name)
{
	return bpf_object__find_map_by_name(meter->object, name);
}

static int load(struct prog_meter *meter, int target, const char *func, char *log)
{
	const struct meter_config *config = &meter->config;
	struct bpf_program *prog;
	int err;

	meter->object = prog_meter__open();
	if (!meter->object)
		return last_error();

	err = bpf_map__set_initial_value(map_of(meter, ".rodata"), config, sizeof(*config));
	if (!err)
		err = bpf_map__set_max_entries(map_of(meter, "events"),
					       config->nr_events * config->nr_cpus);
	bpf_object__for_each_program(prog, meter->object) {
		err = err ?: bpf_program__set_attach_target(prog, target, func);
		err = err ?: bpf_program__set_log_buf(prog, log, LOG_SIZE);
	}
	return err ?: bpf_object__load(meter->object);
}

int prog_meter__load(struct prog_meter *meter, int prog, const char *func, u32 nr_events,
		     struct buf *why)
{
	int nr_cpus = libbpf_num_possible_cpus(), err;
	char log[LOG_SIZE] = "";

	meter->config = (struct meter_config){ nr_events, nr_cpus };
	err = nr_cpus < 0 ? nr_cpus : load(meter, prog, func, log);

	meter->lacks_helper = strstr(log, "unknown func " HELPER) ||
			      strstr(log, "cannot use helper " HELPER);
	if (meter->lacks_helper)
		buf__puts(why, "this kernel lacks the " HELPER " helper");
	else if (err)
		buf__printf(why, "the kernel will not load fentry and fexit for it (%s)",
			    strerror(-err));
	return err;
}

static struct bpf_link *attach(const struct prog_meter *meter, const char *name)
{
	return bpf_program__attach(bpf_object__find_program_by_name(meter->object, name));
}

int prog_meter__attach(struct prog_meter *meter, struct buf *why)
{
	int err;

	meter->entry = attach(meter, "perf_bpf_enter");
	meter->exit = meter->entry ? attach(meter, "perf_bpf_leave") : NULL;
	if (meter->exit)
		return 0;

	err = last_error();
	buf__printf(why, "the kernel will not attach %s to it (%s)",
		    meter->entry ? "fexit" : "fentry", strerror(-err));
	return err;
}

void prog_meter__close(struct prog_meter *meter)
{
	bpf_link__destroy(meter->exit);
	bpf_link__destroy(meter->entry);
	bpf_object__close(meter->object);
	*meter = (struct prog_meter){};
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
