# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# What every end-to-end test starts with. Any command that fails, fails the test.
set -Eeuo pipefail
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR

export LC_ALL=C PATH=$BUILD:$BUILD/tests/tools:$PATH:/usr/sbin:/sbin
export FIXTURES=$TESTS/fixtures

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*" >&2
	exit 77
}

need() {
	# Debian 13 has libbpf-tools under other names.
	if ! command -v "$1" >/dev/null && command -v "$1-libbpf" >/dev/null; then
		mkdir -p "$HOME/renamed"
		ln -s "$(command -v "$1-libbpf")" "$HOME/renamed/$1"
		PATH=$PATH:$HOME/renamed
	fi
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

# For a test that records, loads programs or mounts. tests/run starts it again when its turn comes.
need_root() {
	[ "$(id -u)" = 0 ] || skip "recording needs root"
	[ -z "${ASK_FOR_TURN:-}" ] || { : >"$ASK_FOR_TURN" && exit 1; }
}

# For a test that changes sysctls or wants more than any kernel gives. scripts/vmtest runs it, with
# the guest's series, such as 6.12, in PERF_BPF_GUEST. need_guest [SERIES] may insist on one.
need_guest() {
	[ -n "${PERF_BPF_GUEST:-}" ] || skip "scripts/vmtest runs it"
	[ "${1:-$PERF_BPF_GUEST}" = "$PERF_BPF_GUEST" ] || skip "it is for Linux $1"
}

# Likewise, but one kernel is enough: unless it is named, vmtest runs it in just one of its guests.
need_any_guest() {
	need_guest "${PERF_BPF_GUEST:-}"
}

# also_in_guest [SERIES]: marks a test that runs anywhere as one for scripts/vmtest too.
# Guests are some 20 times slower.
also_in_guest() {
	:
}

need_corpus() {
	CORPUS=${PERF_BPF_SHARED:-}/corpus
	[ -f "$CORPUS/MANIFEST.tsv" ] || skip "PERF_BPF_SHARED names no folder with a corpus"
}

# Sets PERFS to the installed perf and the one that PERF_BPF_PEER names, the newer last.
need_perf() {
	PERFS=()
	! perf version >/dev/null 2>&1 || PERFS+=(perf)
	[ ! -x "${PERF_BPF_PEER:-}" ] || PERFS+=("$PERF_BPF_PEER")
	[ ${#PERFS[@]} -gt 0 ] || skip "perf is not installed"
}

assert_eq() {
	[ "$1" = "$2" ] || fail "${3:-value}: got '$1', want '$2'"
}

# assert_between VALUE LOW HIGH [WHAT]
assert_between() {
	awk -v v="$1" -v lo="$2" -v hi="$3" 'BEGIN { exit !(v != "" && v >= lo && v <= hi) }' ||
		fail "${4:-value}: got '$1', want $2 to $3"
}

# assert_grep REGEX FILE
assert_grep() {
	grep -Eq -- "$1" "$2" || fail "no /$1/ in $2:"$'\n'"$(head -n 40 "$2")"
}

assert_no_grep() {
	local status=0
	grep -E -- "$1" "$2" || status=$?
	[ "$status" != 0 ] || fail "unwanted /$1/ in $2"
	[ "$status" = 1 ] || fail "cannot look for /$1/ in $2"
}

# It reads, since a pipe has no size.
assert_empty() {
	local text
	text=$(head -n 40 "$1" | tr '\0' ' ' && echo .) || fail "cannot read $1"
	[ "$text" = . ] || fail "$1 is not empty:"$'\n'"${text%.}"
}

# As assert_empty, but for the note on frames without names, which any stripped library can cause.
assert_quiet() {
	assert_empty <(sed '/^perf-bpf: warning: frames have no names in /d' "$1")
}

# refuses REGEX COMMAND...: it fails without crashing, and says why in one line that matches.
refuses() {
	local regex=$1 status=0
	shift
	"$@" >refused.out 2>refused.err || status=$?
	assert_between "$status" 1 2 "status of $*"
	assert_grep "$regex" refused.err
	assert_eq "$(wc -l <refused.err)" 1 "lines in '$(cat refused.err)'"
}

# need_perf_from 6.12: sets PERF to the newest perf, unless that is older.
need_perf_from() {
	need_perf
	PERF=${PERFS[-1]}
	printf '%s\n' "$1" "$("$PERF" version | cut -d ' ' -f 3)" | sort -VC ||
		skip "no perf $1 or later; PERF_BPF_PEER can name one"
}

# assert_documented FAMILY MEMBER [COMMAND]: the family's page has each option that COMMAND lacks.
assert_documented() {
	local option

	for option in $(perf-bpf "$1" "$2" --help | grep -Eo '^ +(-., )?--[[:alnum:]-]+' | grep -o -- '--.*'); do
		[[ ${3:-} && $(perf-bpf "$3" --help) == *" $option "* ]] ||
			assert_grep "$option([ ,\`]|$)" "$TESTS/../../../Documentation/perf-bpf-$1.rst"
	done
	[ -n "${option:-}" ] || fail "$1 $2 --help lists no options"
}
