# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# Two measures of how far we can stand in for perf 6.12: its flags, and its own shell tests.

# Prints a line for each flag in a command's help: its letter, its name, or both.
flags_in_help() {
	sed -En 's/^ {2,8}(-[[:alnum:]],?)? ?(--[[:alnum:]_-]+)?([ =[].*)?$/\1 \2/p' | tr -d , | grep -e -
}

# check_flags COMMAND: each of perf's flags is ours too, or is refused with a reason, and
# differences.rst has the count.
check_flags() {
	local -i nr=0 nr_ours=0 nr_refused
	local spellings flag unexplained=

	need_perf_from 6.12
	[[ $("$PERF" version) == *' 6.12'* ]] || skip "the count is of perf 6.12's flags"
	perf-bpf "$1" --help | flags_in_help | tr ' ' '\n' >ours
	{ "$PERF" "$1" -h 2>&1 || true; } | flags_in_help >perfs

	while read -r spellings; do
		nr_refused=0
		for flag in $spellings; do
			! grep -qxF -e "$flag" -e "--${flag#--no-}" ours || continue
			nr_refused+=1
			! perf-bpf "$1" "$flag" 2>err || fail "$1 takes $flag, which its help lacks"
			grep -qF -- "does not support $flag: " err || unexplained+=" $flag"
		done
		nr+=1 nr_ours+=$((nr_refused == 0))
	done <perfs
	assert_eq "$unexplained" "" "flags of $1 that are refused without a reason"
	assert_grep "^$1 +$nr_ours +$nr( |$)" "$TESTS/../../../Documentation/differences.rst"
}

# A perf that sends the commands that we share to perf-bpf.
make_stand_in() {
	mkdir -p stand-in
	cat >stand-in/perf <<-EOF
		#!/bin/sh
		case \$1 in
		record | report | script | annotate | diff | stat) exec "$BUILD/perf-bpf" "\$@" ;;
		esac
		exec "$PERF_BPF_PEER" "\$@"
	EOF
	chmod +x stand-in/perf
}

# Some of the tests name /dev/null as their recording, so they get a /dev of their own.
run_apart() {
	# shellcheck disable=SC2016 # the inner shell expands them
	timeout -k 1 "${TEST_TIMEOUT:-300}" unshare --mount sh -ec '
		mkdir -p dev
		mount -t tmpfs none dev
		cp -a /dev/null /dev/zero /dev/urandom /dev/fd /dev/stdin /dev/stdout /dev/stderr dev
		mount --move dev /dev
		exec "$@"' sh "$@"
}

# passes_perfs_test NAME [SKIPPED]: runs it from the source tree that PERF_BPF_PEER was built in. A
# test passes even if it skips a part, so the parts that say so must match the regex SKIPPED, which
# is for those that perf itself skips here.
passes_perfs_test() {
	local script=${PERF_BPF_PEER:-}

	script=${script%/*}/tests/shell/$1.sh
	[ -f "$script" ] || skip "PERF_BPF_PEER names no perf with its source beside it"
	need_root
	make_stand_in
	PATH=$PWD/stand-in:$PATH run_apart "$script" >log 2>&1 || fail "$1 failed: $(tail -n 40 log)"
	assert_no_grep '\[Fail' log
	assert_empty <(grep -aiF '[skip' log | grep -Ev -- "${2:-^$}")
}
