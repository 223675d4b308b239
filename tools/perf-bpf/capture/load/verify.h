/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Profiles the verifier. Each program is loaded twice: once with only the verifier's statistics, because
 * a full log makes it many times slower, and once for the log.
 */
#ifndef PERF_BPF_CAPTURE_LOAD_VERIFY_H
#define PERF_BPF_CAPTURE_LOAD_VERIFY_H

#include "capture/load/object.h"
#include "env/verification.h"

/*
 * Fills in the empty @result for @object's wanted programs, reading at most @max_log bytes of each one's
 * log, or with 0 none. A program's refusal is a result, and no failure. It says why it fails.
 */
int user_object__profile_verifier(struct user_object *object, size_t max_log,
				  struct verification *result);

#endif
