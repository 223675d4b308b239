// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/prog-probes.h"

#include "base/log.h"

#define LOG_SIZE (16 * KiB)

/* The name of the helper that the verifier's @log complains of, or NULL. */
static const char *missing_helper(const char *log)
{
	const char *complaint = strstr(log, "unknown func ") ?: strstr(log, "cannot use helper ");

	return complaint ? strstr(complaint, "bpf_") : NULL;
}

int prog_probes__load(struct prog_probes *probes, int prog, const char *func, struct buf *why)
{
	char log[LOG_SIZE] = "";
	struct bpf_program *ours;
	const char *helper;
	int err = 0;

	bpf_object__for_each_program(ours, probes->object) {
		err = err ?: bpf_program__set_attach_target(ours, prog, func);
		err = err ?: bpf_program__set_log_buf(ours, log, sizeof(log));
	}
	err = err ?: bpf_object__load(probes->object);

	helper = missing_helper(log);
	probes->lacks_helper = helper;
	if (helper)
		buf__printf(why, "this kernel lacks the %.*s helper", (int)strcspn(helper, "#\n"),
			    helper);
	else if (strstr(log, "Cannot recursively attach"))
		buf__puts(why, "the kernel allows no fentry on a tracing program of its kind");
	else if (err)
		buf__printf(why, "the kernel will not load fentry and fexit for it (%s)",
			    strerror(-err));
	return err;
}

static struct bpf_link *attach(const struct prog_probes *probes, const char *name)
{
	return bpf_program__attach(bpf_object__find_program_by_name(probes->object, name));
}

int prog_probes__attach(struct prog_probes *probes, struct buf *why)
{
	int err;

	/* The exit first, so that no run is begun and never ended. */
	probes->exit = attach(probes, "perf_bpf_leave");
	probes->entry = probes->exit ? attach(probes, "perf_bpf_enter") : NULL;
	if (probes->entry)
		return 0;

	err = last_error();
	buf__printf(why, "the kernel will not attach %s to it (%s)",
		    probes->exit ? "fentry" : "fexit", strerror(-err));
	return err;
}

void prog_probes__detach(struct prog_probes *probes)
{
	bpf_link__destroy(take_pointer(probes->entry));
	bpf_link__destroy(take_pointer(probes->exit));
}

void prog_probes__close(struct prog_probes *probes)
{
	prog_probes__detach(probes);
	bpf_object__close(probes->object);
	*probes = (struct prog_probes){};
}
