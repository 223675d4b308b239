# SPDX-License-Identifier: GPL-2.0-only
# The HTML page and the SVG, in browsers. A browser is slow to start, so each test runs many checks, which
# are in tests/page/. They take the right figures from the commands.
# shellcheck source=../../exporting.sh
. "$TESTS/exporting.sh"
# shellcheck source=../../balancer.sh
. "$TESTS/balancer.sh"

lb() {
	perf-bpf "$1" -i "$FIXTURES/lb.data" --symfs "$PWD" "${@:2}"
}

# A function that is in 5.5% of the samples, but for 0.9% only in frames that are too thin to draw.
# One stack is 120 frames deep.
make_thin_recording() {
	printf 'ffffffff8100%s T %s\n' 0000 common 0100 needle 0200 _end >kallsyms
	{
		printf '%s\n' callchains 'mmap ffffffff ffffffff81000000 1000 0 [kernel.kallsyms]' 'comm 1 busy'
		awk 'BEGIN {
			for (i = 0; i < 180; i++)
				printf "comm %x rare%d\nsample %x ffffffff81000100\n", i + 2, i, i + 2
			for (i = 0; i < 19817; i++)
				print "sample 1 ffffffff81000" (i < 920 ? "100" : "000")
			for (i = 0; i < 120; i++)
				chain = chain " ffffffff81000010"
			for (i = 0; i < 3; i++)
				print "sample 1" chain
		}'
	} | forge thin.data
}

make_pages() {
	local long
	long=$(printf 'long_name_%.0s' {1..15})
	export SOURCE_DATE_EPOCH=1700000000

	lb export -o lb.html
	lb export --weight samples -o samples.html
	perf-bpf progs -i "$FIXTURES/lb.data" -v --format json >lb.json
	hot amd64 -o hot.svg
	perf-bpf export -i "$FIXTURES/hot-amd64.data" -i "$FIXTURES/hot-arm64.data" --symfs "$PWD" -o hosts.html
	perf-bpf export -i "$FIXTURES/staged-old.data" -i "$FIXTURES/staged-new.data" --symfs "$PWD" -o builds.html
	perf-bpf diff "$FIXTURES"/maps-{old,new}.data --lines -o diff.html --format json >diff.json
	perf-bpf diff "$FIXTURES"/lb.data{,} --symfs "$PWD" -o same.html >same.txt

	# One program is named as the other's id. That one's time would round up if it were rounded twice.
	sed -E "s/\"on_uprobe\"/\"$(jq .programs[0].id lb.json)\"/g
		s/(\"ns_per_run\": ?)[0-9.]+/\\11132.5/; s/(\"run_time\": ?\")[0-9]+/\\11132/" lb.html >digits.html
	sed -E 's/("weight": ?)[0-9]+/\10/g' lb.html >unsampled.html

	make_thin_recording
	perf-bpf export -i thin.data --kallsyms kallsyms -o thin.svg
	perf-bpf export -i thin.data --kallsyms kallsyms --weight samples -o thin.html

	# Names that have nowhere to break, and text that tries to be markup.
	make_hostile_recordings
	hostile --title "</title><b>$long" -o hostile.html
	perf-bpf export -i lines.data --symfs "$PWD" -o long.html
	sed -i "s/cpu-clock/$long/g; s/classify_packets_with_a_long_name/$long/g" long.html
} 2>warnings

test_in_chromium() {
	need_chromium
	make_pages
	node "$TESTS/page/check.js" "$BROWSER" recordings.js
}

# Firefox takes twice as long, so it gets the checks of layout, input and history, which browsers differ in.
test_in_firefox() {
	need_browser firefox-esr firefox
	make_pages
	node "$TESTS/page/check.js" "$BROWSER" recordings.js 'opens with|a click|Back|a range of|keyboard|stays text|fits|SVG|diff'
}

test_of_bench_and_verify() {
	need_chromium
	need_root
	build_balancer old.o -DUNROLLED -DROUNDS=40
	build_balancer new.o -DUNROLLED -DROUNDS=400
	build_balancer refused.o -DUNCHECKED
	service 10.0.0.2 80 6 >maps.json

	perf-bpf bench old.o new.o --prog balance --maps maps.json -d 0.3 -o bench.html --format json >bench.json
	assert_eq "$(echo bench.html*)" bench.html "what bench wrote"
	perf-bpf verify old.o new.o --prog balance,snap -o verify.html --format json >verify.json
	perf-bpf verify refused.o -o refused.html --format json >refused.json 2>err && fail "it was accepted"
	node "$TESTS/page/check.js" "$BROWSER" objects.js
}

test_is_one_file_that_fetches_nothing() {
	make_hostile_recordings
	hostile --title '</title><b>' -o page.html 2>warnings
	assert_no_grep '(src|href)=|url\(|@import|https?:|^import ' page.html
	assert_grep "content=\"default-src 'none'; " page.html
	assert_eq "$(grep -o '</script' page.html | wc -l)" 2 "ends of scripts"
}

# data FILTER: of the page on standard input.
data() {
	sed -n '/^<script id="data"/,/^<\/script>/ { s/^<script[^>]*>//; /^<\/script>/d; p }' | jq -c "$1"
}

test_slices_of_time_add_up_to_the_figures_of_progs() {
	local wanted
	wanted=$(perf-bpf progs -i "$FIXTURES/lb.data" --format json |
		jq -c '[.programs[] | (.total_percent, .hook_percent // 0) * 100 | round]')

	lb export --to html >page.html 2>warnings
	assert_eq "$(data '[.recordings[0].details[].over_time | (.total, .hook) | add * 100 | round]' <page.html)" "$wanted"
	assert_between "$(data '.recordings[0].edges | length' <page.html)" 30 64 edges
}

test_tells_its_reader_what_the_recording_lacks() {
	assert_eq "$(lb export --to html 2>warnings | data '.recordings[0].notes | test("cut short|lost|throttled")')" false
	head -c 400000 "$FIXTURES/lb.data" >cut.data
	perf-bpf export -i cut.data --symfs "$PWD" -o cut.html 2>warnings
	assert_eq "$(data '.recordings[0].notes | test("cut short")' <cut.html)" true
}

test_leaves_out_what_its_flags_do() {
	# Run statistics cannot be filtered, so they must not stand in for the samples that were left out.
	assert_eq "$(lb export --to html --comms hooked 2>warnings |
		data '.recordings[0] | [.is_filtered, .progs.programs[].name]')" '[true,"on_uprobe"]'
	assert_eq "$(lb export --to html --bpf-only 2>warnings | data '.recordings[0] | has("whole_tree")')" false
	assert_eq "$(lb export --to html --prog on_uprobe 2>warnings |
		data '.recordings[0] | [.progs.programs[].name, (.functions[] | select(.object | not).name)]')" '["on_uprobe","on_uprobe"]'
}
