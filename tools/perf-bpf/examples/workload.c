// SPDX-License-Identifier: GPL-2.0-only
/* workload [SECONDS]: loads workload.bpf.c and runs it on a made-up packet. It attaches nothing. */
#include <bpf/bpf.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "capture/bpf/embed.h"

#define DEFAULT_SECONDS 2
#define RUNS_PER_CALL 2000

EMBED_BPF(workload, "examples/workload.bpf.o")

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double parse_seconds(int argc, char **argv)
{
	char *end = NULL;
	double seconds = argc > 1 ? strtod(argv[1], &end) : DEFAULT_SECONDS;

	if (argc > 2 || (end && (end == argv[1] || *end)) || !(seconds >= 0))
		errx(EXIT_FAILURE, "usage: workload [SECONDS]");
	return seconds;
}

static void announce(int prog)
{
	struct bpf_prog_info info = {};
	__u32 size = sizeof(info);

	if (bpf_obj_get_info_by_fd(prog, &info, &size))
		err(EXIT_FAILURE, "cannot get the program's id");
	if (printf("running %s, id %u\n", info.name, info.id) < 0 || fflush(stdout))
		err(EXIT_FAILURE, "cannot write");
}

static void run(int prog, double seconds)
{
	char packet[64] = {};
	LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = RUNS_PER_CALL);

	for (double end = now() + seconds; now() < end;) {
		if (bpf_prog_test_run_opts(prog, &opts) && errno != EINTR)
			err(EXIT_FAILURE, "cannot run the program");
	}
}

int main(int argc, char **argv)
{
	double seconds = parse_seconds(argc, argv);
	struct bpf_object *object;
	int prog;

	libbpf_set_print(NULL);
	object = workload__open();
	if (!object || bpf_object__load(object))
		err(EXIT_FAILURE, "cannot load the program, which needs root");

	prog = bpf_program__fd(bpf_object__find_program_by_name(object, "classify"));
	announce(prog);
	run(prog, seconds);
	bpf_object__close(object);
	return EXIT_SUCCESS;
}
