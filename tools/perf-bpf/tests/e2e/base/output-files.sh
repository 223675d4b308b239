# SPDX-License-Identifier: GPL-2.0-only
# What -o does with whatever has the name already. Every command is put through the same cases.
. "$TESTS/recording.sh"

OTHER=54321
RECORDING=(record progs trace)
EXPORTING=(export diff stat)

# write COMMAND FILE [WORKLOAD]
write() {
	local hot=$FIXTURES/hot-amd64.data

	case $1 in
	record) perf-bpf record -q --no-bpf-event --no-notes -o "$2" -- "${3:-true}" ;;
	progs) perf-bpf progs --no-run-stats -o "$2" -- "${3:-true}" >table ;;
	trace) perf-bpf trace -e close -o "$2" -- "${3:-true}" ;;
	stat) perf-bpf stat -e cs -o "$2" -- "${3:-true}" ;;
	export) perf-bpf export -i "$hot" --kallsyms kallsyms -o "$2" ;;
	diff) perf-bpf diff "$hot" "$hot" --kallsyms kallsyms -o "$2" >table ;;
	esac
}

set_up() {
	need_root
	unset SUDO_UID
	zcat "$FIXTURES/hot-amd64.kallsyms.gz" >kallsyms
	mkdir -m 1777 shared
	(umask 077 && echo precious >victim)
}

assert_victim_is_untouched() {
	assert_eq "$(cat victim) $(stat -c %a victim) $(echo victim*)" 'precious 600 victim' "$1: victim"
}

# in_own_mounts FUNCTION: it may mount what it likes.
in_own_mounts() {
	# shellcheck disable=SC2016 # the inner shell expands them
	unshare -im bash -c '. "$TESTS/lib.sh"; . "$1"; "$2"' - "${BASH_SOURCE[0]}" "$1"
}

refuse_links_on_a_nosymfollow_mount() {
	local command

	mount -t tmpfs -o nosymfollow none shared
	ln -s "$PWD/victim" shared/out.svg
	for command in "${RECORDING[@]}" "${EXPORTING[@]}"; do
		refuses 'cannot follow the symbolic link shared/out.svg' write "$command" shared/out.svg
		assert_victim_is_untouched "$command"
	done
}

test_a_link_that_the_kernel_will_not_follow() {
	set_up
	in_own_mounts refuse_links_on_a_nosymfollow_mount
}

test_another_users_link_or_fifo() {
	local command name

	set_up
	ln -s "$PWD/victim" shared/link.svg
	ln -s "$PWD/victim.new" shared/dangling.svg
	mkfifo shared/fifo.svg
	chown -h $OTHER shared/*
	ln -s shared/link.svg ours.svg

	for command in "${RECORDING[@]}" "${EXPORTING[@]}"; do
		for name in shared/{link,dangling,fifo}.svg ours.svg; do
			refuses "of another user \(uid $OTHER\)" write "$command" "$name"
		done
		assert_victim_is_untouched "$command"
	done

	SUDO_UID=$OTHER write export shared/dangling.svg
	assert_grep '<svg' victim.new
}

test_a_private_output_is_a_file_of_our_own() {
	local command owner

	set_up
	for command in "${RECORDING[@]}"; do
		for owner in $OTHER 0; do
			install -o "$owner" -m 666 /dev/null shared/out
			ln -f shared/out held
			write "$command" shared/out
			assert_eq "$(stat -c '%u %a' shared/out)" '0 600' "$command: the output"
			assert_between "$(stat -c %s shared/out)" 1 1e9 "$command: size"
			assert_eq "$(stat -c '%u %a %s' held)" "$owner 666 0" "$command: the file that was there"
			assert_eq "$(ls -A shared)" out
		done
	done
}

test_a_file_from_mktemp_or_a_descriptor_is_filled() {
	local file

	set_up
	file=$(mktemp -p shared)
	ln "$file" held
	write record "$file"
	perf-bpf report --header-only -i held >header
	assert_grep '^# hostname' header

	exec 5>handed
	ln handed also-handed
	write record /dev/fd/5
	perf-bpf report --header-only -i also-handed >header
	assert_grep '^# hostname' header
}

test_another_users_file_stays_theirs() {
	local command

	set_up
	install -o $OTHER -m 666 victim shared/out.svg
	for command in trace "${EXPORTING[@]}"; do
		refuses 'a file of another user' write "$command" shared/out.svg
		assert_eq "$(stat -c %u shared/out.svg) $(cat shared/out.svg)" "$OTHER precious"
	done

	# Where others cannot make names, it is there because the user wants it.
	for command in "${EXPORTING[@]}"; do
		install -o $OTHER -g $OTHER -m 640 victim out.svg
		write "$command" out.svg
		assert_eq "$(stat -c '%u %g %a' out.svg)" "$OTHER $OTHER 640" "$command"
		assert_no_grep precious out.svg
	done
}

keep_hard_links_on_a_small_disk() {
	local command

	mount -t tmpfs -o size=256k none shared
	touch shared/out.svg
	ln shared/out.svg shared/twin
	for command in "${EXPORTING[@]}"; do
		yes precious | head -c 200000 >shared/twin || true
		write "$command" shared/out.svg
		cmp shared/out.svg shared/twin
		assert_no_grep precious shared/twin
	done

	echo precious >shared/twin
	head -c 1M /dev/zero >shared/ballast 2>full || true
	refuses 'No space left' write export shared/out.svg
	assert_eq "$(cat shared/out.svg)" precious
}

test_hard_links_stay_one_file() {
	set_up
	in_own_mounts keep_hard_links_on_a_small_disk
}

# A message queue of our own is a kernel file that no write can make do any harm.
refuse_a_message_queue() {
	local command

	mount -t mqueue none shared
	touch shared/out.svg
	for command in "${RECORDING[@]}" "${EXPORTING[@]}"; do
		refuses "one of the kernel's own files" write "$command" shared/out.svg
	done
	assert_eq "$(ls -A shared) $(stat -c %a shared/out.svg)" 'out.svg 644'
}

test_a_kernel_file_is_refused() {
	set_up
	grep -q mqueue /proc/filesystems || skip "the kernel has no message queues"
	umask 022
	in_own_mounts refuse_a_message_queue
}

test_the_wait_for_a_fifos_reader_can_be_ended() {
	local command status

	set_up
	mkfifo fifo
	refuses 'fifo is not a regular file' timeout -s KILL 60 perf-bpf progs -o fifo -- touch ran

	for command in record trace stat; do
		start waiter perf-bpf $command -o fifo -- touch ran
		await grep -qs 'wait_for_partner\|fifo_open\|pipe_wait' "/proc/$PID/wchan"
		kill "$PID"
		status=0
		wait "$PID" || status=$?
		assert_eq $status 143 "status of $command"
	done
	[ ! -e ran ] || fail "the command ran"
}

test_a_command_that_cannot_start_costs_no_file() {
	local command

	set_up
	printf '#!/no/such/interpreter\n' >script
	chmod +x script
	echo last >shared/out
	echo earlier >shared/out.old
	install -m 600 /dev/null shared/empty

	for command in "${RECORDING[@]}" stat; do
		refuses "cannot run './script'" write "$command" shared/out ./script
		refuses "cannot run './script'" write "$command" shared/new ./script
		refuses "cannot run './script'" write "$command" shared/empty ./script
		assert_eq "$(find shared -type f | sort | xargs) $(cat shared/* | xargs)" \
			'shared/empty shared/out shared/out.old last earlier' "$command"
	done

	write record shared/out
	assert_eq "$(find shared -type f | wc -l) $(cat shared/out.old)" '3 last'
}

test_a_file_has_one_writer() {
	local command

	set_up
	echo last >perf.data
	ln -s perf.data link.svg
	start_recorder perf -a -F 100 --no-bpf-event
	for command in "${RECORDING[@]}" "${EXPORTING[@]}"; do
		refuses 'another process is writing link.svg' write "$command" link.svg
	done
	refuses 'another process is writing perf.data' write record perf.data
	stop_recorder

	perf-bpf report --header-only >header 2>said
	assert_empty said
	assert_eq "$(cat perf.data.old)" last
}

test_several_may_append() {
	set_up
	perf-bpf stat -x, -e cs -o counts --append -- perf-bpf stat -x, -e faults -o counts --append true
	assert_eq "$(grep -Ec '^[0-9]+,,(cs|faults),' counts)" 2
}

test_switched_files_stay_where_a_link_leads() {
	set_up
	ln -s shared/real.data perf.data
	start_recorder perf -a -F 10 --no-bpf-event --no-notes --switch-output
	kill -USR2 "$RECORDER"
	await grep -q wrote perf.out
	stop_recorder
	assert_eq "$(find shared -name 'real.data.2*' | wc -l) $(find shared -type f | wc -l)" '2 2'
}
