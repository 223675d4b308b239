# SPDX-License-Identifier: GPL-2.0-only
# bench and verify.
# shellcheck source=../tests/balancer.sh
. "$TESTS/balancer.sh"

# change OLD NEW: prints the verdict and the change in percent.
change() {
	perf-bpf bench "$@" --prog balance --maps maps.json --format json |
		jq -r '.changes[0] | "\(.verdict) \(.change_percent)"'
}

# Nearly all of the program is its loop, so 3% more rounds take 3% longer.
bench_verdicts() {
	local trial trials=20

	need_root
	service 10.0.0.2 80 6 >maps.json
	build_balancer old.o -DROUNDS=400
	build_balancer slower.o -DROUNDS=412
	for ((trial = 0; trial < trials; trial++)); do
		echo "same $(change old.o old.o)"
		echo "slower $(change old.o slower.o)"
	done >verdicts
	target "noise against itself, of $trials" "$(grep -c '^same noise' verdicts || true)" '>= 19'
	target "3% found, of $trials" "$(grep -c '^slower worse' verdicts || true)" '>= 18'
	for ((trial = 0; trial < trials; trial++)); do
		perf-bpf bench old.o old.o --maps maps.json --format json 2>/dev/null |
			jq 'all(.changes[]; .verdict == "noise")'
	done >tables
	target "the same, all ten programs at once" "$(grep -c true tables || true)" '>= 19'
	figure "mean change found, %" "$(awk '/^slower/ { sum += $3; nr++ } END { print sum / nr }' verdicts)"
	measure perf-bpf perf-bpf bench old.o slower.o --prog balance --maps maps.json
	target "seconds" "${WALL[perf-bpf]}" '<= 2'
}

bench_verify() {
	need_root
	build_balancer usual.o -DROUNDS=1000
	build_balancer long.o -DROUNDS=100000
	[ "$(perf-bpf verify --format json long.o --prog balance | jq '.programs[0].verified_insns')" -gt 800000 ] ||
		skip "  not measured: this verifier does not visit every round of a loop"
	measure "9,000 instructions" perf-bpf verify usual.o --prog balance
	measure "900,000 instructions" perf-bpf verify long.o --prog balance
	target "times the memory" "${RSS[900,000 instructions]} / ${RSS[9,000 instructions]}" '<= 2'
}
