# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# What the tests of trace and of scriptlets share.

# The tests of one run share a cache, so that vmlinux.h is made once.
export XDG_CACHE_HOME=${PWD%/*}/cache
export SCRIPTLETS=$TESTS/scriptlets MARKS=$BUILD/tests/scriptlets/marks.o

need_tracing() {
	need_root
	[ -r /sys/kernel/btf/vmlinux ] || skip "the kernel has no BTF"
}

# trace ARGUMENT...: into the file "out". Nothing may go wrong or be lost.
trace() {
	perf-bpf trace -o out "$@" 2>err || fail "trace $* failed: $(cat err)"
	assert_empty err
}

# events: each line of "out" without its time, duration, thread and padding.
events() {
	sed -E 's/^ *[0-9.?]+ \([^)]*\): [^ ]+ +//; s/\) += /) = /' out
}

# printed: what went to a scriptlet's stdout.
printed() {
	sed -n 's/.* __bpf_stdout__: //p' out
}

# marks: the numbers of the marks of tests/tools/calls.c, on one line.
marks() {
	sed -n 's/.* getpgid(pid: -\([0-9]*\)).*/\1/p' out | xargs
}

# eventually COMMAND...
eventually() {
	local try
	for ((try = 0; try < 2400; try++)); do
		! "$@" || return 0
		sleep 0.025
	done
	fail "gave up waiting for: $*"
}

# start_stranger: a process that is no target makes mark 1 again and again, until the test ends.
start_stranger() {
	(while sleep 0.01; do calls storm 1; done) &
	# shellcheck disable=SC2064 # the id is wanted now
	trap "kill $!" EXIT
}
