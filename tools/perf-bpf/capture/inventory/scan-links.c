// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where each BPF link leads. While we hold a link, its owner's close() does not detach it, so each
 * is closed before anything slow, such as reading BTF or an ELF file.
 */
#include <bpf/btf.h>
#include <linux/netfilter.h>
#include <linux/perf_event.h>

#include "capture/event/pmu.h"
#include "capture/inventory/scan.h"
#include "format/attr.h"

struct link {
	int fd;
	union link_info info;
	char name[PATH_MAX];
};

static void attach(struct scan *scan, const struct link *link, const char *hook, const char *target)
{
	scan__attach(scan, link->info.prog_id, (struct attach_point){ hook, target });
}

/* Names come only on a second call, whose other fields must be zero. This closes the link. */
static const char *ask_name(struct link *link, union link_info *request)
{
	int err;

	link->name[0] = '\0';
	err = bpf__get_info(link->fd, request);
	close_fd(&link->fd);
	return err ? "" : link->name;
}

static int compare_progs(const void *a, const void *b)
{
	return compare(((const struct listed_prog *)a)->id, ((const struct listed_prog *)b)->id);
}

/*
 * The program's expected attach type, or 0. Only this tells a session from a plain probe, and no
 * info call gives it.
 */
static u32 expected_attach_type(struct scan *scan, struct link *link)
{
	struct listed_prog key = { link->info.prog_id };
	const struct listed_prog *prog;

	close_fd(&link->fd);
	if (!scan->progs.nr)
		scan__check(scan, lister__progs(scan->lister, &scan->progs));
	if (!scan->progs.nr)
		return 0;
	prog = bsearch(&key, scan->progs.items, scan->progs.nr, sizeof(key), compare_progs);
	return prog ? prog->attach_type : 0;
}

static const char *unknown_hook(struct scan *scan, const char *kind, u32 attach_type)
{
	return scan__printf(scan, "%s (attach type %u)", kind, attach_type);
}

/* An older kernel gives no count. */
static const char *functions(struct scan *scan, u32 count)
{
	return count ? scan__printf(scan, "%u function%s", count, count == 1 ? "" : "s") : "";
}

static const char *type_name(const struct btf *btf, u32 type_id)
{
	const struct btf_type *type = btf ? btf__type_by_id(btf, type_id) : NULL;

	return (type ? btf__name_by_offset(btf, type->name_off) : NULL) ?: "";
}

static void raw_tracepoint_link(struct scan *scan, struct link *link)
{
	union link_info request = { .known.raw_tracepoint = { (uintptr_t)link->name, PATH_MAX } };
	struct bpf_prog_info prog;

	if (bpf__prog_info(link->info.prog_id, &prog))
		attach(scan, link, prog.type == BPF_PROG_TYPE_TRACING ? "tp_btf" : "raw_tp",
		       ask_name(link, &request));
}

static const char *tracing_hook(struct scan *scan, u32 attach_type, u32 prog_type)
{
	if (prog_type == BPF_PROG_TYPE_EXT)
		return "freplace";

	switch (attach_type) {
	case BPF_TRACE_FENTRY:
		return "fentry";
	case BPF_TRACE_FEXIT:
		return "fexit";
	case BPF_MODIFY_RETURN:
		return "fmod_ret";
	case BPF_LSM_MAC:
		return "lsm";
	case ATTACH_TRACE_FSESSION:
		return "fsession";
	case ATTACH_FENTRY_MULTI:
		return "fentry_multi";
	case ATTACH_FEXIT_MULTI:
		return "fexit_multi";
	case ATTACH_FSESSION_MULTI:
		return "fsession_multi";
	default:
		return unknown_hook(scan, "tracing", attach_type);
	}
}

static void tracing_link(struct scan *scan, struct link *link)
{
	const typeof(link->info.known.tracing) *to = &link->info.known.tracing;
	struct attach_point point = {};
	struct bpf_prog_info prog;
	const struct btf *kernel = NULL;

	close_fd(&link->fd);
	if (!bpf__prog_info(link->info.prog_id, &prog))
		return;
	point.hook = tracing_hook(scan, to->attach_type, prog.type);

	/* The target's id is that of a BTF object or of a program, and the link does not say which. */
	if (prog.attach_btf_obj_id == to->target_obj_id)
		kernel = scan__kernel_btf(scan, to->target_obj_id);
	if (kernel) {
		point.target = type_name(kernel, to->target_btf_id);
		if (starts_with(point.target, "bpf_lsm_") && to->attach_type == BPF_LSM_MAC)
			point.target += strlen("bpf_lsm_");
	} else if (bpf__prog_info(to->target_obj_id, &prog)) {
		struct btf *btf = btf__load_from_kernel_by_id(prog.btf_id);

		point.prog_id = prog.id;
		point.target = scan__printf(scan, "%s", type_name(btf, to->target_btf_id));
		btf__free(btf);
	}
	scan__attach(scan, link->info.prog_id, point);
}

static void tracing_multi_link(struct scan *scan, struct link *link)
{
	u32 type = link->info.tracing_multi.attach_type ?: expected_attach_type(scan, link);

	attach(scan, link, type ? tracing_hook(scan, type, BPF_PROG_TYPE_TRACING) : "tracing_multi",
	       functions(scan, link->info.tracing_multi.count));
}

static void cgroup_link(struct scan *scan, struct link *link)
{
	u32 type = link->info.known.cgroup.attach_type;
	u64 id = link->info.known.cgroup.cgroup_id;
	const char *hook = cgroup_hook__name(type);

	/* The id is 0 once a cgroup is removed. */
	if (!id)
		return;

	/* scan__cgroups() has asked the cgroups that we can see about the hooks that we know. */
	if (hook && (scan->recent_loads || hash_index__find_u64(&scan->cgroups, id)))
		return;
	attach(scan, link, hook ?: unknown_hook(scan, "cgroup", type),
	       scan__printf(scan, "cgroup id %llu", id));
}

static void iterator_link(struct scan *scan, struct link *link)
{
	union link_info request = { .known.iter = { (uintptr_t)link->name, PATH_MAX } };

	attach(scan, link, "iter", ask_name(link, &request));
}

static const char *event_name(struct scan *scan, u32 type, u64 config)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	const char *name = attr__generic_name(type, config);
	struct pmu pmu;

	if (!name && pmu__of_type(&pmu, NULL, type, &names))
		return scan__printf(scan, "%s/config=%#llx/", pmu.name, config);

	/* The two clocks are handed on to PMUs of their own, which sysfs does not list. */
	return name ?: attr__generic_name(PERF_TYPE_SOFTWARE, config) ?: "";
}

static void perf_event_link(struct scan *scan, struct link *link)
{
	static const u32 fd_types[] = {
		[PERF_LINK_UPROBE] = BPF_FD_TYPE_UPROBE,
		[PERF_LINK_URETPROBE] = BPF_FD_TYPE_URETPROBE,
		[PERF_LINK_KPROBE] = BPF_FD_TYPE_KPROBE,
		[PERF_LINK_KRETPROBE] = BPF_FD_TYPE_KRETPROBE,
		[PERF_LINK_TRACEPOINT] = BPF_FD_TYPE_TRACEPOINT,
	};
	union link_info request = { .perf.probe = { (uintptr_t)link->name, PATH_MAX } };
	const typeof(link->info.perf) *perf = &link->info.perf;

	if (perf->type == PERF_LINK_EVENT) {
		attach(scan, link, "perf_event",
		       event_name(scan, perf->event.type, perf->event.config));
	} else if (perf->type && perf->type < ARRAY_SIZE(fd_types)) {
		struct probe probe = { fd_types[perf->type], ask_name(link, &request) };

		if (perf->type != PERF_LINK_TRACEPOINT) {
			probe.offset = request.perf.probe.offset;
			probe.addr = request.perf.probe.addr;
		}
		scan__probe(scan, link->info.prog_id, &probe);
	} else if (perf->type) {
		attach(scan, link, "perf_link", scan__printf(scan, "of type %u", perf->type));
	} else {
		scan__check(scan, array__push(&scan->vague_links, link->info.prog_id));
	}
}

static void kprobes_link(struct scan *scan, struct link *link)
{
	const char *hook = "kprobe_multi";

	if (link->info.kprobes.flags & MULTI_PROBE_RETURNS)
		hook = "kretprobe_multi";
	else if (expected_attach_type(scan, link) == ATTACH_KPROBE_SESSION)
		hook = "kprobe_session";
	attach(scan, link, hook, functions(scan, link->info.kprobes.count));
}

static void uprobes_link(struct scan *scan, struct link *link)
{
	union link_info request = { .uprobes = { (uintptr_t)link->name, .path_size = PATH_MAX } };
	const char *path = ask_name(link, &request), *hook = "uprobe_multi";
	u32 count = link->info.uprobes.count;

	if (link->info.uprobes.flags & MULTI_PROBE_RETURNS)
		hook = "uretprobe_multi";
	else if (expected_attach_type(scan, link) == ATTACH_UPROBE_SESSION)
		hook = "uprobe_session";
	attach(scan, link, hook,
	       scan__printf(scan, "%s, %u place%s", path, count, count == 1 ? "" : "s"));
}

static void netfilter_link(struct scan *scan, struct link *link)
{
	static const char *const hooks[] = { "prerouting", "input", "forward", "output",
					     "postrouting" };
	const typeof(link->info.netfilter) *at = &link->info.netfilter;

	attach(scan, link, "netfilter",
	       scan__printf(scan, "%s %s", at->family == NFPROTO_IPV6 ? "ip6" : "ip",
			    at->hook < ARRAY_SIZE(hooks) ?
				    hooks[at->hook] :
				    scan__printf(scan, "hook %u", at->hook)));
}

static void describe_link(struct scan *scan, struct link *link)
{
	switch (link->info.type) {
	case BPF_LINK_TYPE_RAW_TRACEPOINT:
		return raw_tracepoint_link(scan, link);
	case BPF_LINK_TYPE_TRACING:
		return tracing_link(scan, link);
	case LINK_TYPE_TRACING_MULTI:
		return tracing_multi_link(scan, link);
	case BPF_LINK_TYPE_CGROUP:
		return cgroup_link(scan, link);
	case BPF_LINK_TYPE_ITER:
		return iterator_link(scan, link);
	case BPF_LINK_TYPE_PERF_EVENT:
		return perf_event_link(scan, link);
	case BPF_LINK_TYPE_KPROBE_MULTI:
		return kprobes_link(scan, link);
	case LINK_TYPE_UPROBE_MULTI:
		return uprobes_link(scan, link);
	case LINK_TYPE_NETFILTER:
		return netfilter_link(scan, link);

	/* These do not say which namespace they are in, so scan__networks() asks the other end. */
	case BPF_LINK_TYPE_NETNS:
	case BPF_LINK_TYPE_XDP:
	case LINK_TYPE_TCX:
	case LINK_TYPE_NETKIT:
	/* And scan__maps() finds these. */
	case BPF_LINK_TYPE_STRUCT_OPS:
	case LINK_TYPE_SOCKMAP:
		return;
	default:
		return attach(scan, link, "link",
			      scan__printf(scan, "of type %u", link->info.type));
	}
}

void scan__links(struct scan *scan)
{
	for (u32 id = scan->recent_loads ? scan->last_link : 0; !bpf_link_get_next_id(id, &id);) {
		struct link link;

		link.fd = bpf_link_get_fd_by_id(id);
		if (link.fd < 0)
			continue;
		if (!scan->recent_loads)
			scan->last_link = id;

		memset(&link.info, 0, sizeof(link.info));
		if (!bpf__get_info(link.fd, &link.info))
			describe_link(scan, &link);
		close_fd(&link.fd);
	}
}
