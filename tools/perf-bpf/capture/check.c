// SPDX-License-Identifier: GPL-2.0-only
#include "capture/check.h"

#include <bpf/btf.h>
#include <bpf_perf.h>

#include "capture/bpf/copier.h"
#include "capture/bpf/info.h"
#include "capture/count/prog-meter.h"
#include "capture/event/fds.h"
#include "capture/inventory/map-lister.h"
#include "capture/scriptlet/compiler.h"
#include "capture/synth/cgroups.h"
#include "capture/synth/kernel-symbols.h"
#include "capture/system/host-view.h"
#include "capture/system/kernfs.h"
#include "capture/system/privilege.h"
#include "capture/system/tracefs.h"

#define SOME_PERIOD 1000000
#define TEST_PROG OUR_PROG_PREFIX "check"

/* Each returns 0 if it works. Either way it may set @detail. */
typedef int (*probe_fn)(const struct privilege *privilege, const char **detail);

static int try_event(u32 type, u64 config, enum perf_access access)
{
	struct event_specs specs __cleanup(event_specs__deinit) = {};
	struct event_fds opened __cleanup(event_fds__close) = {};
	struct target target __cleanup(target__deinit) = {};
	struct event_spec *spec = event_specs__add(&specs, "", type, config);
	int err;

	if (!spec)
		return -ENOMEM;
	spec->attr.disabled = true;
	spec->attr.sample_period = SOME_PERIOD;
	spec->has_level = spec->is_default = true;
	if (access == ACCESS_USER)
		event_spec__exclude_kernel(spec);

	err = target__init(&target, &(struct target_opts){}, access == ACCESS_CPU ? 0 : getpid());
	err = err ?: event_fds__try_open(&opened, &specs, &target);
	return !err && spec->attr.type != type ? -EOPNOTSUPP : err;
}

static int try_sampling(const struct privilege *privilege, enum perf_access access,
			const char **detail)
{
	int err = try_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, access);

	if (err == -ENOSYS)
		*detail = "the kernel has no perf events; use one with CONFIG_PERF_EVENTS";
	else if (err)
		*detail = privilege__why_no_sampling(privilege, access);
	return err;
}

static int probe_user(const struct privilege *privilege, const char **detail)
{
	return try_sampling(privilege, ACCESS_USER, detail);
}

static int probe_kernel(const struct privilege *privilege, const char **detail)
{
	return try_sampling(privilege, ACCESS_KERNEL, detail);
}

static int probe_machine(const struct privilege *privilege, const char **detail)
{
	return try_sampling(privilege, ACCESS_CPU, detail);
}

static int probe_cycles(const struct privilege *privilege, const char **detail)
{
	int err = try_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, ACCESS_USER);

	if (err == -EACCES || err == -EPERM)
		*detail = privilege__why_no_sampling(privilege, ACCESS_USER);
	else if (err)
		*detail = "cpu-clock stands in, but misses code that runs with interrupts off; "
			  "use --run-stats for that, or give the VM a PMU";
	return err;
}

static int probe_tracepoints(const struct privilege *privilege __unused_arg, const char **detail)
{
	int root __autoclose = tracefs__open();
	int err = root;
	char line[8];

	if (root >= 0)
		err = kernfs__read_line(root, line, sizeof(line), "events/header_page");
	if (err)
		*detail = tracefs__why_unreadable(err);
	return err;
}

static int probe_jit(const struct privilege *privilege, const char **detail)
{
	*detail = privilege->is_jit_off ? WHY_NO_JIT : NULL;
	return privilege->is_jit_off ? -EOPNOTSUPP : 0;
}

/* @bpf_lines may be NULL. */
static int read_kallsyms(const struct privilege *privilege, struct buf *bpf_lines,
			 const char **detail)
{
	struct kernel_symbols symbols __cleanup(kernel_symbols__deinit) = {};
	int err;

	kernel_symbols__start(&symbols, false);
	err = kernel_symbols__wait(&symbols);
	if (err || !symbols.start) {
		*detail = privilege__why_no_addresses(privilege);
		return err ?: -EPERM;
	}
	return bpf_lines ? kernel_symbols__read_rest(&symbols, bpf_lines) : 0;
}

static int probe_addresses(const struct privilege *privilege, const char **detail)
{
	return read_kallsyms(privilege, NULL, detail);
}

/* Adds the BTF of the test program. Returns the id of its function's type. */
static int describe_test_prog(struct btf *btf)
{
	int result = btf__add_int(btf, "int", sizeof(int), BTF_INT_SIGNED);
	int prototype = result < 0 ? result : btf__add_func_proto(btf, result);

	return prototype < 0 ? prototype :
			       btf__add_func(btf, TEST_PROG, BTF_FUNC_STATIC, prototype);
}

/*
 * Loads a test program. Its type needs CAP_BPF, since kallsyms never lists unprivileged programs.
 */
static int load_test_prog(void)
{
	static const struct bpf_insn nothing[] = { { BPF_ALU64 | BPF_MOV | BPF_K },
						   { BPF_JMP | BPF_EXIT } };
	struct btf *btf = btf__new_empty();
	int type = btf ? describe_test_prog(btf) : -ENOMEM, fd;
	struct bpf_func_info func = { .type_id = type };

	LIBBPF_OPTS(bpf_prog_load_opts, opts);

	if (type > 0 && !btf__load_into_kernel(btf)) {
		opts.prog_btf_fd = btf__fd(btf);
		opts.func_info = &func;
		opts.func_info_cnt = 1;
		opts.func_info_rec_size = sizeof(func);
	}
	fd = bpf_prog_load(BPF_PROG_TYPE_TRACEPOINT, TEST_PROG, "GPL", nothing, ARRAY_SIZE(nothing),
			   &opts);
	btf__free(btf);
	return fd;
}

/*
 * We cannot read the sysctls that keep programs out of kallsyms without privilege, so load one and
 * look.
 */
static int probe_names(const struct privilege *privilege, const char **detail)
{
	struct buf lines __autobuf = {};
	int fd __autoclose = -1, err;

	if (!bpf__may_list_progs())
		return probe_addresses(privilege, detail);

	fd = load_test_prog();
	err = read_kallsyms(privilege, &lines, detail);
	if (err)
		return err;
	if (fd < 0 || strstr(buf__string(&lines), TEST_PROG)) {
		*detail = "from kallsyms";
		return 0;
	}
	*detail = "kallsyms leaves programs out; add CAP_SYS_ADMIN, or set "
		  "net.core.bpf_jit_kallsyms=1 and net.core.bpf_jit_harden=0";
	return -EPERM;
}

static int probe_code(const struct privilege *privilege, const char **detail)
{
	int fd __autoclose = bpf__may_list_progs() ?: load_test_prog();
	struct prog *prog __autofree = NULL;
	int err = fd < 0 ? fd : prog__fetch(fd, &prog);

	if (err) {
		*detail = privilege__why_no_programs(privilege);
		return err;
	}
	if (prog__func(prog, 0).code)
		return 0;
	*detail = prog->code_withheld ? privilege__why_no_addresses(privilege) : WHY_NO_JIT;
	return -EPERM;
}

/* It is loaded but not attached, since a check must slow nobody. */
static int probe_copier(const struct privilege *privilege, const char **detail)
{
	struct bpf_copier *copier = NULL;
	int err = bpf__may_list_progs() ?: bpf_copier__new(&copier);

	*detail = "by fentry";
	if (!err && bpf_copier__load(copier, HOOK_FENTRY)) {
		*detail = "at the exit of system calls, since the kernel refuses fentry";
		err = bpf_copier__load(copier, HOOK_SYS_EXIT);
	}
	if (err)
		*detail = privilege__why_no_copier(privilege, err);
	bpf_copier__delete(copier);
	return err;
}

static int probe_run_stats(const struct privilege *privilege, const char **detail)
{
	int fd __autoclose = bpf_enable_stats(BPF_STATS_RUN_TIME);

	if (fd == -EPERM)
		*detail = privilege__why_no_programs(privilege);
	else if (fd < 0)
		*detail = "the kernel has no BPF_ENABLE_STATS; use Linux 5.8 or later";
	return min(fd, 0);
}

static int probe_maps(const struct privilege *privilege, const char **detail)
{
	struct buf fills __autobuf = {};
	struct lister *lister;
	int err = bpf__may_list_progs();

	if (err) {
		*detail = privilege__why_no_programs(privilege);
		return err;
	}
	lister = lister__new();
	err = lister ? lister__fills(lister, U32_MAX, 0, &fills) : -ENOMEM;
	lister__delete(lister);
	if (err && access(KERNEL_BTF, R_OK))
		*detail = "there is no " KERNEL_BTF "; mount sysfs, or use a kernel with BTF";
	else if (err)
		*detail = "the kernel does not run our iterator; use Linux 5.13 or later";
	return err;
}

static int probe_container_names(const struct privilege *privilege __unused_arg,
				 const char **detail)
{
	int err = containers__check_names();

	if (err)
		*detail =
			"their runtime's files are out of sight; mount the host's /var/log/pods and "
			"/var/log/containers, or /var/lib/docker/containers";
	return err;
}

/* The kernel asks for the privilege before it looks at the request. */
static int probe_hooks(const struct privilege *privilege __unused_arg, const char **detail)
{
	u32 nr_progs = 0;

	if (bpf_prog_query(-1, BPF_CGROUP_INET_INGRESS, 0, NULL, NULL, &nr_progs) != -EPERM)
		return 0;
	*detail = "the kernel does not tell what is on a cgroup or device; add CAP_NET_ADMIN";
	return -EPERM;
}

static int probe_loaders(const struct privilege *privilege, const char **detail)
{
	*detail = privilege__why_no_loaders(privilege);
	return *detail ? -EPERM : 0;
}

static int probe_objects(const struct privilege *privilege, const char **detail)
{
	*detail = privilege__why_no_objects(privilege);
	return *detail ? -EPERM : 0;
}

static int probe_tracing(const struct privilege *privilege, const char **detail)
{
	*detail = privilege__why_no_tracing(privilege);
	if (!*detail && access(KERNEL_BTF, R_OK))
		*detail = WHY_NO_BTF;
	return *detail ? -EOPNOTSUPP : 0;
}

static int probe_meter(const struct privilege *privilege, const char **detail)
{
	int fd __autoclose = bpf__may_list_progs() ?: load_test_prog();
	struct prog_meter meter = {};
	struct buf why __autobuf = {};
	int err = fd < 0 ? fd : prog_meter__load(&meter, fd, TEST_PROG, 1, &why);

	if (fd < 0)
		*detail = privilege__why_no_programs(privilege);
	else if (meter.probes.lacks_helper)
		*detail =
			"the kernel lacks the bpf_perf_event_read_value helper; use one that has it";
	else if (err)
		*detail = "the kernel refuses fentry and fexit; use one that allows them";
	prog_probes__close(&meter.probes);
	return err;
}

/*
 * Sharing needs the same kernel features as stat -b, so test those. Opening a shared counter would
 * pin a map.
 */
static int probe_sharing(const struct privilege *privilege, const char **detail)
{
	int err = probe_meter(privilege, detail);

	if (err)
		return err;
	err = bperf_attr_map__check(NULL, NULL);
	if (err >= 0 || err == -ENOENT)
		return 0;
	if (err == -ENODEV)
		*detail = "no bpffs is mounted; run 'mount -t bpf bpf /sys/fs/bpf'";
	else
		*detail = BPF_PERF_DEFAULT_ATTR_MAP_PATH " in bpffs is of no use; remove it";
	return err;
}

int checks__run(struct check checks[NR_CHECKS])
{
	static const struct {
		struct check check;
		probe_fn probe;
		const char *(*why_not)(void); /* instead, where privilege plays no part */
	} probes[NR_CHECKS] = {
		{ { "user", "Sample user space" }, probe_user },
		{ { "kernel", "Sample the kernel and BPF", true }, probe_kernel },
		{ { "machine", "Sample the whole machine" }, probe_machine },
		{ { "cycles", "Sample hardware cycles" }, probe_cycles },
		{ { "tracepoints", "Record tracepoints" }, probe_tracepoints },
		{ { "kernel-names", "Name kernel functions" }, probe_addresses },
		{ { "jit", "Tell programs apart", true }, probe_jit },
		{ { "bpf-names", "Name programs already loaded", true }, probe_names },
		{ { "bpf-code", "Save code and lines" }, probe_code },
		{ { "kernel-capture", "Save short-lived programs" }, probe_copier },
		{ { "run-stats", "Count and time runs" }, probe_run_stats },
		{ { "prog-counters", "Count events inside programs" }, probe_meter },
		{ { "shared-counters", "Share counters" }, probe_sharing },
		{ { "trace", "Trace calls and scriptlets" }, probe_tracing },
		{ { "compiler", "Compile scriptlets" }, .why_not = compiler__why_unusable },
		{ { "maps", "Watch maps" }, probe_maps },
		{ { "hooks", "Find network and cgroup hooks" }, probe_hooks },
		{ { "loaders", "Find programs' loaders" }, probe_loaders },
		{ { "objects", "Find loaders' object files" }, probe_objects },
		{ { "host-processes", "See the host's processes" },
		  .why_not = host_view__why_no_processes },
		{ { "host-network", "See the host's network" },
		  .why_not = host_view__why_no_network },
		{ { "host-cgroups", "See the host's cgroups" },
		  .why_not = host_view__why_no_cgroups },
		{ { "host-pins", "See the host's pins" }, .why_not = host_view__why_no_pins },
		{ { "container-names", "Name containers and pods" }, probe_container_names },
	};
	struct privilege privilege = privilege__probe();

	for (int i = 0; i < NR_CHECKS; i++) {
		struct check *check = &checks[i];
		int err;

		*check = probes[i].check;
		if (probes[i].why_not) {
			check->detail = probes[i].why_not();
			check->works = !check->detail;
			continue;
		}
		err = probes[i].probe(&privilege, &check->detail);
		if (err == -ENOMEM)
			return err;
		check->works = !err;
	}
	return 0;
}
