# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# For tests and benchmarks of the agent.
# shellcheck source=hooked.sh
. "$TESTS/hooked.sh"

# shellcheck disable=SC2034 # for the tests
STAGED=$BUILD/tests/tools/staged.bpf.o

agent_has_started() {
	grep -q serving agent.log || ! kill -0 "$AGENT"
}

# launch_agent COMMAND...: sets AGENT to its pid, and URL. What it says goes to agent.log.
launch_agent() {
	need_root
	need curl
	: >agent.log
	in_background "$@" 2>>agent.log
	AGENT=$PID
	eventually agent_has_started
	assert_grep serving agent.log
	URL=$(sed -n 's,.*serving \(.*\)/metrics.*,\1,p' agent.log)
}

# start_agent [OPTION...]: on any free port.
start_agent() {
	launch_agent perf-bpf agent --listen 0 "$@"
}

# It must end well, or a sanitizer's report would go unseen.
stop_agent() {
	kill "$AGENT"
	wait "$AGENT" || fail "the agent ended with status $?: $(cat agent.log)"
}

# get PATH [CURL-OPTION...]
get() {
	curl -sSf --noproxy '*' --max-time 60 "${@:2}" "$URL$1"
}

# status_of PATH [CURL-OPTION...]: 000 if there is no answer.
status_of() {
	curl -s --noproxy '*' --max-time 60 -o body -w '%{http_code}' "${@:2}" "$URL$1" || true
}

scrape() {
	get /metrics "$@" >metrics
}

# metric PREFIX: the sum of the series in "metrics" that begin with perf_bpf_PREFIX.
metric() {
	PREFIX=perf_bpf_$1 awk 'index($0, ENVIRON["PREFIX"]) == 1 { sum += $NF } END { print sum + 0 }' metrics
}

# has_reached PREFIX VALUE [CURL-OPTION...]: for "eventually".
has_reached() {
	scrape "${@:3}" && awk "BEGIN { exit !($(metric "$1") >= $2) }"
}

nr_saves_is() {
	[ "$(grep -Ec 'wrote the last|cannot' agent.log)" = "$1" ]
}

# Returns once it has written its recording, or failed to.
save() {
	local nr

	nr=$(grep -Ec 'wrote the last|cannot' agent.log) || true
	kill -USR2 "$AGENT"
	eventually nr_saves_is $((nr + 1))
}
