// SPDX-License-Identifier: GPL-2.0-only
#include "base/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define FIRST_DELAY_MS 500
#define INTERVAL_MS 100

static u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / NSEC_PER_MSEC;
}

void progress__init(struct progress *progress, const char *what, bool wanted)
{
	*progress = (struct progress){
		.what = what,
		.next_ms = wanted && isatty(STDERR_FILENO) ? now_ms() + FIRST_DELAY_MS : U64_MAX,
	};
}

void progress__update(struct progress *progress, u64 done, u64 total)
{
	if (now_ms() < progress->next_ms)
		return;

	/* The cursor goes back to the start, so that any message simply overwrites the line. */
	if (total)
		fprintf(stderr, "%s: %3.0f%%\r", progress->what, 100.0 * done / total);
	else
		fprintf(stderr, "%s: %llu MiB\r", progress->what, done / MiB);
	progress->next_ms = now_ms() + INTERVAL_MS;
	progress->is_shown = true;
}

void progress__end(struct progress *progress)
{
	if (progress->is_shown)
		fputs("\033[K", stderr);
	progress->is_shown = false;
}
