# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# For tests and benchmarks that drive tools/hooked.c.
# shellcheck source=zoo.sh
. "$TESTS/zoo.sh"

# make_cgroup PATH: one that ends with the test. Sets CGROUP to its folder.
make_cgroup() {
	CGROUP_ROOT=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
	[ -w "$CGROUP_ROOT" ] || skip "cgroup2 is not mounted"
	CGROUP=$CGROUP_ROOT$1
	mkdir "$CGROUP"
	at_exit "eventually rmdir '$CGROUP'"
}

prepare_for_hooks() {
	need_root
	make_cgroup "/perf-bpf-test-$$"
}

# start_hooked [OPTION VALUE]... WORK HOOK...: in CGROUP, until it is stopped. Sets PID and ID[HOOK].
start_hooked() {
	local options=()

	while [[ $1 == -* ]]; do
		options+=("$1" "$2")
		shift 2
	done
	start_loader "${HOOKED:-hooked}" -g "$CGROUP" "${options[@]}" "$1" 600 "${@:2}"
}

# bill_of HOOK FILE FILTER: jq's FILTER on the row of that program or filter, in the JSON of progs.
bill_of() {
	local row=".id == ${ID[$1]:-0}"

	[ "$1" != seccomp ] || row='.type == "seccomp" and .loader == "hooked"'
	[ "$1" != socket_filter ] || row='.type == "socket_filter" and .name == "(filter)"'
	jq -er ".programs[] | select($row) | $3" "$2"
}
