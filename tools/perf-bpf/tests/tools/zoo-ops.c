// SPDX-License-Identifier: GPL-2.0-only
/* zoo-ops: registers zoo-ops.bpf.c and prints "PROGRAM ID" for each. It stays, so it is for guests. */
#include <bpf/bpf.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture/bpf/embed.h"

EMBED_BPF(zoo_ops, "tests/tools/zoo-ops.bpf.o")

int main(void)
{
	struct bpf_object *object = zoo_ops__open();
	struct bpf_program *prog;

	if (!object || bpf_object__load(object) ||
	    !bpf_map__attach_struct_ops(bpf_object__find_map_by_name(object, "zoo_ops")))
		err(EXIT_FAILURE, "cannot register the operations");

	bpf_object__for_each_program(prog, object) {
		struct bpf_prog_info info = {};

		if (bpf_obj_get_info_by_fd(bpf_program__fd(prog), &info, &(__u32){ sizeof(info) }))
			err(EXIT_FAILURE, "cannot get a program's id");
		printf("%s %u\n", bpf_program__name(prog), info.id);
	}
	_exit(fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS);
}
