# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# What the tests of the recorder share. Other programs may be coming and going on the machine.

export WORKLOAD=$BUILD/examples/workload HEAVY='bpf_prog_[0-9a-f]{16}_hash_heavy'

# An emulated CPU does little but take the samples at a higher rate.
RATE=10000
[ -z "${PERF_BPF_GUEST:-}" ] || RATE=500
export RATE

# When a test ends, what it started is killed, and the commands in UNDO are run.
STARTED=()
trap 'kill -9 "${STARTED[@]}" 2>/dev/null || true; eval "${UNDO:-}"' EXIT

# start NAME COMMAND...: in the background, with its output in NAME.out. Sets PID.
start() {
	local name=$1
	shift
	"$@" >"$name.out" 2>&1 &
	PID=$!
	STARTED+=("$PID")
}

# await COMMAND...: until it succeeds.
await() {
	local deadline=$((SECONDS + 120))

	until "$@" >await.out 2>&1; do
		[ $SECONDS -lt $deadline ] || fail "waited in vain for: $*"$'\n'"$(tail -n 5 ./*.out)"
		sleep 0.02
	done
}

# start_workload_under COMMAND...: such as taskset.
start_workload_under() {
	start workload "$@" "$WORKLOAD" 300
	await grep -q '^running' workload.out
	WORKLOAD_PID=$PID WORKLOAD_ID=$(sed -n 's/^running classify, id //p' workload.out)
	export WORKLOAD_PID WORKLOAD_ID
}

start_workload() {
	start_workload_under env
}

stop_workload() {
	kill "$WORKLOAD_PID"
	wait "$WORKLOAD_PID" || true
}

# start_recorder NAME OPTION...: into NAME.data. Returns, with RECORDER set, once it is sampling.
start_recorder() {
	local name=$1
	shift
	rm -f "$name.pid"
	# shellcheck disable=SC2016 # the inner shell expands them
	start "$name" perf-bpf record -o "$name.data" "$@" -- sh -c 'echo $$ >"$0"; exec sleep 300' \
		"$name.pid"
	RECORDER=$PID
	await test -s "$name.pid"
	STARTED+=("$(cat "$name.pid")")
}

end_recorder_by() {
	kill "-$1" "$RECORDER"
	wait "$RECORDER"
}

stop_recorder() {
	end_recorder_by INT
}

is_frozen() {
	! grep -h '^State' "/proc/$1/task/"*/status | grep -v stopped
}

freeze() {
	kill -STOP "$1"
	await is_frozen "$1"
}

# samples FILE: how many it has.
samples() {
	perf-bpf report --stats -i "$1" 2>/dev/null | awk '/SAMPLE events/ && !n { n = $3 } END { print n + 0 }'
}

# rows FILE KEYS [OPTION...]: "SAMPLES KEY..." for each row of the flat report, by $READER or by us.
rows() {
	local file=$1 keys=$2
	shift 2
	"${READER:-perf-bpf}" report --stdio -n --no-children -g none -i "$file" -s "$keys" "$@" |
		awk '/^# Samples/ { event++ } /^ *[0-9.]+%/ { $1 = ""; print event substr($0, 1) }' |
		sort | cut -d ' ' -f 2-
}

# count_of REGEX FILE [KEYS]: the samples in the rows that match.
count_of() {
	rows "$2" "${3:-sym}" | { grep -E -- "$1" || true; } | awk '{ sum += $1 } END { print sum + 0 }'
}

has_samples_in() {
	[ "$(count_of "$1" "$2" 2>/dev/null)" -ge "${3:-1}" ]
}

# saved REGEX FILE: the ids of the saved programs that have such a function, by perf's reading.
saved() {
	"${PERFS[-1]}" report --header-only -i "$2" |
		awk -v want="_$1 addr" '/^# bpf_prog_info/ { id = $3 + 0 } $0 ~ want { print id }'
}

# assert_annotates FILE: the workload's hottest line is there, with its text and its code.
assert_annotates() {
	perf-bpf annotate --format json -i "$1" hash_heavy 2>annotate.err >annotate.json
	jq -r '.functions[0] | (.lines | max_by(.self).text), .insns[].text' annotate.json >annotated
	assert_grep 'MULTIPLIER|3 \* ROUNDS' <(head -n 1 annotated)
	assert_grep 'mul' annotated
}

# assert_perfs_agree FILE: each perf reads it in silence, and has our count for each kernel symbol.
assert_perfs_agree() {
	local perf options=()

	# With /proc/kcore, perf maps all of the running kernel's module area, and can then miss a
	# program that the recording puts there. A copy of kallsyms keeps it from opening that.
	if [ -e /proc/kcore ]; then
		grep -v '\[bpf\]$' /proc/kallsyms >kallsyms.copy
		options=(--kallsyms kallsyms.copy)
	fi

	rows "$1" sym 2>ours.err | grep -F '[k]' >ours
	assert_quiet ours.err
	for perf in "${PERFS[@]}"; do
		READER=$perf rows "$1" sym "${options[@]}" 2>theirs.err | grep -F '[k]' >theirs
		assert_empty theirs.err
		diff ours theirs
	done
}

# with_caps perfmon,bpf COMMAND...: as a user who has those and no others.
with_caps() {
	local caps=-all${1:+,+${1//,/,+}}
	shift
	setpriv --bounding-set="$caps" --inh-caps=-all "$@"
}
