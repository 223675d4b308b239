# SPDX-License-Identifier: GPL-2.0-only
# The examples in the manual. One after a "$" must run; one after a "#" needs more than a test has.
. "$TESTS/balancer.sh"

DOCS=$TESTS/../../../Documentation

sudo() {
	"$@"
}

perf() {
	perf-bpf "${@:2}"
}

# run_examples PAGE: with long waits cut short. The output of the Nth is in out.N.
run_examples() {
	local example nr=0

	while read -r example; do
		nr=$((nr + 1))
		eval "$example" >"out.$nr" 2>err </dev/null || [[ $example == *' /none' ]] ||
			fail "${1##*/}: $example: $(cat err)"
		assert_no_grep 'does not support|no sample passes' err
	done < <(sed -En 's/^ +\$ ((sudo )?(perf bpf|sed|clang) .*)/\1/p' "$1" |
		sed -E 's/(sleep|-d|--duration) [0-9]+m?/\1 0.2/')
}

# source_after NAME: the walk-through's code that is to be saved under that name.
source_after() {
	sed -En "/ \`\`$1\`\`:\$/,/^[A-Z]/s/^(  |\$)//p" "$DOCS/walkthrough.rst" | tail -n +3 >"$1"
}

test_the_walkthrough_finds_the_line_and_confirms_the_fix() {
	need_root
	need clang
	source_after count.c
	source_after sum.bpf.c
	run_examples "$DOCS/walkthrough.rst"

	assert_grep 'sys_enter_read .* count\.c:11$' out.2
	assert_grep '% in htab_map_update_elem \(map reads\)' out.3
	perf-bpf diff old.data new.data --prog sys_enter_read --by line >lines
	assert_grep '^better .*bpf_map_update_elem' lines
	assert_grep '^better .* sys_enter_read' out.6
	assert_grep sys_enter_read report.html
	assert_grep '^worse .* sum ' out.10
	assert_grep '^worse .* sum$' out.11
}

test_the_checks_for_ci_run() {
	need_root
	printf '%s\n' '#include <linux/bpf.h>' \
		'__attribute__((section("xdp"))) int pass(void) { return XDP_PASS; }' >pass.c
	compile_bpf pass.c old.o
	cp old.o new.o
	echo '{}' >maps.json
	{ pcap_header 00000065 && bytes 00000000 00000000 0000001c 0000001c "$DATAGRAM"; } >traffic.pcap
	# Whether the check passes is a matter of time.
	run_examples <(sed 's/ --fail-above 5//' "$DOCS/ci.rst")
	assert_eq "$(cat out.2 out.5 | xargs)" 'true true'
}

test_the_examples_of_each_page_run() {
	local page copy

	need_root
	need clang
	in_background "$BUILD/examples/workload" 300 >/dev/null
	start_zoo two_maps:none
	perf-bpf record -q --run-stats -o made.data -- "$BUILD/examples/workload" 0.5 >/dev/null
	cp "$TESTS/../examples/scriptlets/hello.c" .

	for page in "$DOCS"/perf-bpf*.rst; do
		for copy in perf old new web1 web2; do
			cp made.data $copy.data
		done
		run_examples "$page"
	done
}

test_links_lead_somewhere() {
	local link nr=0

	cd "$DOCS/.." || exit
	while read -r link; do
		[ -e "$link" ] || fail "a link leads to $link, which does not exist"
		nr=$((nr + 1))
	done < <(grep -oP '\]\(\K[^)]+' README.md; grep -ohP '<\K[a-z-]+\.rst(?=>`_)' Documentation/*.rst | sed 's,^,Documentation/,')
	assert_between $nr 30 1000 links
}
