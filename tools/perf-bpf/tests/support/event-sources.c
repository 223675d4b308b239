// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/event-sources.h"

#include <stdio.h>
#include <sys/stat.h>

static const char *const files[][2] = {
	{ "plain/cpu/type", "4" },
	{ "plain/cpu/format/event", "config:0-7,32-35" },
	{ "plain/cpu/format/umask", "config:8-15" },
	{ "plain/cpu/format/inv", "config:23" },
	{ "plain/cpu/format/ldlat", "config1:0-15" },
	{ "plain/cpu/format/wide", "config2:0-63" },
	{ "plain/cpu/format/inv_event_filter", "config3:4-63" },
	{ "plain/cpu/format/later", "config9:0-3" },
	{ "plain/cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3" },
	{ "plain/cpu/events/asks", "event=0x11,umask=?" },
	{ "plain/uncore_imc_0/type", "12" },
	{ "plain/uncore_imc_0/cpumask", "0,8" },
	{ "plain/uncore_imc_0/events/cas_count_read", "config=0x304" },
	{ "plain/uncore_imc_0/events/cas_count_read.scale", "6.1e-5" },
	{ "plain/uncore_imc_1/type", "13" },
	{ "plain/uncore_imc_1/events/cas_count_read", "config=0x304" },
	{ "hybrid/cpu_atom/type", "10" },
	{ "hybrid/cpu_atom/cpus", "4-7" },
	{ "hybrid/cpu_core/type", "4" },
	{ "hybrid/cpu_core/cpus", "0-3" },
	{ "amd/cpu/type", "4" },
	{ "amd/ibs_op/type", "11" },
	{ "big-little/armv8_cortex_a55/type", "8" },
	{ "big-little/armv8_cortex_a55/cpus", "0-1" },
	{ "big-little/armv8_cortex_a55/format/event", "config:0-15" },
	{ "big-little/armv8_cortex_a55/events/cpu_cycles", "event=0x0011" },
	{ "big-little/armv8_cortex_a55/events/inst_retired", "event=0x0008" },
	{ "big-little/armv8_cortex_a76/type", "9" },
	{ "big-little/armv8_cortex_a76/cpus", "2-3" },
	{ "big-little/armv8_cortex_a76/format/event", "config:0-15" },
	{ "big-little/armv8_cortex_a76/events/cpu_cycles", "event=0x0011" },
	{ "big-little/armv8_cortex_a76/events/inst_retired", "event=0x0008" },
	{ "tracefs/events/enable", "0" },
	{ "tracefs/events/sched/enable", "0" },
	{ "tracefs/events/sched/sched_switch/id", "301" },
	{ "tracefs/events/sched/sched_wakeup/id", "303" },
	{ "tracefs/events/sched/sched_waking/id", "304" },
	{ "tracefs/events/xdp/xdp_exception/id", "500" },
};

void event_sources__make(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const char *path = files[i][0];
		char folder[64];
		FILE *file;

		for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
			snprintf(folder, sizeof(folder), "%.*s", (int)(slash - path), path);
			mkdir(folder, 0700);
		}
		file = fopen(path, "we");
		if (!file || fprintf(file, "%s\n", files[i][1]) < 0 || fclose(file))
			abort();
	}
}
