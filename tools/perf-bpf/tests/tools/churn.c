// SPDX-License-Identifier: GPL-2.0-only
/*
 * churn: loads and drops the objects of churn.bpf.c over and over, until it is killed. The first
 * set stays, and it prints "churn_timer ID" and "ready" for that.
 *
 * Each time it closes the maps first, while an attached program keeps them alive. An observer that
 * opens one then takes and drops its only user reference, which is what can leak.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/bpf/embed.h"
#include "capture/bpf/info.h"

/* Leaves a recorder time to look at each set. */
#define PAUSE_USEC 20000

EMBED_BPF(churn, "tests/tools/churn.bpf.o")

static int check(int result, const char *what)
{
	if (result < 0)
		err(EXIT_FAILURE, "cannot %s", what);
	return result;
}

static int prog_fd(const struct bpf_object *object, const char *name)
{
	return bpf_program__fd(bpf_object__find_program_by_name(object, name));
}

static void fill_maps(const struct bpf_object *object)
{
	struct bpf_cpumap_val cpu = { 64, { prog_fd(object, "churn_packet") } };
	int caller = prog_fd(object, "churn_caller");
	char packet[64] = {};
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = packet, .data_size_in = sizeof(packet));
	u32 zero = 0;

	check(bpf_map_update_elem(bpf_object__find_map_fd_by_name(object, "jumps"), &zero, &caller,
				  BPF_ANY),
	      "fill the program array");
	check(bpf_map_update_elem(bpf_object__find_map_fd_by_name(object, "cpus"), &zero, &cpu,
				  BPF_ANY),
	      "fill the cpumap");
	check(bpf_prog_attach(prog_fd(object, "churn_message"),
			      bpf_object__find_map_fd_by_name(object, "sockets"),
			      BPF_SK_MSG_VERDICT, 0),
	      "attach to the socket map");
	if (bpf_prog_test_run_opts(prog_fd(object, "churn_timer"), &run) || run.retval)
		errx(EXIT_FAILURE, "cannot start the timer");
}

/* Sets @link to one that keeps every map alive. */
static struct bpf_object *load(int *link)
{
	struct bpf_object *object = churn__open();
	struct bpf_map *map;
	int caller;

	check(object ? bpf_object__load(object) : -1, "load the programs");
	fill_maps(object);
	caller = prog_fd(object, "churn_caller");
	bpf_object__for_each_map(map, object)
		check(bpf_prog_bind_map(caller, bpf_map__fd(map), NULL), "bind a map");
	*link = check(bpf_raw_tracepoint_open("mark_victim", caller), "attach");
	return object;
}

int main(void)
{
	struct bpf_prog_info info = {};
	int link;

	check(bpf__get_info(prog_fd(load(&link), "churn_timer"), &info), "get a program's id");
	check(printf("churn_timer %u\nready\n", info.id), "write");
	check(fflush(stdout), "write");

	for (;;) {
		bpf_object__close(load(&link));
		usleep(PAUSE_USEC);
		close(link);
	}
}
