// SPDX-License-Identifier: GPL-2.0-only
/*
 * uneven RUNS PERIOD USEC [THREADS]: loads a program that takes USEC on one run in PERIOD, and next to no
 * time on the others. It prints the program's id and stops itself. Each thread then makes RUNS runs, and
 * prints the microseconds of each slow one. During those, the thread is called "slow".
 */
#include <bpf/bpf.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "base/parse.h"
#include "capture/bpf/embed.h"
#include "capture/bpf/info.h"

#define MAX_THREADS 8

EMBED_BPF(uneven, "tests/tools/uneven.bpf.o")

struct work {
	u64 period, slow_nsec; /* as in the program's .rodata */
	u64 runs;
	int prog;
};

static void *make_runs(void *arg)
{
	const struct work *work = arg;

	for (u64 i = 1; i <= work->runs; i++) {
		LIBBPF_OPTS(bpf_test_run_opts, run);

		if (i % work->period == 0)
			prctl(PR_SET_NAME, "slow");
		if (bpf_prog_test_run_opts(work->prog, &run))
			err(EXIT_FAILURE, "cannot run the program");
		if (run.retval && (printf("%u\n", run.retval) < 0 || prctl(PR_SET_NAME, "fast")))
			err(EXIT_FAILURE, "cannot write");
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct bpf_object *object = uneven__open();
	pthread_t threads[MAX_THREADS];
	struct bpf_prog_info info = {};
	u64 nr_threads = 1;
	struct work work;

	if (argc < 4 || !parse_u64(argv[1], &work.runs) || !parse_u64(argv[2], &work.period) ||
	    !parse_u64(argv[3], &work.slow_nsec) || (argv[4] && !parse_u64(argv[4], &nr_threads)) ||
	    !work.period || nr_threads > MAX_THREADS)
		errx(EXIT_FAILURE, "usage: uneven RUNS PERIOD USEC [THREADS]");
	work.slow_nsec *= NSEC_PER_USEC;

	if (!object ||
	    bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), &work,
				       offsetof(struct work, runs)) ||
	    bpf_object__load(object))
		err(EXIT_FAILURE, "cannot load the program");
	work.prog = bpf_program__fd(bpf_object__next_program(object, NULL));
	if (bpf__get_info(work.prog, &info) || printf("%u\n", info.id) < 0 || fflush(stdout))
		err(EXIT_FAILURE, "cannot print the program's id");
	raise(SIGSTOP);

	for (u64 i = 0; i < nr_threads; i++) {
		if (pthread_create(&threads[i], NULL, make_runs, &work))
			errx(EXIT_FAILURE, "cannot start a thread");
	}
	for (u64 i = 0; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	bpf_object__close(object);
	return EXIT_SUCCESS;
}
