# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# What the tests and benchmarks of stat share.
. "$TESTS/recording.sh"

declare -gA SESSIONS

# begin_session NAME TOOL OPTION...: "TOOL stat" in the background, which prints into NAME.csv.
begin_session() {
	local name=$1 tool=$2
	shift 2
	rm -f "$name.pid" "$name.gate"
	mkfifo "$name.gate"
	# shellcheck disable=SC2016 # the inner shell expands them
	start "$name" "$tool" stat -x, -o "$name.csv" "$@" -- \
		sh -c 'echo $$ >"$0.pid"; read -r _ <"$0.gate"' "$name"
	SESSIONS[$name]=$PID
}

# As await, but it starts no process to wait with, since each takes a guest long.
until_that() {
	local deadline=$((SECONDS + 120))

	[ -p silence ] || mkfifo silence
	until "$@"; do
		[ $SECONDS -lt $deadline ] || fail "waited in vain for: $*"
		read -rt 0.02 _ <>silence || true
	done
}

is_counting_or_dead() {
	[ -s "$1.pid" ] || ! kill -0 "${SESSIONS[$1]}"
}

await_sessions() {
	local name
	for name; do
		until_that is_counting_or_dead "$name"
		[ -s "$name.pid" ] || fail "$name did not start: $(cat "$name.out")"
		STARTED+=("$(<"$name.pid")")
	done
}

# start_session NAME TOOL OPTION...: returns once it is counting.
start_session() {
	begin_session "$@"
	await_sessions "$1"
}

end_sessions() {
	local name
	for name; do
		echo >"$name.gate"
		wait "${SESSIONS[$name]}"
	done
}

kill_session() {
	kill -9 "${SESSIONS[$1]}" "$(<"$1.pid")"
	wait "${SESSIONS[$1]}" || true
}

is_stopped() {
	[[ $(<"/proc/$1/status") == *'(stopped)'* ]]
}

# hold COMMAND...: one that stops itself. Sets HELD.
hold() {
	start held "$@"
	HELD=$PID
	until_that is_stopped "$HELD"
}

run_held() {
	kill -CONT "$HELD"
	wait "$HELD"
}

# value_of EVENT FILE: its first count in the output of -x,.
value_of() {
	awk -F , -v event="$1" '$3 == event { print $1; exit }' "$2"
}

# assert_near VALUE WANTED PERCENT WHAT
assert_near() {
	echo "$4: $1 beside $2"
	awk -v v="$1" -v w="$2" -v p="$3" 'BEGIN { exit !(w + 0 > 0 && (v - w) ^ 2 <= (w * p / 100) ^ 2) }' ||
		fail "$4: got '$1', want '$2' within $3%"
}

# assert_agree PERCENT FILE FILE EVENT...
assert_agree() {
	local percent=$1 ours=$2 theirs=$3 event
	shift 3
	for event; do
		assert_near "$(value_of "$event" "$ours")" "$(value_of "$event" "$theirs")" "$percent" \
			"$event in $ours and $theirs"
	done
}

# own_mounts: runs the rest of the test in a mount namespace of its own, without any bpffs.
own_mounts() {
	need_root
	if [ -z "${HAS_OWN_MOUNTS:-}" ]; then
		# shellcheck disable=SC2016 # the inner shell expands them
		HAS_OWN_MOUNTS=1 exec unshare -m bash -c '. "$TESTS/lib.sh"; . "$1"; "$2"' test \
			"${BASH_SOURCE[1]}" "${FUNCNAME[1]}"
	fi
	umount -a -t bpf
}

# Sets PERF to one that was built with --bpf-counters and -b.
need_sharing_perf() {
	for PERF in "${PERF_BPF_PEER:-}" "$(command -v perf)"; do
		[ ! -x "$PERF" ] || ! grep -aq bpf-attr-map "$PERF" || return 0
	done
	skip "no perf has --bpf-counters; PERF_BPF_PEER can name one"
}

# make_cgroups NAME...: children before their parents, and only in a guest.
make_cgroups() {
	# Until some controller is on, new cgroups lack even perf_event, which needs no asking for.
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	mkdir -p "${@/#//sys/fs/cgroup/}"
	UNDO="wait; rmdir ${*/#//sys/fs/cgroup/}"
}
