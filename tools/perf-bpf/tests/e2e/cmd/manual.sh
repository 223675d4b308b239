# SPDX-License-Identifier: GPL-2.0-only
# The examples in the manual. One after a "$" must run; one after a "#" needs more than a test has.
. "$TESTS/zoo.sh"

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
	done < <(sed -En 's/^ +\$ ((sudo )?(perf bpf|sed) .*)/\1/p' "$1" |
		sed -E 's/(sleep|-d|--duration) [0-9]+m?/\1 0.2/')
}

test_the_walkthrough_finds_the_line_and_confirms_the_fix() {
	need_root
	need clang
	sed -En '/^\.\. code:: c/,/^[A-Z]/s/^(  |$)//p' "$DOCS/walkthrough.rst" | tail -n +2 >count.c
	run_examples "$DOCS/walkthrough.rst"

	assert_grep 'sys_enter_read .* count\.c:11$' out.2
	assert_grep '% in htab_map_update_elem \(map reads\)' out.3
	perf-bpf diff old.data new.data --prog sys_enter_read --by line >lines
	assert_grep '^better .*bpf_map_update_elem' lines
	assert_grep '^better .* sys_enter_read' out.6
	assert_grep sys_enter_read report.html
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
