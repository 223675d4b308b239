// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <stdarg.h>

#include "internal.h"

int bperf_fail(struct bperf_error *error, enum bperf_step step, int err, const char *fmt, ...)
{
	va_list args;

	if (!error)
		return err;

	error->step = step;
	va_start(args, fmt);
	vsnprintf(error->text, sizeof(error->text), fmt, args);
	va_end(args);
	return err;
}

int bperf_refused(struct bperf_error *error, enum bperf_step step, int err, const char *what)
{
	const char *fix = "sharing takes Linux 5.10 or later with BTF and a JIT";
	__u32 id;

	if (err == -EMFILE)
		fix = "raise 'ulimit -n'";
	else if (err == -ENOMEM)
		fix = "free some memory";
	else if (bpf_prog_get_next_id(0, &id) && errno == EPERM)
		fix = "sharing takes root or CAP_SYS_ADMIN";
	else if (err == -EPERM || err == -EACCES)
		fix = "this kernel or its security policy forbids it";
	return bperf_fail(error, step, err, "cannot %s: %s; %s", what, strerror(-err), fix);
}
