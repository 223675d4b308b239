# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# For tests of live programs. Other people's may be loaded too, so they pick theirs out by id.

declare -gA ID
CLEANUP=:
trap 'eval "$CLEANUP"' EXIT

at_exit() {
	CLEANUP="{ $1; } 2>/dev/null || true; $CLEANUP"
}

# Starts the calling test again, with a network and mounts of its own.
enter_namespaces() {
	need_root
	need ip
	if [ -z "${IN_NAMESPACES:-}" ]; then
		# shellcheck disable=SC2016 # the inner shell expands them
		IN_NAMESPACES=1 exec unshare --mount --net bash -c '. "$TESTS/lib.sh"; . "$1"; "$2"' \
			test "${BASH_SOURCE[1]}" "${FUNCNAME[1]}"
	fi
	mount -t bpf bpf /sys/fs/bpf
	mountpoint -q /sys/kernel/tracing || mount -t tracefs tracefs /sys/kernel/tracing
	mkdir -p /run/netns
	mount -t tmpfs tmpfs /run/netns
}

# eventually COMMAND...: until it succeeds, for as long as a very busy machine could need.
eventually() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		[ "$SECONDS" -lt "$deadline" ] || return 1
		sleep 0.05
	done
}

# in_background COMMAND...: it ends with the test at the latest. Sets PID.
in_background() {
	"$@" &
	PID=$!
	at_exit "kill $PID"
}

read_ids() {
	local name id
	while read -r name id; do
		# shellcheck disable=SC2034 # for the tests
		[ -z "$id" ] || ID[$name]=$id
	done <"$1"
}

zoo_has_started() {
	grep -qx ready "$1" || ! kill -0 "$PID" 2>/dev/null
}

# start_loader COMMAND...: one that prints "NAME ID" lines and then "ready". Sets PID and ID[NAME].
start_loader() {
	local out
	need_root
	out=$(mktemp -p .)
	in_background "$@" >"$out"
	eventually zoo_has_started "$out"
	assert_grep '^ready' "$out"
	read_ids "$out"
}

# start_zoo PROGRAM[:HOW[:WHERE]]...: see tools/zoo.c.
start_zoo() {
	start_loader zoo 600 "$@"
}

# start_tail_calls SIZE SLOT...: see tools/tail-calls.c.
start_tail_calls() {
	start_loader tail-calls fill "$@"
}

stop() {
	kill "$@"
	wait "$@" || true
}

# field FILE PROGRAM FILTER: jq's FILTER on that program's row.
field() {
	jq -r --argjson id "${ID[$2]}" ".programs[] | select(.id == \$id) | $3" "$1"
}

# assert_attached FILE PROGRAM TEXT
assert_attached() {
	assert_eq "$(field "$1" "$2" '.attach | join("; ")')" "$3" "where $2 is attached"
}
