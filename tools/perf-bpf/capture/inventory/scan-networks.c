// SPDX-License-Identifier: GPL-2.0-only
/* XDP, tc and the hooks of a network namespace itself, in every namespace that can be reached. */
#include <fcntl.h>
#include <linux/pkt_cls.h>
#include <linux/tc_act/tc_bpf.h>
#include <sched.h>
#include <sys/stat.h>

#include "base/log.h"
#include "capture/inventory/netlink.h"
#include "capture/inventory/scan.h"

#define TC_PROG_TYPES (BIT(BPF_PROG_TYPE_SCHED_CLS) | BIT(BPF_PROG_TYPE_SCHED_ACT))
#define NETWORK_PROG_TYPES                                                            \
	(TC_PROG_TYPES | BIT(BPF_PROG_TYPE_XDP) | BIT(BPF_PROG_TYPE_FLOW_DISSECTOR) | \
	 BIT(BPF_PROG_TYPE_SK_LOOKUP))

struct network {
	struct scan *scan;
	const char *scope;
	int socket;
	struct hash_index devices; /* their names, by index */
};

static struct attach_point point_at(const struct network *net, const char *hook, const char *device,
				    const char *side)
{
	return (struct attach_point){
		hook, side ? scan__printf(net->scan, "%s %s", device, side) : device, net->scope
	};
}

static struct cursor dump(struct network *net, u16 type, const void *request, size_t size,
			  struct buf *reply)
{
	netlink__dump(net->socket, type, request, size, reply);
	scan__check(net->scan, reply->err);
	return cursor__over(reply->data, reply->len, false);
}

static void visit_device(struct network *net, int index, struct cursor attrs)
{
	const char *name = scan__printf(net->scan, "%s", netlink__string(attrs, IFLA_IFNAME));
	const char *kind = netlink__string(netlink__attr(attrs, IFLA_LINKINFO), IFLA_INFO_KIND);
	struct cursor xdp = netlink__attr(attrs, IFLA_XDP);
	struct scan *scan = net->scan;

	scan__check(scan, hash_index__add_u64(&net->devices, index, (void *)name));
	scan__attach(scan, netlink__u32(xdp, IFLA_XDP_DRV_PROG_ID),
		     point_at(net, "xdp", name, NULL));
	scan__attach(scan, netlink__u32(xdp, IFLA_XDP_SKB_PROG_ID),
		     point_at(net, "xdp", name, "generic"));
	scan__attach(scan, netlink__u32(xdp, IFLA_XDP_HW_PROG_ID),
		     point_at(net, "xdp", name, "offload"));

	if (!scan__has(scan, BPF_PROG_TYPE_SCHED_CLS))
		return;
	scan__query(scan, index, ATTACH_TCX_INGRESS, point_at(net, "tcx", name, "ingress"));
	scan__query(scan, index, ATTACH_TCX_EGRESS, point_at(net, "tcx", name, "egress"));
	if (streq(kind, "netkit")) {
		scan__query(scan, index, ATTACH_NETKIT_PRIMARY,
			    point_at(net, kind, name, "primary"));
		scan__query(scan, index, ATTACH_NETKIT_PEER, point_at(net, kind, name, "peer"));
	}
}

static void visit_devices(struct network *net)
{
	struct ifinfomsg device = {};
	struct buf reply __autobuf = {};
	struct cursor in = dump(net, RTM_GETLINK, &device, sizeof(device), &reply), attrs;

	while (netlink__next_message(&in, &device, sizeof(device), &attrs))
		visit_device(net, device.ifi_index, attrs);
}

/* Each kind of filter has its own number for its list of actions. */
static struct cursor actions_of(const char *kind, struct cursor options)
{
	static const struct {
		const char *kind;
		u16 attr;
	} lists[] = {
		{ "bpf", TCA_BPF_ACT },		  { "u32", TCA_U32_ACT },
		{ "basic", TCA_BASIC_ACT },	  { "flower", TCA_FLOWER_ACT },
		{ "matchall", TCA_MATCHALL_ACT }, { "fw", TCA_FW_ACT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		if (streq(kind, lists[i].kind))
			return netlink__attr(options, lists[i].attr);
	}
	return (struct cursor){};
}

static void visit_filter(struct network *net, struct cursor attrs, struct attach_point point)
{
	const char *kind = netlink__string(attrs, TCA_KIND);
	struct cursor options = netlink__attr(attrs, TCA_OPTIONS);
	struct cursor actions = actions_of(kind, options), action;
	u16 order;

	if (streq(kind, "bpf"))
		scan__attach(net->scan, netlink__u32(options, TCA_BPF_ID), point);

	point.hook = "tc_action";
	while (netlink__next_attr(&actions, &order, &action)) {
		if (streq(netlink__string(action, TCA_ACT_KIND), "bpf"))
			scan__attach(net->scan,
				     netlink__u32(netlink__attr(action, TCA_ACT_OPTIONS),
						  TCA_ACT_BPF_ID),
				     point);
	}
}

static void visit_filters(struct network *net, int index, u32 parent, const char *side)
{
	const char *device = hash_index__find_u64(&net->devices, index) ?: "?";
	struct tcmsg filter = { .tcm_ifindex = index, .tcm_parent = parent };
	struct buf reply __autobuf = {};
	struct cursor in = dump(net, RTM_GETTFILTER, &filter, sizeof(filter), &reply), attrs;

	while (netlink__next_message(&in, &filter, sizeof(filter), &attrs))
		visit_filter(net, attrs, point_at(net, "tc", device, side));
}

static void visit_queues(struct network *net)
{
	struct tcmsg queue = {};
	struct buf reply __autobuf = {};
	struct cursor in = dump(net, RTM_GETQDISC, &queue, sizeof(queue), &reply), attrs;

	while (netlink__next_message(&in, &queue, sizeof(queue), &attrs)) {
		const char *kind = netlink__string(attrs, TCA_KIND);
		int index = queue.tcm_ifindex;

		if (streq(kind, "clsact") || streq(kind, "ingress"))
			visit_filters(net, index, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_INGRESS),
				      "ingress");
		else if (queue.tcm_handle)
			visit_filters(net, index, queue.tcm_handle, kind);
		if (streq(kind, "clsact"))
			visit_filters(net, index, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS),
				      "egress");
	}
}

/* The calling thread is in the namespace @fd. */
static void visit_network(struct scan *scan, int fd, const char *scope)
{
	int socket __autoclose = netlink__open();
	struct network net = { scan, scope, socket };

	scan__query(scan, fd, BPF_FLOW_DISSECTOR, point_at(&net, "flow_dissector", "", NULL));
	scan__query(scan, fd, BPF_SK_LOOKUP, point_at(&net, "sk_lookup", "", NULL));
	if (socket < 0)
		return;

	visit_devices(&net);
	if (scan->prog_types & TC_PROG_TYPES)
		visit_queues(&net);
	hash_index__deinit(&net.devices);
}

/*
 * Marks a namespace as visited. Returns its inode number, or 0 if it is gone or was visited
 * already.
 */
static u64 claim(struct scan *scan, struct hash_index *seen, const char *path)
{
	struct stat file;

	if (stat(path, &file) || hash_index__find_u64(seen, file.st_ino))
		return 0;
	scan__check(scan, hash_index__add_u64(seen, file.st_ino, seen));
	return file.st_ino;
}

static void enter_and_visit(struct scan *scan, const char *path, const char *scope)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && !setns(fd, CLONE_NEWNET))
		visit_network(scan, fd, scope);
}

static void visit_others(struct scan *scan, struct hash_index *seen)
{
	/* Those with a name go first, so that they are shown by it. */
	array__for_each(mount, &scan->mounts) {
		if (streq(mount->type, "nsfs") && claim(scan, seen, mount->path))
			enter_and_visit(scan, mount->path,
					scan__printf(scan, "netns %s", basename(mount->path)));
	}
	array__for_each(pid, &scan->pids) {
		const char *path = scan__printf(scan, "/proc/%u/ns/net", *pid);
		u64 inode = claim(scan, seen, path);

		if (inode)
			enter_and_visit(scan, path, scan__printf(scan, "netns %llu", inode));
	}
}

void scan__networks(struct scan *scan)
{
	const char *path = "/proc/thread-self/ns/net";
	int home __autoclose = open(path, O_RDONLY | O_CLOEXEC);
	struct hash_index seen = {};

	if (home < 0 || !(scan->prog_types & NETWORK_PROG_TYPES))
		return;

	claim(scan, &seen, path);
	visit_network(scan, home, "");

	/*
	 * Enter other namespaces only if we can return, since a command that we start must run in
	 * the original one.
	 */
	if (!setns(home, CLONE_NEWNET)) {
		visit_others(scan, &seen);
		if (setns(home, CLONE_NEWNET))
			scan__check(scan, pr_fail(last_error(),
						  "cannot return to our network namespace: %m"));
	}
	hash_index__deinit(&seen);
}
