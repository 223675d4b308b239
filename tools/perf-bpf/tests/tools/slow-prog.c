// SPDX-License-Identifier: GPL-2.0-only
/* slow-prog N: loads two programs, prints their ids, stops itself, and runs the first N times. */
#include <bpf/bpf.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>

#include "base/parse.h"
#include "capture/bpf/embed.h"

EMBED_BPF(slow_prog, "tests/tools/slow-prog.bpf.o")

static int announce(const struct bpf_object *object, const char *name)
{
	int fd = bpf_program__fd(bpf_object__find_program_by_name(object, name));
	struct bpf_prog_info info = {};
	u32 size = sizeof(info);

	if (bpf_obj_get_info_by_fd(fd, &info, &size) || printf("%u\n", info.id) < 0 ||
	    fflush(stdout))
		err(EXIT_FAILURE, "cannot print the id of %s", name);
	return fd;
}

int main(int argc, char **argv)
{
	struct bpf_object *object = slow_prog__open();
	char packet[64] = {};
	LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = packet, .data_size_in = sizeof(packet));
	u64 runs;
	int slow;

	if (argc != 2 || !parse_u64(argv[1], &runs))
		errx(EXIT_FAILURE, "usage: slow-prog N");
	if (!object || bpf_object__load(object))
		err(EXIT_FAILURE, "cannot load the programs");

	slow = announce(object, "slow_with_a_long_name");
	announce(object, "never_run");
	raise(SIGSTOP);

	while (runs--) {
		if (bpf_prog_test_run_opts(slow, &opts))
			err(EXIT_FAILURE, "cannot run the program");
	}
	bpf_object__close(object);
	return EXIT_SUCCESS;
}
