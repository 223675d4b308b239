# SPDX-License-Identifier: GPL-2.0-only
# record beside perf's: its flags, the attributes that they set, and perf's own tests.
. "$TESTS/like-perf.sh"

test_flags() {
	check_flags record
}

# Reads a listing of one attr, perf's or ours, and prints a line for each field and each of its bits.
attr_fields() {
	sed -E 's/\{ sample_period, sample_freq \}/period/; s/\{ wakeup_events, wakeup_watermark \}/wakeup/
		s/\{ (bp_addr|bp_len), config. \}/\1/g; s/, /\n/g; s/ = / /g' |
		awk 'NF > 1 && $2 != "0" { n = split($2, bits, "|"); for (i = 1; i <= n; i++) print $1, bits[i] }' |
		sort -u
}

# The first attr that each asks the kernel for, whether or not this machine has the event.
perfs_attr() {
	{ "$PERF" record -vv -B -N --no-bpf-event -o perfs.data "$@" -- ./absent 2>&1 || true; } |
		awk '/^perf_event_attr:/ { on = 1; text = ""; next } on && /^-+$/ { on = 0 } on { text = text $0 "\n" }
			/^sys_perf_event_open/ && text ~ /sample_type/ && !done { printf "%s", text; done = 1 }' | attr_fields
}

our_attr() {
	{ perf-bpf record -v -B --no-bpf-event --call-graph none "$@" -- ./absent 2>&1 || true; } |
		sed -n '0,/opening /s/.*opening [^,]*, //p' | attr_fields
}

# What an option adds to the attr of a plain event, and takes from it, must be the same for both.
test_options_set_perfs_attributes() {
	local options side

	need_root
	need_perf_from 6.12
	[ "$(uname -m)" = x86_64 ] || skip "the registers and the breakpoints are x86's"
	touch absent
	for side in perfs our; do
		"${side}_attr" -e cpu-clock -c 1000000 >"$side.plain"
		assert_grep 'sample_type TID' "$side.plain"
	done

	while read -r options; do
		for side in perfs our; do
			# shellcheck disable=SC2086 # they are several
			"${side}_attr" -e cpu-clock -c 1000000 $options >attr
			comm -3 "$side.plain" attr | { grep -Ev 'read_format ID|sample_type ID$|^.?size ' || true; } >"$side.change"
		done
		[ -s our.change ] || fail "$options changes nothing"
		assert_eq "$(cat our.change)" "$(cat perfs.change)" "what $options changes"
	done <<-EOF
		-b -R --running-time --overwrite -k mono --all-kernel
		-j any_call,ind_jmp,cond,u,save_type,priv -s --phys-data --no-buffering
		-j any_ret,call,k,no_flags,no_cycles,stack --data-page-size --code-page-size -P
		-Iax,R8,di --user-regs=sp,bp -k CLOCK_BOOTTIME --sample-identifier
		-I --user-regs -k 4 -i
		-g --call-graph fp --user-callchains
		--call-graph lbr
	EOF
}

test_registers_are_listed_as_by_perf() {
	need_perf_from 6.12
	{ "$PERF" record '--user-regs=?' 2>&1 || true; } | grep ^available >theirs
	perf-bpf record '--user-regs=?' | diff - theirs
}

test_perfs_record() {
	passes_perfs_test record 'Register capture test|branch counter feature'
}

test_perfs_record_zstd_comp_decomp() {
	passes_perfs_test record+zstd_comp_decomp
}

test_perfs_record_sideband() {
	passes_perfs_test record_sideband
}

test_perfs_record_bpf_filter() {
	passes_perfs_test record_bpf_filter
}

test_perfs_pipe_test() {
	passes_perfs_test pipe_test
}
