/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Messages for the user: one line each, on stderr, with control characters disarmed.
 *
 * The function that meets an error reports it, with the cause and the fix, and its callers only
 * pass the negative errno up. -ENOMEM and -EMFILE need no message: main() reports what nobody else
 * did.
 */
#ifndef PERF_BPF_BASE_LOG_H
#define PERF_BPF_BASE_LOG_H

#include "base/types.h"

enum log_level {
	LOG_ERROR,
	LOG_WARNING,
	LOG_INFO,
	LOG_DEBUG,
};

void log__set_level(enum log_level level);
bool log__has_error(void);

/* From now on, a recent message is not printed again: for a command that reads its input twice. */
void log__drop_repeats(void);

/* Leaves errno alone, so "%m" and a later "-errno" both work. */
void log__print(enum log_level level, const char *fmt, ...) __printf(2, 3);

#define pr_err(...) log__print(LOG_ERROR, __VA_ARGS__)
#define pr_warn(...) log__print(LOG_WARNING, __VA_ARGS__)
#define pr_info(...) log__print(LOG_INFO, __VA_ARGS__)
#define pr_debug(...) log__print(LOG_DEBUG, __VA_ARGS__)

/* For "return pr_fail(-EINVAL, ...)". */
#define pr_fail(err, ...) (pr_err(__VA_ARGS__), (err))

/* Never zero, even after a library that failed without setting errno. */
static inline int last_error(void)
{
	int err = -errno;

	return err < 0 ? err : -EIO;
}

#endif
