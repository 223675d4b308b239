// SPDX-License-Identifier: GPL-2.0-only
/*
 * bpfrun OBJECT PROGRAM SECONDS [PIN]: loads OBJECT, prints the id and name of each of its programs and
 * then "ready", and runs PROGRAM flat out on a made-up packet. It attaches nothing.
 *
 * If OBJECT is "-", it reads the path from standard input, and maps the file for a moment, as newer
 * libbpf does. Nothing in /proc then names it.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#include "base/file.h"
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

static struct bpf_object *open_mapped(struct buf *copy)
{
	char path[PATH_MAX];
	int fd __autoclose = scanf("%4095s", path) == 1 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	off_t size = lseek(fd, 0, SEEK_END);
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes == MAP_FAILED)
		return NULL;
	buf__add(copy, bytes, size);
	munmap(bytes, size);
	return bpf_object__open_mem(copy->data, copy->len, NULL);
}

int main(int argc, char **argv)
{
	char packet[64] = {};
	LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = RUNS_PER_CALL);
	struct buf copy __autobuf = {};
	struct bpf_program *program;
	struct bpf_object *object;
	u64 nsec;

	if (argc < 4 || argc > 5 || !parse_seconds(argv[3], &nsec))
		errx(EXIT_FAILURE, "usage: bpfrun OBJECT PROGRAM SECONDS [PIN]");

	object = streq(argv[1], "-") ? open_mapped(&copy) : bpf_object__open(argv[1]);
	if (!object || bpf_object__load(object))
		err(EXIT_FAILURE, "cannot load %s", argv[1]);
	program = bpf_object__find_program_by_name(object, argv[2]);
	if (!program)
		errx(EXIT_FAILURE, "%s has no program %s", argv[1], argv[2]);

	if (argv[4] && bpf_program__pin(program, argv[4]))
		err(EXIT_FAILURE, "cannot pin %s", argv[2]);

	announce(object);
	for (u64 end = now() + nsec; now() < end;) {
		if (bpf_prog_test_run_opts(bpf_program__fd(program), &opts) && errno != EINTR)
			err(EXIT_FAILURE, "cannot run %s", argv[2]);
	}
	bpf_object__close(object);
	return EXIT_SUCCESS;
}
