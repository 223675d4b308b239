# SPDX-License-Identifier: GPL-2.0-only
# stat -b sees a program only when the kernel enters it, which a tail call does not do.
. "$TESTS/zoo.sh"

# count PROGRAM...: into "counts", with the notices in "said".
count() {
	local name ids=
	for name; do
		ids+=,${ID[$name]}
	done
	perf-bpf stat -x, -o counts -e task-clock -b "${ids#,}" --duration 0.5 2>said
}

test_a_tail_called_program_is_not_counted_as_zero() {
	also_in_guest 6.12
	start_zoo tail_callee:slot:jumps tail_caller:run on_tc:none
	count tail_callee tail_caller on_tc

	assert_grep "^<not counted>,,runs,.*,tail_callee$" counts
	assert_no_grep "^[0-9].*,tail_callee$" counts
	assert_grep "program ${ID[tail_callee]} is in the program array 'jumps'.* tail call" said
	assert_eq "$(grep -c 'tail call' said)" 1 notices
	assert_grep "^[1-9][0-9]*,,runs,.*,tail_caller$" counts
	assert_grep "^0,,runs,.*,on_tc$" counts
}

test_its_direct_runs_are_counted() {
	start_zoo tail_callee:slot:jumps tail_callee:run
	count tail_callee
	assert_grep "^[1-9][0-9]*,,runs,.*,tail_callee$" counts
	assert_grep 'tail call' said
}
