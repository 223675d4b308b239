# SPDX-License-Identifier: GPL-2.0-only
# diff of symbols, byte for byte against perf 6.12, and the rule for when a user gets it.
. "$TESTS/like-perf.sh"

PROGRAMS=("$FIXTURES/maps-old.data" "$FIXTURES/maps-new.data")

# forge_run NAME GAP COMM:FUNCTION:COUNT...: of a build that has GAP bytes before its functions.
forge_run() {
	local name=$1 entry comm function count

	need cc
	mkdir "$name"
	{
		echo "__asm__(\".text; .skip $2\");"
		printf 'int %s(int x) { return x + 1; }\n' parse sort write rare main
	} >"$name/app.c"
	cc -w -static -nostdlib -e main "$name/app.c" -o "$name/app"
	shift 2
	{
		printf 'comm 1 server\ncomm 2 client\n'
		printf 'mmap %s 400000 10000 0 %s\n' 1 "$PWD/$name/app" 2 "$PWD/$name/app"
		for entry; do
			IFS=: read -r comm function count <<<"$entry"
			while ((count--)); do
				echo "sample $comm $(nm "$name/app" | awk -v f="$function" '$3 == f { print $1 }')"
			done
		done
	} | forge "$name.data"
}

forge_runs() {
	forge_run a 16 1:parse:6 1:sort:3 2:write:2 2:parse:1 1:rare:1
	forge_run b 256 1:parse:2 1:sort:8 2:write:3 2:main:1
	forge_run c 64 1:parse:5 2:main:4 1:rare:2
}

# same_diff ARGUMENT...
same_diff() {
	"$PERF" diff -f "$@" >perf.out 2>perf.err </dev/null
	perf-bpf diff "$@" >our.out </dev/null
	assert_grep '[0-9]\.[0-9]{2}' perf.out
	diff perf.out our.out >out.diff || fail "diff $* differs from perf's:"$'\n'"$(head -n 20 out.diff)"
}

test_each_of_perfs_flags_is_taken_or_refused() {
	check_flags diff
}

test_perfs_own_test_passes() {
	passes_perfs_test diff
}

test_symbols_of_different_builds_are_compared_as_by_perf() {
	local -a options

	need_perf_from 6.12
	forge_runs
	while read -ra options; do
		same_diff a.data b.data "${options[@]}"
	done <<-END

		-c delta -F
		-c ratio -p -F
		-c wdiff:2,-3 -p -F
		-t ; -c ratio -p
		-s comm,sym -o 0
		-q
		-C client -s comm,sym --percentage relative -F
		-S parse,sort --percentage absolute
		c.data
		c.data --order 2 --compute ratio -p
	END
}

test_real_recordings_are_compared_as_by_perf() {
	need_perf_from 6.12
	gzip -dc "$FIXTURES/hot-amd64.kallsyms.gz" >kallsyms
	same_diff "$FIXTURES/hot-amd64.data" "$FIXTURES/hot-amd64.data" --kallsyms kallsyms \
		-d '[kernel.kallsyms]' -q --time 5.5,6:6,7
}

test_only_rows_of_both_keep_their_shares() {
	forge_runs
	perf-bpf diff a.data b.data -b -q -s sym | awk '{ print $1, $2, $4 }' >rows
	printf '%s\n' '53.85% -39.56% parse' '23.08% +34.07% sort' '15.38% +6.04% write' | diff - rows
}

test_data_has_each_row_for_each_later_recording() {
	need jq
	forge_runs
	perf-bpf diff a.data b.data c.data -c ratio --format json >out
	assert_eq "$(jq -c '[.rows[] | select(.sym == "main" or .sym == "rare") | [.file, .new_period, .ratio]]' out)" \
		'[["b.data",1,null],["c.data",4,null],["b.data",0,0],["c.data",2,2]]'
	perf-bpf diff --by symbol a.data b.data --format csv >out
	assert_grep '^cpu-clock:HG,b.data,3,8,23.08,57.14,34.07,app,sort' out
}

test_programs_come_first_unless_a_flag_asks_for_symbols() {
	perf-bpf diff "${PROGRAMS[@]}" >out 2>err
	assert_grep VERDICT out
	assert_empty err
	perf-bpf diff "${PROGRAMS[@]}" --by symbol >out
	assert_grep 'Baseline' out
	assert_grep '% .*bpf_prog_.*_two_maps$' out

	forge_runs
	refuses 'neither recording .* --by symbol' perf-bpf diff a.data b.data --fail-above 5
	refuses 'neither recording' perf-bpf diff a.data b.data --format json
	refuses 'neither recording' perf-bpf diff a.data - <b.data
}

test_mistakes_get_one_line() {
	set -- perf-bpf diff "${PROGRAMS[@]}"
	refuses '-b is for comparing symbols, and --fail-above for BPF' "$@" -b --fail-above 5
	refuses 'two weights' "$@" -c wdiff:1
	refuses 'two weights' "$@" -c wdiff
	refuses 'does not support -c cycles' "$@" -c cycles
	refuses 'bad value' "$@" --compute sum
	refuses 'no recording 2' "$@" -o 2
	refuses 'not a key' "$@" -s colour
	refuses '3 ranges for 2' "$@" -p --time 1,2:3,4:5,6
	refuses "no event 'faults'" "$@" --by symbol -e faults
	refuses 'shapes the text' "$@" -p --format csv
}
