# SPDX-License-Identifier: GPL-2.0-only
# The rarer hooks that a recording names. progs.sh has the usual ones.
. "$TESTS/zoo.sh"

look() {
	perf-bpf record -q -a -- true
	perf-bpf progs -i perf.data --all --format json >out
}

# start_late_link KIND: sets ID[late].
start_late_link() {
	in_background late-links "$1" >said 2>&1
	eventually test -s said
	grep -qx '[0-9]*' said || skip "$(cat said)"
	ID[late]=$(cat said)
}

test_netfilter() {
	enter_namespaces
	start_late_link netfilter
	look
	assert_attached out late 'netfilter ip6 forward'
}

test_many_uprobes() {
	need_root
	start_late_link uprobes
	look
	assert_attached out late "uretprobe_multi $(realpath "$(command -v late-links)"), 2 places"
}

test_uprobe_session() {
	need_root
	start_late_link uprobe-session
	look
	assert_attached out late "uprobe_session $(realpath "$(command -v late-links)"), 2 places"
}

test_kprobe_session() {
	need_guest 6.12
	start_late_link kprobes
	ID[plain]=${ID[late]}
	rm said
	start_late_link kprobe-session
	look
	assert_attached out plain 'kprobe_multi 1 function'
	assert_attached out late 'kprobe_session 1 function'
}

test_lsm_cgroup() {
	need_guest
	mkdir /sys/fs/cgroup/{attached,linked}
	at_exit 'rmdir /sys/fs/cgroup/{attached,linked}'
	start_zoo on_lsm_cgroup:cgroup:/sys/fs/cgroup/attached
	ID[attached]=${ID[on_lsm_cgroup]}
	start_zoo on_lsm_cgroup:linkto:/sys/fs/cgroup/linked
	look
	assert_attached out attached 'lsm_cgroup /attached'
	assert_attached out on_lsm_cgroup 'lsm_cgroup /linked'
}
