// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/text.h"

/* The process has one stderr, so this is the one piece of state that is not passed around. */
static struct {
	enum log_level level;
	atomic_bool has_error;
	bool drops_repeats;
	_Atomic u64 printed[256]; /* hashes */
} log_state = { .level = LOG_INFO };

void log__set_level(enum log_level level)
{
	log_state.level = level;
}

bool log__has_error(void)
{
	return log_state.has_error;
}

void log__drop_repeats(void)
{
	log_state.drops_repeats = true;
}

static bool is_repeat(const char *line)
{
	u64 hash = hash_string(line);

	return atomic_exchange(&log_state.printed[hash % ARRAY_SIZE(log_state.printed)], hash) ==
	       hash;
}

void log__print(enum log_level level, const char *fmt, ...)
{
	int saved_errno = errno;
	char line[2048];
	va_list args;

	if (level > log_state.level)
		return;
	if (level == LOG_ERROR)
		log_state.has_error = true;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);
	text__disarm(line, strlen(line));

	if (!log_state.drops_repeats || !is_repeat(line))
		fprintf(stderr, "perf-bpf: %s%s\n", level == LOG_WARNING ? "warning: " : "", line);
	errno = saved_errno;
}
