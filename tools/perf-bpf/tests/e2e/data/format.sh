# SPDX-License-Identifier: GPL-2.0-only
# A recording of each version of the format opens, whole. fixtures/make-format.sh makes them.

# assert_version_1 FILE: something from each kind of note.
assert_version_1() {
	perf-bpf report -i "$1" --header --stdio -n --no-children -g none -s sym >flat 2>said
	assert_grep '^# os release : 6.12.122\+deb12-amd64$' flat
	assert_grep "^# Samples: 390 +of event 'cpu-clock'" flat
	assert_grep '^# missed bpf programs : 6$' flat
	assert_grep ' 35 +\[k\] htab_map_update_elem$' flat
	assert_grep ' 31 +\[k\] bpf_prog_a94f609304aa6663_hash_heavy$' flat

	perf-bpf annotate -i "$1" --format csv hash_heavy >lines 2>/dev/null
	assert_grep ',31,,hash = \(hash \^ hash >> 29\) \* MULTIPLIER;,,15,15$' lines
	perf-bpf progs -i "$1" --format csv >programs 2>/dev/null
	assert_grep '^7,classify,.*,60000,2097149668,.*,workload,181,' programs
}

test_version_1() {
	assert_version_1 "$FIXTURES/format-1.data"
	assert_no_grep 'cut short|damaged|later perf-bpf' said
}

test_version_1_by_its_notes_alone() {
	head -c 624320 "$FIXTURES/format-1.data" >records
	assert_version_1 records
	assert_grep 'cut short' said
}
