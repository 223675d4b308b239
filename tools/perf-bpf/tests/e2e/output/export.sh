# SPDX-License-Identifier: GPL-2.0-only
# export: against perf, pprof, and an XML parser. page.sh has the tests in browsers.
# shellcheck source=../../exporting.sh
. "$TESTS/exporting.sh"

sum() {
	awk '{ sum += $NF } END { print sum + 0 }'
}

collapse() {
	awk -f "$TESTS/collapse.awk" | sort_stacks
}

sort_stacks() {
	sed -E 's/ ([0-9]+)$/\x01\1/' | sort | tr '\001' ' '
}

test_folded_equals_perf_script_collapsed() {
	local arch
	need_perf

	for arch in amd64 arm64; do
		gzip -dc "$FIXTURES/hot-$arch.kallsyms.gz" >kallsyms
		"${PERFS[-1]}" script -i "$FIXTURES/hot-$arch.data" --kallsyms kallsyms --symfs "$PWD" | collapse >theirs
		hot "$arch" >ours

		# Newer perfs forget the name of a task that is exiting.
		diff <(grep -v ';do_exit;' theirs) <(grep -v ';do_exit;' ours)
		assert_eq "$(sum <ours)" "$(sum <theirs)"
	done
}

test_folded_equals_what_perf_collapses_itself() {
	local script=/usr/lib/perf-core/scripts/python/stackcollapse.py
	[ -f "$script" ] && perf version --build-options | grep -q 'libpython: \[ on' || skip "perf has no stackcollapse.py"

	gzip -dc "$FIXTURES/hot-amd64.kallsyms.gz" >kallsyms
	perf script -i "$FIXTURES/hot-amd64.data" --kallsyms kallsyms --symfs "$PWD" -s "$script" |
		sed -E 's/\x00\[[a-z0-9_]+\]//g; s/^:113;/sleep;/' | sort >theirs

	# That one does not say which object a frame without a name is in. Since 6.5 it also forgets
	# the name of a thread that is exiting, as 113 is.
	hot amd64 | sed -E 's/;\[[^;]*\]/;[unknown]/g' |
		awk '{ count[$1] += $2 } END { for (stack in count) print stack, count[stack] }' | sort | diff theirs -
}

test_folded_names_are_tidied_and_in_order() {
	cat >kallsyms <<-'END'
		ffffffff81000000 T a
		ffffffff81000100 T a.b
		ffffffff81000200 T http.(*Client).Do
		ffffffff81000300 T Lorg/Box;.call("x")
		ffffffff81000400 T _end
	END
	forge perf.data <<-'END'
		callchains
		comm 1 two words;
		comm 2 java
		mmap ffffffff ffffffff81000000 1000 0 [kernel.kallsyms]
		mmap 1 1000 1000 0 /lib/bare.so
		sample 1 ffffffff81000200 ffffffff81000010
		sample 1 ffffffff81000100
		sample 1 ffffffff81000000
		sample 1 ffffffff81000008
		sample 1 1000 9000
		sample 1 ffffffff81000300
		sample 2 ffffffff81000300
	END
	perf-bpf export --kallsyms kallsyms | diff - <(
		cat <<-'END'
			java;org/Box:.call 1
			two_words:;Lorg/Box:.call 1
			two_words:;[unknown];[bare.so] 1
			two_words:;a 2
			two_words:;a.b 1
			two_words:;a;http.(*Client).Do 1
		END
	)
}

test_lines_become_frames_with_their_samples() {
	local arch function file line self total

	for arch in amd64 arm64 s390x; do
		hot "$arch" --bpf-only --lines >out
		assert_eq "$(grep -Evc '^(bpf_prog_|\[hook of classify)' out || true)" 0 'stacks that start elsewhere'
		assert_eq "$(grep -E ';hot\.bpf\.c:58[; ]' out | sum)" \
			"$(perf-bpf annotate -i "$FIXTURES/hot-$arch.data" --kallsyms "$FIXTURES/hot-$arch.kallsyms.gz" --format json |
				jq '.functions[].lines[] | select(.line == 58).total')" "line 58 without its interrupts"

		hot "$arch" --lines >out
		while read -r function file line self total; do
			assert_eq "$(grep -E "_$function;$file:${line}[; ]" out | sum)" "$total" "total of line $line"
			assert_eq "$({ grep -E "_$function;$file:$line " out || true; } | sum)" "$self" "self of line $line"
		done < <(tail -n +2 "$FIXTURES/hot-$arch.lines.tsv")
	done
}

test_filters_weights_and_several_inputs() {
	assert_eq "$(hot amd64 | sum)" 2871
	assert_eq "$(hot amd64 --prog tail_stage | sum)" 308
	assert_eq "$(hot amd64 --prog tail_stage --weight period | sum)" $((308 * 1001001))
	assert_eq "$(hot amd64 --max-stack 2 | awk -F ';' 'NF > 3' | wc -l)" 0
	hot amd64 --comms nobody >out 2>err
	assert_empty out
	assert_grep 'no samples to export' err

	perf-bpf export --bpf-only -i "$FIXTURES/maps-old.data" -i "$FIXTURES/maps-again.data" >both
	assert_eq "$(sum <both)" "$(for name in old again; do perf-bpf export --bpf-only -i "$FIXTURES/maps-$name.data"; done | sum)"
	assert_eq "$(cut -d ' ' -f 1 both | uniq -d)" "" "stacks that were not merged"
}

test_different_events_add_up_only_as_samples() {
	scenario switches.data sched <<<'100 0 switch 0 R 10'
	hot amd64 -i switches.data >out 2>err
	assert_eq "$(sum <out)" 2872
	assert_grep 'warning: the recordings are of different events' err
	refuses 'leave out --weight' hot amd64 -i switches.data --weight period

	perf-bpf diff "$FIXTURES/maps-old.data" switches.data >out 2>err
	assert_grep 'warning: comparing shares of cpu-clock with .*the same -e' err
	assert_grep 'warning: only one recording has call chains' err
}

test_output_is_the_same_with_any_number_of_threads() {
	local format
	export SOURCE_DATE_EPOCH=0

	for format in folded svg html pprof; do
		cmp <(hot amd64 --to "$format" -j 1) <(hot amd64 --to "$format" -j 3)
	done
}

test_the_ending_chooses_the_format() {
	hot amd64 -o a.SVG && assert_grep '^<svg xmlns' a.SVG
	hot amd64 -o a.html && assert_grep '^<!DOCTYPE html>' a.html
	hot amd64 -o a.pb.gz && gzip -t a.pb.gz
	hot amd64 -o a.folded && hot amd64 -o - | cmp - a.folded
	hot amd64 -o a.svg --to folded && cmp a.svg a.folded
	refuses 'does not tell the format; add --to' hot amd64 -o a.png
	refuses 'bad value' hot amd64 --to png
}

with_small_files() {
	ulimit -f 4
	"$@"
}

test_a_file_appears_whole_or_not_at_all() {
	mkdir out
	echo before >out/old.html
	chmod 640 out/old.html
	(refuses 'cannot write out/old.html: File too large' with_small_files hot amd64 -o out/old.html)
	(refuses 'cannot write out/new.html' with_small_files hot amd64 -o out/new.html)
	refuses 'cannot open' perf-bpf export -i missing -o out/old.html
	refuses 'cannot write' hot amd64 -o nowhere/new.html
	refuses 'No space left' hot amd64 --to svg -o /dev/full
	assert_eq "$(ls out) $(cat out/old.html)" 'old.html before'

	ln -s out/old.html link.html
	hot amd64 -o link.html
	assert_eq "$(stat -c '%F %a' link.html out/old.html | xargs)" 'symbolic link 777 regular file 640'
	assert_grep DOCTYPE out/old.html

	cp "$FIXTURES/hot-amd64.data" perf.data
	refuses 'is the recording itself' perf-bpf export --to folded -o ./perf.data
	cmp perf.data "$FIXTURES/hot-amd64.data"
}

xpath() {
	xmllint --xpath "$1" "$2"
}

test_svg_frames_have_their_widths_and_colours() {
	local heavy='//*[@class="bpf"][contains(*[1], "_heavy (694 samples, 24.17%)")]'
	need xmllint

	hot amd64 --lines --title 'a <title>' -o out.svg
	assert_eq "$(xpath "string($heavy/@width)" out.svg)" 24.17276%
	assert_eq "$(xpath "string($heavy/*[3])" out.svg)" heavy
	assert_eq "$(xpath 'string(//*[@id="heading"])' out.svg)" 'a <title>'
	assert_eq "$(xpath 'count(//*[@class="line"][starts-with(*[1], "hot.bpf.c:58 bpf_map_update_elem(&flows")])' out.svg)" 1
	xpath '//*[@class="bpf"]/*[2]/@fill' out.svg | sort -u >bpf
	xpath '//*[@class and @class!="bpf"]/*[2]/@fill' out.svg | sort -u | comm -12 bpf - >shared
	assert_empty shared
}

test_svg_colours_a_name_by_where_each_frame_ran() {
	need xmllint
	printf '%s\n' callchains 'comm 1 task' 'sample 1 1000' 'sample 1 ffffffff81000000' | forge perf.data
	perf-bpf export --kallsyms /dev/null -o out.svg
	assert_eq "$(xpath '//*[starts-with(*[1], "[unknown]")]/@class' out.svg | xargs)" 'class=user class=kernel'
}

pprof() {
	go tool pprof -symbolize=none -nodefraction=0 "$@"
}

# flat_and_cum PATTERN
flat_and_cum() {
	awk -v pattern="$1" '$0 ~ pattern { flat += $1; cum += $4 } END { print flat + 0, cum + 0 }'
}

need_pprof() {
	go tool -n pprof >/dev/null 2>&1 || skip "Go's pprof is not installed"
}

test_pprof_shows_our_counts() {
	local function file line self total
	need_pprof

	hot amd64 -o amd64.pb.gz
	pprof -top amd64.pb.gz >top
	assert_grep 'Total samples = 2871 ' top
	perf-bpf report -i "$FIXTURES/hot-amd64.data" --kallsyms "$FIXTURES/hot-amd64.kallsyms.gz" --symfs "$PWD" \
		--no-children -n -s sym -g none | awk '$3 == "[k]" && $4 !~ /^0x/ { print $4, $2 }' | sort >ours
	awk '$1 ~ /^[1-9][0-9]*$/ && $6 !~ /^[[<]/ { print $6, $1 }' top | sort | diff ours -

	pprof -top -lines amd64.pb.gz >lines
	while read -r function file line self total; do
		assert_eq "$(flat_and_cum "_$function $file:$line\$" <lines)" "$self $total" "line $line"
	done < <(tail -n +2 "$FIXTURES/hot-amd64.lines.tsv")

	pprof -raw amd64.pb.gz >raw
	assert_grep '^samples/count\[dflt\] cpu/nanoseconds$' raw
	assert_grep '^Period: 1001001$' raw
	assert_grep ' bpf_prog_[0-9a-f]{16}_heavy [0-9a-f]{16} \[FN\]\[FL\]\[LN\]$' raw
	assert_grep ' \[kernel.kallsyms\] [0-9a-f]{40} \[FN\]$' raw
}

test_pprof_says_when_it_was_recorded() {
	need_pprof
	cp "$FIXTURES/hot-amd64.data" perf.data
	touch -d '2024-05-06 07:08:30 UTC' perf.data
	perf-bpf export -o out.pb.gz 2>err
	assert_grep '^Time: 2024-05-06 07:08:2[0-9]' <(TZ=UTC pprof -raw out.pb.gz)
}

test_our_recordings_keep_their_time_when_copied() {
	local before=$EPOCHSECONDS
	need_root
	need_pprof
	perf-bpf record -q -a -- sleep 0.1
	touch -d 2001-01-01 perf.data
	perf-bpf export -o out.pb.gz 2>err
	assert_between "$(date +%s -d "$(TZ=UTC pprof -raw out.pb.gz | sed -n 's/^Time: \(.*\) UTC/\1/p')")" \
		"$before" "$EPOCHSECONDS"
}

test_pprof_merges_two_hosts_as_we_do() {
	local merged
	need_pprof

	hot amd64 --bpf-only -o amd64.pb.gz
	perf-bpf export -i "$FIXTURES/maps-old.data" --bpf-only -o guest.pb.gz
	perf-bpf export -i "$FIXTURES/hot-arm64.data" --bpf-only -o arm64.pb.gz
	perf-bpf export -i "$FIXTURES/hot-amd64.data" -i "$FIXTURES/hot-arm64.data" -i "$FIXTURES/maps-old.data" \
		--bpf-only -o all.pb.gz

	for merged in all.pb.gz 'amd64.pb.gz arm64.pb.gz guest.pb.gz'; do
		# shellcheck disable=SC2086 # several files
		pprof -top -lines $merged >lines && pprof -tags $merged >tags
		assert_eq "$(flat_and_cum '_heavy hot.bpf.c:25$' <lines)" "$((477 + 473)) $((477 + 473))"
		assert_grep " $((306 + 255))(\\.0)? .*: tail_stage\$" tags
		assert_grep ': two_maps$' tags
		assert_grep ': bpfrun$' tags
		assert_grep ': guest$' tags
	done
}

test_text_from_a_recording_stays_text() {
	need xmllint
	make_hostile_recordings

	hostile >out
	assert_eq "$(sum <out)" 2872
	assert_eq "$(grep -Evc '^[[:print:]]+ [0-9]+$' out)" 0 "broken lines"
	assert_grep '^=</script>:"\?\?;\[unknown\] 1$' out

	hostile --to svg >out.svg
	assert_eq "$(xpath 'count(//*[local-name() = "script" or local-name() = "b"])' out.svg)" 1
	assert_eq "$(xpath 'count(//*[@class="line"][contains(*[1], "document.title=7*6</script>]]>&")])' out.svg)" 1

	perf-bpf annotate -i lines.data --format json | jq -r '.functions[0].lines[] | select(.line == 58).text' >text
	assert_grep '^=1\+1,"</script>' text
	perf-bpf annotate -i lines.data --format csv >annotate.csv
	perf-bpf diff lines.data lines.data --by line --format csv >diff.csv
	assert_grep ",\"'=1\\+1,\"\"</script>" annotate.csv
	assert_grep ",\"'=1\\+1,\"\"</script>" diff.csv
	assert_eq "$(grep -Evc '^([0-9]|prog_id)' annotate.csv)" 0 "broken rows"
}

test_text_from_a_recording_stays_text_in_pprof() {
	need_pprof
	make_hostile_recordings

	hostile -o out.pb.gz
	pprof -tags out.pb.gz >tags
	assert_grep ': =</script>;"\?\?$' tags
}
