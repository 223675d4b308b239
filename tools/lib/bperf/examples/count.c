// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * count [SECONDS]: prints the machine's context switches each second, from a shared counter.
 *
 *	cc -o count count.c $(pkg-config --cflags --libs libbperf)
 */
#include <bpf_perf.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
	};
	struct bperf_reading reading;
	struct bperf_error error;
	struct bperf *counter;

	/* In place of a perf_event_open() for each CPU. */
	if (bperf__open(&counter, &attr, NULL, &error))
		errx(EXIT_FAILURE, "%s", error.text);

	for (long seconds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; seconds > 0; seconds--) {
		sleep(1);

		/* In place of a read() for each CPU, and their sum. */
		if (bperf__read(counter, &reading))
			errx(EXIT_FAILURE, "cannot read the counter");
		if (printf("%llu\n", (unsigned long long)reading.counter) < 0 || fflush(stdout))
			err(EXIT_FAILURE, "cannot write");
	}

	bperf__close(counter);
	return EXIT_SUCCESS;
}
