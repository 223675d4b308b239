// SPDX-License-Identifier: GPL-2.0-only
/*
 * observer NAME FILE: stands in for a monitoring tool. It takes NAME as its comm, opens each
 * "prog ID" and "link ID" that FILE lists, prints "ready" and waits. If FILE is a FIFO, it can be
 * started before the programs are loaded. For "load 0" it loads a program, and prints "own ID".
 */
#include <bpf/bpf.h>
#include <err.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/parse.h"
#include "capture/bpf/info.h"

static int load(void)
{
	const struct bpf_insn insns[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0 },
		{ BPF_JMP | BPF_EXIT },
	};
	int fd = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, "own", "GPL", insns, ARRAY_SIZE(insns),
			       NULL);
	struct bpf_prog_info info = {};

	return fd < 0 || bpf__get_info(fd, &info) ? -1 : printf("own %u\n", info.id);
}

static int get(const char *kind, u32 id)
{
	if (streq(kind, "load"))
		return load();
	return streq(kind, "link") ? bpf_link_get_fd_by_id(id) : bpf_prog_get_fd_by_id(id);
}

int main(int argc, char **argv)
{
	char kind[8], number[16];
	FILE *list;
	u64 id;

	if (argc != 3)
		errx(EXIT_FAILURE, "usage: observer NAME FILE");
	list = fopen(argv[2], "re");
	if (!list || prctl(PR_SET_NAME, argv[1]))
		err(EXIT_FAILURE, "cannot start");

	while (fscanf(list, "%7s %15s", kind, number) == 2 && parse_u64(number, &id)) {
		if (get(kind, id) < 0)
			err(EXIT_FAILURE, "cannot open %s %s", kind, number);
	}
	if (fclose(list) || puts("ready") < 0 || fflush(stdout))
		err(EXIT_FAILURE, "cannot write");
	pause();
	return EXIT_SUCCESS;
}
