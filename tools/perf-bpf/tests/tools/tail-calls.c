// SPDX-License-Identifier: GPL-2.0-only
/*
 * tail-calls churn COUNT: so many times, loads a program that is on a quiet tracepoint and calls
 * another through an array. It closes each array at once, and the rest when it ends.
 *
 * tail-calls fill SIZE SLOT...: puts one program in those slots of an array called "calls", prints
 * "callee ID", "caller ID", "array ID" and "ready", and waits.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/bpf/info.h"

/* Leaves a recorder time to look at each array. */
#define PAUSE_USEC 20000

static int check(int result, const char *what)
{
	if (result < 0)
		err(EXIT_FAILURE, "cannot %s", what);
	return result;
}

static int make_array(u32 size)
{
	return check(bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "calls", 4, 4, size, NULL),
		     "make an array");
}

/* The program calls slot 0 of @array. */
static int load(const char *name, int array)
{
	const struct bpf_insn insns[] = {
		{ BPF_LD | BPF_DW, BPF_REG_2, BPF_PSEUDO_MAP_FD, .imm = array },
		{},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_tail_call },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0 },
		{ BPF_JMP | BPF_EXIT },
	};

	return check(bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, name, "GPL", insns,
				   ARRAY_SIZE(insns), NULL),
		     "load a program");
}

static void put(int array, u32 slot, int prog)
{
	check(bpf_map_update_elem(array, &slot, &prog, BPF_ANY), "fill a slot");
}

static void churn(u32 count)
{
	while (count--) {
		int array = make_array(4);

		put(array, 0, load("callee", array));
		check(bpf_raw_tracepoint_open("mark_victim", load("caller", array)), "attach");
		close(array);
		usleep(PAUSE_USEC);
	}
}

static u32 prog_id(int fd)
{
	struct bpf_prog_info info = {};

	check(bpf__get_info(fd, &info), "get a program's id");
	return info.id;
}

static void fill(u32 size, char **slots)
{
	int array = make_array(size), callee = load("callee", array);
	struct bpf_map_info info = {};

	for (; *slots; slots++)
		put(array, strtoul(*slots, NULL, 10), callee);

	check(bpf__get_info(array, &info), "get the array's id");
	check(printf("callee %u\ncaller %u\narray %u\nready\n", prog_id(callee),
		     prog_id(load("caller", array)), info.id),
	      "write");
	check(fflush(stdout), "write");
	pause();
}

int main(int argc, char **argv)
{
	if (argc == 3 && streq(argv[1], "churn"))
		churn(strtoul(argv[2], NULL, 10));
	else if (argc >= 3 && streq(argv[1], "fill"))
		fill(strtoul(argv[2], NULL, 10), argv + 3);
	else
		errx(EXIT_FAILURE, "usage: tail-calls churn COUNT | fill SIZE SLOT...");
	return EXIT_SUCCESS;
}
