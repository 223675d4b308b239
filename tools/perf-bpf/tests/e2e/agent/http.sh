# SPDX-License-Identifier: GPL-2.0-only
# Whom the agent serves, and its limits.
. "$TESTS/serving.sh"

# Sets FD to a connection to the agent.
connect() {
	exec {FD}<>"/dev/tcp/127.0.0.1/${URL##*:}"
}

test_it_listens_on_loopback_and_only_reads() {
	local method

	enter_namespaces
	ip link set lo up
	launch_agent perf-bpf agent
	assert_eq "$(ss -Hltn | awk '{ print $4 }')" 127.0.0.1:9477
	refuses 'cannot listen on .*in use' perf-bpf agent

	for method in POST PUT DELETE; do
		assert_eq "$(status_of /metrics -X $method)" 405 $method
	done
	assert_eq "$(status_of /metrics -I) $(status_of /healthz) $(status_of /)" '200 200 200'
	assert_eq "$(status_of /../../etc/passwd --path-as-is) $(status_of /debug/pprof/heap)" '404 404'
	for seconds in 0 -1 301 nan 1e99 ''; do
		assert_eq "$(status_of "/debug/pprof/profile?seconds=$seconds")" 400 "seconds=$seconds"
	done
	stop_agent

	launch_agent perf-bpf agent --listen :9477
	eventually grep -q 'give --token-file' agent.log
	stop_agent
}

test_bad_options_are_refused() {
	need_root
	refuses 'not an address' perf-bpf agent --listen example:9477
	refuses 'not an address' perf-bpf agent --listen 65536
	refuses 'give both' perf-bpf agent --tls-cert cert
	refuses 'cannot read none' perf-bpf agent --token-file none
	echo >token
	refuses 'one word' perf-bpf agent --token-file token
	refuses 'not a certificate' perf-bpf agent --listen 0 --tls-cert token --tls-key token
}

test_tls_and_a_token() {
	local path

	need openssl
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=agent \
		-addext subjectAltName=IP:127.0.0.1 -keyout key -out cert 2>openssl.err
	printf '\xef\xbb\xbfsesame\r\n' >token
	start_agent --tls-cert cert --tls-key key --token-file token

	scrape --cacert cert --oauth2-bearer sesame
	assert_grep '^perf_bpf_cpus' metrics
	for path in /metrics /debug/pprof/profile / /none; do
		assert_eq "$(status_of $path --cacert cert)" 401 "$path without a token"
	done
	assert_eq "$(status_of /metrics --cacert cert --oauth2-bearer sesamE)" 401
	assert_eq "$(status_of /metrics --cacert cert --oauth2-bearer sesam)" 401
	assert_eq "$(status_of /healthz --cacert cert)" 200
	assert_eq "$(URL=${URL/https/http} status_of /healthz)" 000 'without TLS'
	stop_agent
}

is_refused_a_profile() {
	[ "$(status_of '/debug/pprof/profile?seconds=0.1')" = 429 ]
}

test_slow_huge_and_many_requests() {
	local -a waiting=()
	local status=0 fd

	start_agent -F 997
	assert_eq "$(status_of /metrics -H "X: $(printf '%020000d' 0)")" 431 'a huge header'
	assert_eq "$(status_of "/$(printf '%020000d' 0)")" 414 'a huge path'

	for _ in $(seq 8); do
		connect
		printf 'GET /debug/pprof/profile?seconds=300 HTTP/1.0\r\n\r\n' >&"$FD"
		waiting+=("$FD")
	done
	eventually is_refused_a_profile

	for _ in $(seq 200); do
		connect
	done
	scrape

	# A request that keeps coming is cut off all the same.
	connect
	(for _ in $(seq 100); do printf G && sleep 0.5; done) 1>&"$FD" 2>sender.err &
	read -rt 40 _ <&"$FD" 2>reader.err || status=$?
	assert_eq $status 1 'the status of a read, which is over 128 after its time limit'

	scrape
	assert_eq "$(metric lost_samples_total)" 0
	stop_agent
	for fd in "${waiting[@]}"; do
		assert_grep '^HTTP/1.. 503' <(cat <&"$fd")
	done
}
