# SPDX-License-Identifier: GPL-2.0-only
# Files in /tmp and the like, where any user can put one for root to find.
. "$TESTS/symbols.sh"
. "$TESTS/recording.sh"

ALICE=60001 MALLORY=60002
umask 022

# forge_jit PID [LINE...]: perf.data with one sample in the process's anonymous code, and root's MAP.
forge_jit() {
	need_root
	MAP=/tmp/perf-$1.map
	UNDO="rm -f $MAP $MAP.other"
	rm -f "$MAP"
	echo '1000 10 jitted' >"$MAP"
	{
		printf '%s\n' "${@:2}"
		printf 'mmap %x 1000 4000 0 //anon\nsample %x 1000\n' "$1" "$1"
	} | forge perf.data
}

# No process can have this pid.
GONE=$((0x40000000 + $$))

assert_map_is_used() {
	assert_eq "$(names)" jitted+0x0 "name, after '$(cat err 2>/dev/null)'"
	assert_empty err
}

# assert_map_is_refused CAUSE
assert_map_is_refused() {
	assert_eq "$(names)" '[unknown]' name
	assert_grep "$MAP is not used: $1" err
}

test_the_jit_map_of_a_process_that_is_gone_needs_a_trusted_owner() {
	forge_jit "$GONE"
	assert_map_is_used
	chown "$MALLORY" "$MAP"
	assert_map_is_refused "its owner, uid $MALLORY,"
	chown "$MALLORY" perf.data
	assert_map_is_used
}

test_a_reader_who_is_not_root_trusts_their_own_jit_map_and_roots() {
	local owner

	forge_jit "$GONE"
	for owner in 0:jitted "$ALICE:jitted" "$MALLORY:unknown"; do
		chown "${owner%:*}" "$MAP"
		# Through descriptors, since the folders on the way may be closed to her.
		setpriv --reuid "$ALICE" /proc/self/fd/3 script -i - -F ip,sym 3<"$BUILD/perf-bpf" <perf.data >out
		assert_grep "${owner#*:}" out
	done
}

test_the_jit_map_of_a_running_process_may_be_its_users() {
	need_root
	start sleeper setpriv --reuid "$ALICE" sleep 300
	await grep -qx sleep "/proc/$PID/comm"
	forge_jit "$PID"
	chown "$ALICE" "$MAP"
	assert_map_is_used
	chown "$MALLORY" "$MAP"
	assert_map_is_refused 'its owner'

	# Now the process is younger than the recording, so it only has the same pid.
	chown "$ALICE" "$MAP"
	touch -d '1 hour ago' perf.data
	assert_map_is_refused 'its owner'

	forge_jit "$PID" 'feature 3 another-host'
	assert_map_is_used
	chown "$ALICE" "$MAP"
	assert_map_is_refused 'its owner'
}

# jit_user PID UID: the entry of a note that says so.
jit_user() {
	local word

	for word in 7 8 "$1" "$2"; do
		printf '%b' "$(printf '\\x%02x' $((word & 255)) $((word >> 8 & 255)) $((word >> 16 & 255)) $((word >> 24)))"
	done
}

test_a_pid_that_two_users_had_vouches_for_neither() {
	jit_user "$GONE" "$ALICE" >facts
	forge_jit "$GONE" 'note 3 facts'
	chown "$ALICE" "$MAP"
	assert_map_is_used

	jit_user "$GONE" "$MALLORY" >>facts
	forge_jit "$GONE" 'note 3 facts'
	chown "$ALICE" "$MAP"
	assert_map_is_refused 'its owner'
	chown "$MALLORY" "$MAP"
	assert_map_is_refused 'its owner'
}

test_links_and_loose_modes_do_not_pass_for_roots_jit_map() {
	forge_jit "$GONE"
	chmod 666 "$MAP"
	assert_map_is_refused 'anyone can write'
	chmod 600 "$MAP"

	ln "$MAP" "$MAP.other"
	assert_map_is_refused 'it is a hard link'

	ln -sf "${MAP##*/}.other" "$MAP"
	assert_map_is_used
	chown "$MALLORY" "$MAP.other"
	assert_map_is_refused 'its owner'
	chown 0 "$MAP.other"
	chown -h "$MALLORY" "$MAP"
	assert_map_is_refused "it is another user's symbolic link"

	ln -s "$MAP.other" second
	ln -sf "$PWD/second" "$MAP"
	assert_map_is_refused '.* leads to a second link'
}

test_a_recording_cannot_name_another_file_as_a_jit_map() {
	local folder

	folder=$(mktemp -d /tmp/perf-XXXXXX)
	UNDO="rmdir $folder"
	echo '1000 10 PASSWORD' >secret
	printf '%s\n' "huge-data 1 1000 4000 $folder/../..$PWD/secret" 'sample 1 1000' | forge perf.data
	assert_eq "$(names)" '[unknown]'
}

# has_samples FILE TEXT
has_samples() {
	perf-bpf script -i "$1" -F ip,sym,dso >samples && grep -q "$2" samples
}

test_record_notes_the_user_of_a_jit_that_will_be_gone() {
	local jit file

	need_root
	start_recorder before -a -F 999
	start jit jit user "$ALICE" load 0 jitted_loop ready until 0 go snapshot
	jit=$PID MAP=/tmp/perf-$PID.map
	UNDO="rm -f $MAP"
	await test -s jit.out
	await has_samples before.data "$MAP"
	stop_recorder
	start_recorder after -p "$jit" -F 999
	await has_samples after.data "$MAP"
	stop_recorder

	# Only now does it write its map, so neither recording has a copy.
	touch go
	wait "$jit"

	for file in before.data after.data; do
		chown "$ALICE" "$MAP"
		has_samples "$file" jitted_loop
		chown "$MALLORY" "$MAP"
		perf-bpf script -i "$file" -F ip,sym >samples 2>err
		assert_no_grep jitted_loop samples
	done
}
