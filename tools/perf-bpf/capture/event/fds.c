// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/fds.h"

#include <bpf/bpf.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>

#include "base/fd-limit.h"
#include "base/file.h"
#include "base/log.h"
#include "capture/event/pmu.h"
#include "capture/event/sample-fields.h"
#include "capture/system/privilege.h"
#include "format/attr.h"
#include "format/count.h"

#define MAX_GROUP_TRIES 100

struct opener {
	struct event_fds *fds;
	struct event_specs *specs;
	const struct target *target;

	/* What is being opened, and so what failed. */
	struct event_spec *spec;
	const struct target_thread *thread;
	bool is_at_filter;
	bool has_skipped; /* a thread that is closed to us */
};

static bool is_unsupported(int err)
{
	return err == -ENOENT || err == -ENODEV || err == -ENXIO || err == -EOPNOTSUPP;
}

static bool is_rejected(int err)
{
	return err == -EINVAL || is_unsupported(err);
}

static bool fall_back_to_clock(struct event_spec *spec)
{
	const char *modifiers = strchr(spec->name, ':');

	if (spec->attr.type != PERF_TYPE_HARDWARE ||
	    spec->attr.config != PERF_COUNT_HW_CPU_CYCLES ||
	    !(spec->attr.sample_period || spec->attr.freq) || spec->attr.branch_sample_type)
		return false;

	if (!spec->is_default)
		pr_warn("this machine cannot sample cycles, so cpu-clock stands in for them");
	spec->attr.type = PERF_TYPE_SOFTWARE;
	spec->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	spec->attr.precise_ip = 0;
	return !event_spec__rename(spec, "cpu-clock%s", modifiers ?: "");
}

static bool fall_back_to_user(struct event_spec *spec, const struct target *target)
{
	struct privilege privilege = privilege__probe();

	if (spec->has_level || spec->attr.type == PERF_TYPE_TRACEPOINT ||
	    target__is_cpu_wide(target) || privilege__may_sample(&privilege, ACCESS_KERNEL))
		return false;

	event_spec__exclude_kernel(spec);
	spec->attr.exclude_callchain_kernel = !!(spec->attr.sample_type & PERF_SAMPLE_CALLCHAIN);
	return !event_spec__rename(spec, "%s%s", spec->name,
				   strpbrk(spec->name, ":/") ? "u" : ":u");
}

/* For a kernel without CONFIG_CGROUP_PERF, or from before 5.7. */
static void attr__drop_cgroup(struct perf_event_attr *attr)
{
	attr->sample_type &= ~PERF_SAMPLE_CGROUP;
	attr->cgroup = false;
}

/* Weakens @spec after @err, as perf does. Returns false if there is nothing left to try. */
static bool settle_for_less(struct event_spec *spec, const struct target *target, int err)
{
	struct perf_event_attr *attr = &spec->attr;

	if (err == -EACCES || err == -EPERM)
		return fall_back_to_user(spec, target);
	if (!is_rejected(err))
		return false;

	if (spec->wants_max_precision && attr->precise_ip) {
		attr->precise_ip--;
		return true;
	}
	if (is_unsupported(err) && fall_back_to_clock(spec))
		return true;

	if (attr->read_format & PERF_FORMAT_LOST)
		attr->read_format &= ~PERF_FORMAT_LOST;
	else if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		attr->sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	else if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		attr->branch_sample_type &= ~PERF_SAMPLE_BRANCH_HW_INDEX;
	else if (attr->sample_type & PERF_SAMPLE_CGROUP && !spec->sample_filter.terms.nr)
		attr__drop_cgroup(attr);
	else
		return false;

	/* Keep some precision if we need data addresses, which only precise events give. */
	if (spec->wants_max_precision && attr->type != PERF_TYPE_SOFTWARE)
		attr->precise_ip = MAX_PRECISION;
	return true;
}

static int open_event(const struct opener *opener, u32 cpu, int leader)
{
	struct event_spec *spec = opener->spec;
	union full_attr attr = spec->full_attr; /* the kernel overwrites a size that it refuses */
	int cgroup = target__cgroup_fd(opener->target, spec - opener->specs->all.items);
	int fd = syscall(SYS_perf_event_open, &attr, cgroup < 0 ? (int)opener->thread->tid : cgroup,
			 (int)cpu, leader,
			 PERF_FLAG_FD_CLOEXEC | (cgroup < 0 ? 0 : PERF_FLAG_PID_CGROUP));

	return fd < 0 ? last_error() : fd;
}

/*
 * Some PMUs cannot exclude guests: msr, and AMD's IBS, which also serves precise cycles. Including
 * guests loses less than any other fallback, so it is tried first, and undone if it does not help.
 */
static int open_with_guests_if_needed(const struct opener *opener, u32 cpu, int leader)
{
	struct perf_event_attr *attr = &opener->spec->attr;
	int fd = open_event(opener, cpu, leader);

	if (!is_rejected(fd) || !attr->exclude_guest || attr->exclude_host)
		return fd;

	attr->exclude_guest = false;
	fd = open_event(opener, cpu, leader);
	attr->exclude_guest = fd < 0;
	return fd;
}

/*
 * Before Linux 6.6, Arm's PMUs refuse a generic event that names them in the upper half of config.
 * For an event on one CPU, the kernel finds that CPU's PMU by itself. For an event that follows a
 * thread it would take the first PMU, whichever we meant, so there we need the PMU's own event.
 */
static int open_without_pmu_type_if_needed(const struct opener *opener, u32 cpu, int leader)
{
	struct perf_event_attr *attr = &opener->spec->attr;
	int fd = open_with_guests_if_needed(opener, cpu, leader);
	u64 config = attr->config;
	u32 type = attr->type;

	if (fd != -ENOENT || (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE) ||
	    !(config >> PERF_PMU_TYPE_SHIFT))
		return fd;

	if (cpu != ANY_CPU)
		attr->config &= PERF_HW_EVENT_MASK;
	else if (!attr__use_arm_event(attr, opener->specs->pmu_root))
		return fd;

	fd = open_with_guests_if_needed(opener, cpu, leader);
	if (fd < 0) {
		attr->type = type;
		attr->config = config;
	}
	return fd;
}

static int open_one(struct opener *opener, u32 cpu, int leader)
{
	struct event_spec *spec = opener->spec;
	struct event_fd event = { .spec = spec - opener->specs->all.items, .cpu = cpu };
	int err = fd_limit__check(1);

	if (err)
		return err;
	event.tid = opener->thread->tid;
	event.is_backward = spec->attr.write_backward;
	if (array__reserve(&opener->fds->all, 1))
		return -ENOMEM;
	do {
		event.fd = open_without_pmu_type_if_needed(opener, cpu, leader);
		err = min(event.fd, 0);
	} while (settle_for_less(spec, opener->target, err));
	if (err)
		return err;

	err = ioctl(event.fd, PERF_EVENT_IOC_ID, &event.id) ? last_error() : 0;
	opener->fds->all.items[opener->fds->all.nr++] = event;

	opener->is_at_filter = spec->filter &&
			       ioctl(event.fd, PERF_EVENT_IOC_SET_FILTER, spec->filter);
	if (opener->is_at_filter)
		return -EINVAL;
	return err ?: event.fd;
}

static bool counts_on(const struct event_spec *leader, u32 cpu)
{
	for (u32 i = 0; cpu != ANY_CPU && i < max(leader->nr_members, 1U); i++) {
		if (leader[i].cpus.ids.nr && !id_list__has(&leader[i].cpus, cpu))
			return false;
	}
	return true;
}

static int open_members(struct opener *opener, struct event_spec *leader, u32 cpu)
{
	int leader_fd = -1;

	for (u32 i = 0; i < max(leader->nr_members, 1U); i++) {
		struct perf_event_attr wanted = leader[i].attr;
		int fd;

		opener->spec = &leader[i];
		fd = open_one(opener, cpu, leader_fd);
		if (fd < 0 && i)
			leader[i].attr = wanted;
		if (fd < 0)
			return fd;
		if (!i)
			leader_fd = fd;
	}
	return 0;
}

static void close_from(struct event_fds *fds, size_t first)
{
	while (fds->all.nr > first)
		close(fds->all.items[--fds->all.nr].fd);
}

/*
 * Whether opening a group may have failed by a race, and is worth trying again. If the thread
 * clones after the leader is open, the kernel may swap parent's and child's events at a context
 * switch. It then refuses the members as belonging to another thread, or gives ENODEV if the thread
 * exits.
 */
static bool may_have_raced(const struct opener *opener, int err)
{
	if (opener->thread->tid == ALL_THREADS || opener->target->is_workload)
		return false;
	return (err == -EINVAL || err == -ENODEV) && opener->spec->is_member &&
	       !opener->is_at_filter;
}

static int open_group_at(struct opener *opener, struct event_spec *leader, u32 cpu)
{
	size_t first = opener->fds->all.nr;
	int err, tries = 0;

	do {
		err = open_members(opener, leader, cpu);
		if (err)
			close_from(opener->fds, first);
	} while (may_have_raced(opener, err) && ++tries < MAX_GROUP_TRIES);

	/* Even its own user may not watch a process that keeps secrets, such as ssh-agent. */
	if (err == -EACCES && opener->target->is_user) {
		opener->has_skipped = true;
		return 0;
	}
	return err == -ESRCH && opener->thread->may_vanish ? 0 : err;
}

static int open_group(struct opener *opener, struct event_spec *leader)
{
	static const struct target_thread everyone = { .tid = ALL_THREADS };
	const struct target *target = opener->target;
	size_t nr_threads = leader->is_cpu_wide ? 1 : target->threads.nr;
	int err = 0;

	array__for_each(cpu, &target->cpus.ids) {
		if (!counts_on(leader, *cpu))
			continue;
		for (size_t i = 0; i < nr_threads; i++) {
			opener->thread = leader->is_cpu_wide ? &everyone :
							       &target->threads.items[i];
			err = open_group_at(opener, leader, *cpu);
			if (err)
				return err;
		}
	}
	return 0;
}

static int open_all(struct opener *opener)
{
	int err = 0;

	array__for_each(spec, &opener->specs->all) {
		if (spec->wants_max_precision)
			spec->attr.precise_ip = MAX_PRECISION;
	}
	array__for_each(spec, &opener->specs->all) {
		if (!err && !spec->is_member)
			err = open_group(opener, spec);
	}

	if (!err && !opener->fds->all.nr)
		err = opener->has_skipped ? -EACCES : opener->spec ? -ESRCH : -EXDEV;
	if (err)
		event_fds__close(opener->fds);
	return err;
}

static const char *why_refused(const struct opener *opener)
{
	const struct target *target = opener->target;
	struct privilege privilege = privilege__probe();
	enum perf_access access = opener->spec->attr.exclude_kernel ? ACCESS_USER : ACCESS_KERNEL;

	if (target__is_cpu_wide(target))
		access = ACCESS_CPU;
	else if (!target->is_workload && !privilege.has_perfmon &&
		 privilege__may_sample(&privilege, access))
		return "the process is not this user's; run as root or with CAP_PERFMON";
	return privilege__why_no_sampling(&privilege, access);
}

static const char *why_failed(const struct opener *opener, int err)
{
	const struct perf_event_attr *attr = &opener->spec->attr;

	if (opener->is_at_filter)
		return "the kernel rejects its filter; its 'format' file in tracefs has the fields";
	if (err == -EACCES && attr->namespaces)
		return "--namespaces takes privilege; run as root or with CAP_PERFMON";
	if (err == -EACCES || err == -EPERM)
		return why_refused(opener);
	if (err == -ESRCH)
		return "the process has ended; name one that is running";
	if (err == -EMFILE && target__is_cpu_wide(opener->target))
		return "there are too many open files; raise 'ulimit -Hn'";
	if (err == -EMFILE)
		return "there are too many open files; raise 'ulimit -Hn', or use -a";
	if (err == -EBUSY)
		return "another tool has the PMU to itself; end that, or use -e cpu-clock";
	if (err == -EOVERFLOW)
		return "call chains cannot be that deep; raise kernel.perf_event_max_stack";
	if (err == -E2BIG && opener->spec->full_attr.config4)
		return "this kernel has no config4; leave out the terms that set it";
	if (err == -E2BIG && opener->spec->full_attr.config3)
		return "this kernel has no config3; leave out the terms that set it, or use Linux 6.3 or later";
	if (err == -ENOSYS)
		return "the kernel has no perf events; use one with CONFIG_PERF_EVENTS";
	if (err == -EBADF ||
	    (err == -ENOENT && attr->type == PERF_TYPE_SOFTWARE && opener->target->cgroups.nr))
		return "the cgroup has no perf_event controller; enable any controller in its parent";
	if (attr->branch_sample_type)
		return "this machine cannot sample such branches with it; leave out -b, -j or lbr";
	if ((attr->sample_regs_intr | attr->sample_regs_user) & ~registers__all())
		return "it cannot sample those registers here; '-I?' lists those that any event can";
	if (attr->type == PERF_TYPE_BREAKPOINT && err == -ENOSPC)
		return "the CPU has no more breakpoints; set fewer";
	if (attr->type == PERF_TYPE_BREAKPOINT)
		return "the CPU cannot watch that; align the address to the length, and try :w, :rw or :x";
	if (attr->use_clockid && err == -EINVAL && attr->type != PERF_TYPE_SOFTWARE &&
	    attr->clockid != CLOCK_MONOTONIC && attr->clockid != CLOCK_MONOTONIC_RAW)
		return "not every event can read that clock; try -k mono";
	if (attr->precise_ip)
		return "this machine cannot sample it that precisely; use fewer :p, or :P";
	if (is_unsupported(err))
		return "this machine does not support it; try -e cpu-clock";
	return "the kernel rejects these settings; not every event can be sampled or grouped";
}

static void log_attr(const struct event_spec *spec)
{
	struct buf text __autobuf = {};

	attr__print(&spec->full_attr, &text);
	pr_debug("opening %s%s", spec->name, buf__string(&text));
}

int event_fds__open(struct event_fds *fds, struct event_specs *specs, const struct target *target)
{
	struct opener opener = { fds, specs, target };
	int err;

	array__for_each(spec, &specs->all)
		log_attr(spec);
	err = open_all(&opener);
	if (!err && opener.has_skipped && !specs->all.items[0].attr.comm)
		pr_warn("some of the user's processes may not be watched; run as root to include them");
	if (!err || err == -ENOMEM)
		return err;
	if (!opener.spec)
		return pr_fail(err, "these events do not count on those CPUs; change -C");
	pr_debug("perf_event_open: %s", strerror(-err));
	return pr_fail(err, "cannot open %s%s: %s", opener.spec->is_default ? "an event" : "event ",
		       opener.spec->is_default ? "" : opener.spec->name, why_failed(&opener, err));
}

int event_fds__try_open(struct event_fds *fds, struct event_specs *specs,
			const struct target *target)
{
	return open_all(&(struct opener){ fds, specs, target });
}

void event_fds__close(struct event_fds *fds)
{
	close_from(fds, 0);
	array__deinit(&fds->all);
}

int event_fds__select(struct event_fds *subset, const struct event_fds *fds, bool is_backward,
		      const struct id_list *cpus)
{
	array__for_each(event, &fds->all) {
		if (event->is_backward == is_backward &&
		    (!cpus || id_list__has(cpus, event->cpu)) && array__push(&subset->all, *event))
			return -ENOMEM;
	}
	return 0;
}

static int control_one(const struct event_fd *event, unsigned long request)
{
	if (ioctl(event->fd, request, 0))
		return pr_fail(last_error(), "cannot switch an event on or off: %m");
	return 0;
}

static int control(const struct event_fds *fds, unsigned long request)
{
	int err = 0;

	array__for_each(event, &fds->all)
		err = err ?: control_one(event, request);
	return err;
}

int event_fds__switch(const struct event_fds *fds, const struct event_specs *specs,
		      const char *name, bool on)
{
	bool is_known = false;
	int err = 0;

	array__for_each(event, &fds->all) {
		if (name && !streq(specs->all.items[event->spec].name, name))
			continue;
		is_known = true;
		err = err   ?:
			      control_one(event,
					  on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE);
	}
	return is_known || !name ? err : -ENOENT;
}

int event_fds__enable(const struct event_fds *fds)
{
	return control(fds, PERF_EVENT_IOC_ENABLE);
}

int event_fds__disable(const struct event_fds *fds)
{
	return control(fds, PERF_EVENT_IOC_DISABLE);
}

int event_fds__connect(const struct event_fds *fds, u32 event, int map)
{
	array__for_each(each, &fds->all) {
		if (each->spec == event && bpf_map_update_elem(map, &each->cpu, &each->fd, BPF_ANY))
			return pr_fail(last_error(),
				       "cannot put a bpf-output event in its map: %m");
	}
	return 0;
}

u64 event_fds__count_lost(const struct event_fds *fds, const struct event_specs *specs)
{
	u64 lost = 0, words[5];

	array__for_each(event, &fds->all) {
		u64 format = specs->all.items[event->spec].attr.read_format;
		ssize_t size;

		if ((format & (PERF_FORMAT_LOST | PERF_FORMAT_GROUP)) != PERF_FORMAT_LOST ||
		    event->is_backward)
			continue;
		size = read(event->fd, words, sizeof(words));
		if (size >= (ssize_t)sizeof(u64))
			lost += words[size / sizeof(u64) - 1];
	}
	return lost;
}
