// SPDX-License-Identifier: GPL-2.0-only
/*
 * bpfrun OBJECT PROGRAM SECONDS: loads OBJECT, prints the id and name of each of its programs and
 * then "ready", and runs PROGRAM flat out on a made-up packet. It attaches nothing.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <stdio.h>
#include <time.h>

#include "base/parse.h"

#define RUNS_PER_CALL 1000

static u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void announce(const struct bpf_object *object)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, object) {
		struct bpf_prog_info info = {};
		u32 size = sizeof(info);

		if (bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			err(EXIT_FAILURE, "cannot get a program's id");
		printf("%u %s\n", info.id, bpf_program__name(program));
	}
	if (puts("ready") < 0 || fflush(stdout))
		err(EXIT_FAILURE, "cannot write");
}

int main(int argc, char **argv)
{
	char packet[64] = {};
	LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = RUNS_PER_CALL);
	struct bpf_program *program;
	struct bpf_object *object;
	u64 nsec;

	if (argc != 4 || !parse_seconds(argv[3], &nsec))
		errx(EXIT_FAILURE, "usage: bpfrun OBJECT PROGRAM SECONDS");

	object = bpf_object__open(argv[1]);
	if (!object || bpf_object__load(object))
		err(EXIT_FAILURE, "cannot load %s", argv[1]);
	program = bpf_object__find_program_by_name(object, argv[2]);
	if (!program)
		errx(EXIT_FAILURE, "%s has no program %s", argv[1], argv[2]);

	announce(object);
	for (u64 end = now() + nsec; now() < end;) {
		if (bpf_prog_test_run_opts(bpf_program__fd(program), &opts) && errno != EINTR)
			err(EXIT_FAILURE, "cannot run %s", argv[2]);
	}
	bpf_object__close(object);
	return EXIT_SUCCESS;
}
