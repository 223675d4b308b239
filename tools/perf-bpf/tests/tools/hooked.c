// SPDX-License-Identifier: GPL-2.0-only
/* hooked on_fentry|on_kprobe: attaches that program, says so, and runs it until it is killed. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture/bpf/embed.h"

EMBED_BPF(hooked, "tests/tools/hooked.bpf.o")

int main(int argc, char **argv)
{
	struct bpf_object *object = hooked__open();
	struct bpf_program *program;

	if (argc != 2 || !object)
		errx(EXIT_FAILURE, "usage: hooked on_fentry|on_kprobe");
	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, !strcmp(bpf_program__name(program), argv[1]));

	program = bpf_object__find_program_by_name(object, argv[1]);
	if (!program || bpf_object__load(object) || !bpf_program__attach(program))
		err(EXIT_FAILURE, "cannot attach %s", argv[1]);
	if (puts("attached") < 0 || fflush(stdout))
		return EXIT_FAILURE;
	for (;;)
		getpid();
}
