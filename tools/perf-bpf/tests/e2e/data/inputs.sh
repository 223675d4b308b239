# SPDX-License-Identifier: GPL-2.0-only
# Real recordings by every route, whole and cut short. tests/unit has the made-up ones.
. "$TESTS/symbols.sh"

# count_samples [OPTION...]: messages go to err.
count_samples() {
	perf-bpf report --stats "$@" 2>err | awk '$1 == "SAMPLE" && !n { n = $3 } END { print n + 0 }'
}

test_the_corpus_has_its_sample_counts_by_every_route() {
	local name count nr=0

	need_corpus
	while IFS=$'\t' read -r name count _; do
		assert_eq "$(count_samples -i "$CORPUS/$name")" "$count" "$name"
		assert_no_grep damaged err
		assert_eq "$(count_samples -i - <"$CORPUS/$name")" "$count" "$name on stdin"
		assert_eq "$(count_samples -i <(cat "$CORPUS/$name"))" "$count" "$name from a pipe"
		nr=$((nr + 1))
	done < <(tail -n +2 "$CORPUS/MANIFEST.tsv")
	assert_between "$nr" 38 999 recordings
}

test_perf_reads_what_the_generator_makes() {
	local form perf

	need_perf
	for form in '' pipe zstd big-endian $'pipe\nzstd'; do
		printf '%s\n' "$form" 'comm 7 app' 'sweep 7 1000 3000 1' | forge perf.data
		perf-bpf script -F comm,tid,ip >ours
		assert_eq "$(wc -l <ours)" $((0x3000)) "samples in '$form'"
		for perf in "${PERFS[@]}"; do
			"$perf" script -F comm,tid,ip -i perf.data | diff -wq - ours
		done
	done
}

# u64_at FILE OFFSET
u64_at() {
	od -An -tu8 --endian=little -j "$2" -N 8 "$1" | tr -d ' '
}

# perf's dump says where each record is, and so how many samples lie wholly before a cut.
test_a_cut_yields_the_samples_that_perf_lists_before_it() {
	local file=$FIXTURES/hot-amd64.data start cut size

	need_perf
	"${PERFS[-1]}" report -D -i "$file" --kallsyms=/dev/null 2>/dev/null |
		sed -n 's/.* 0x\([0-9a-f]*\) \[0x\([0-9a-f]*\)\]: PERF_RECORD_SAMPLE.*/\1 \2/p' |
		while read -r start size; do echo $((0x$start + 0x$size)); done >ends
	start=$(u64_at "$file" 40) size=$(stat -c %s "$file")

	for cut in "$start" $(seq $((start + 1)) 20011 "$size") $(sed -n '100p' ends) \
		$(($(sed -n '100p' ends) - 1)) $((size - 1)); do
		head -c "$cut" "$file" >cut.data
		assert_eq "$(count_samples -i cut.data)" "$(awk -v cut="$cut" '$1 <= cut' ends | wc -l)" \
			"samples before $cut"
		assert_grep '^perf-bpf: warning: cut.data was cut short' err
		assert_eq "$(wc -l <err)" 1 "messages at $cut"
	done
}

test_every_command_works_on_a_cut_file() {
	head -c 300000 "$FIXTURES/hot-amd64.data" >perf.data
	perf-bpf report --stdio --no-children -g none 2>err >out
	assert_grep 'was cut short' err
	assert_grep '\[k\] bpf_prog_' out
	assert_eq "$(perf-bpf script -G 2>err | wc -l)" "$(count_samples)"
}

test_a_killed_perfs_file_yields_its_samples() {
	local flag recorder spinner

	need_root
	need_perf
	for flag in --no-buildid-cache -z; do
		rm -f perf.data
		timeout 60 sh -c 'while :; do :; done' &
		spinner=$!
		"${PERFS[-1]}" record -q "$flag" -m 2 -e cpu-clock -F 5000 -a &
		recorder=$!
		for _ in $(seq 300); do
			[ ! -s perf.data ] || [ "$(count_samples)" -lt 100 ] || break
			sleep 0.1
		done
		kill -KILL "$recorder"
		kill "$spinner"
		wait || true

		assert_between "$(count_samples)" 100 1e9 "samples with $flag"
		assert_grep 'was cut short' err
		perf-bpf report --stdio >out
		assert_grep ' sh ' out
	done
}

test_filtered_samples_are_not_counted_as_lost() {
	local form

	for form in '' big-endian; do
		printf '%s\n' "$form" 'sample 1 1000' 'lost-samples 7 0' 'lost-samples 64 8000' | forge perf.data
		assert_eq "$(perf-bpf report --format json 2>err | jq .lost)" 7 "lost in '$form'"
		assert_grep ' 7 records were lost' err
		perf-bpf report -D >out 2>err
		assert_grep 'LOST_SAMPLES lost 7$' out
		assert_grep 'LOST_SAMPLES filtered 100$' out
	done
}

test_what_perfs_bpf_filter_dropped_is_not_lost() {
	need_root
	need_perf_from 6.12
	"$PERF" record -q -e cpu-clock --filter 'ip < 0x8000000000000000' --no-bpf-event -N -- \
		dd if=/dev/zero of=/dev/null bs=64 count=500000 2>err
	"$PERF" report -D >theirs
	assert_grep 'lost samples :[1-9][0-9]* \(BPF\)' theirs
	"$PERF" report --stdio >theirs
	perf-bpf report --stdio >ours 2>err
	assert_eq "$(grep 'Total Lost' ours)" "$(grep 'Total Lost' theirs)"
}

test_recordings_from_before_perf_3_4() {
	local form perf

	need_perf
	for form in '' short-header pipe big-endian 'big-endian short-header' 'big-endian pipe'; do
		# shellcheck disable=SC2086 # a line for each word
		printf '%s\n' perffile $form 'comm 7 app' 'sweep 7 1000 100 1' | forge perf.data
		perf-bpf script -F comm,tid,ip >ours 2>err
		assert_empty err
		assert_eq "$(grep -c 'app  *7  *10[0-9a-f][0-9a-f]$' ours)" 256 "samples in '$form'"
		assert_eq "$(count_samples -i <(cat perf.data))" 256 "samples in '$form' from a pipe"

		# perf fails to tell the byte order of such a pipe.
		[ "$form" != 'big-endian pipe' ] || continue
		for perf in "${PERFS[@]}"; do
			"$perf" script -F comm,tid,ip -i perf.data | diff -wq - ours
		done
	done

	printf '%s\n' perffile 'sweep 7 1000 100 1' | forge whole.data
	head -c -1 whole.data >perf.data
	assert_eq "$(count_samples)" 255
	assert_grep 'was cut short' err
}

test_build_ids_from_before_perf_3_4() {
	local form perf id=0123456789abcdef0123456789abcdef01234567

	need_perf
	for form in '' old-build-ids 'big-endian old-build-ids' 'big-endian 32-bit-longs'; do
		# shellcheck disable=SC2086 # a line for each word
		printf '%s\n' perffile $form "build-id $id [kernel.kallsyms]" "build-id $id $BUILD/perf-bpf" \
			"mmap 7 1000 1000 0 $BUILD/perf-bpf" 'sample 7 1000' | forge perf.data
		perf-bpf script >out 2>err
		assert_grep "perf-bpf .*build $id\): not the build that was recorded" err
		for perf in "${PERFS[@]}"; do
			"$perf" buildid-list -i perf.data >theirs
			assert_grep "^$id $BUILD/perf-bpf" theirs
		done
	done
}

# A pipe with 256 samples in a real program, whose build id perf can look up.
forge_pipe_to_inject() {
	local ip

	echo 'int spin(void) { return 1; }' | cc -xc -shared -fPIC -Wl,--build-id -o lib.so -
	ip=$(at lib.so spin)
	{
		echo pipe && mapped "$PWD/lib.so"
		for _ in {1..256}; do echo "sample 1 $ip"; done
	} | forge pipe
}

test_what_perf_inject_makes_of_a_pipe_is_whole() {
	local mode

	need_perf_from 6.12
	forge_pipe_to_inject
	for mode in '' -b -B --buildid-all --mmap2-buildid-all; do
		rm -f perf.data
		"$PERF" inject ${mode:+"$mode"} -i pipe -o perf.data
		same_as "$PERF" 2>err
		assert_empty err
		assert_eq "$(grep -c ' spin+0x0 ' ours)" 256 "samples after inject $mode"

		# The injected build id is heeded. With -B, perf injects an empty one here.
		[[ $mode && $mode != -B ]] || continue
		mv lib.so recorded.so
		objcopy -R .note.gnu.build-id recorded.so lib.so
		HOME=/nonexistent names -i perf.data >out
		assert_grep "lib.so .*build $(build_id_of recorded.so)\): not the build that was recorded" err
		mv recorded.so lib.so
	done

	head -c 1000 perf.data >cut.data
	refuses 'it ends within its events' perf-bpf script -i cut.data
}

test_what_an_old_perf_inject_spoils_is_explained() {
	need perf
	forge_pipe_to_inject
	perf inject -b -i pipe -o perf.data
	[ "$(u64_at perf.data 24)" -lt $(($(u64_at perf.data 40) + $(u64_at perf.data 48))) ] &&
		[ "$(u64_at perf.data 24)" -ge "$(u64_at perf.data 40)" ] || skip "this perf does not spoil it"
	refuses "events written over its records.*'-i - -o - <PIPE >FILE'" perf-bpf script

	perf inject -b -i - -o - <pipe >perf.data
	assert_eq "$(count_samples)" 256
	assert_empty err
}
