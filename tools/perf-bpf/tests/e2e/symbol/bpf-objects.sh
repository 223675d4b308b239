# SPDX-License-Identifier: GPL-2.0-only
# Finding a program's object file, telling it from other builds, and reading its DWARF.
. "$TESTS/stages.sh"

FIRST='first_stages look_up parse spin'
NOBODY=65534

# In the build folder, the loader would have the object beside it.
set_up() {
	need_root
	mkdir bin elsewhere
	cp "$(command -v bpfrun)" bin/loader
	cp "$STAGED" elsewhere/renamed
}

record_for_a_while() {
	local seconds=0.2

	[ -z "${PERF_BPF_GUEST:-}" ] || seconds=1
	perf-bpf record -a -F 499 "$@" -- sleep $seconds 2>record.err
}

assert_found() {
	assert_eq "$(stage_names first_stages "$@")" "$FIRST" stages
	assert_empty warnings
}

# assert_plain REGEX [OPTION...]: the lines are as ever, and one warning says why there are no stages.
assert_plain() {
	assert_eq "$(of_prog first_stages '"\(.inlined) \(.hottest_line[:14])"' "${@:2}")" '[] staged.bpf.c:5'
	assert_grep "$1" warnings
	assert_eq "$(wc -l <warnings)" 1 "lines in '$(cat warnings)'"
}

assert_not_found() {
	assert_eq "$(stage_names first_stages)" '' stages
	assert_grep 'stages +unknown without its object file' <(perf-bpf progs -i perf.data -v)
}

# The object is gone before the recorder starts, so only --bpf-object can tell.
record_without_object() {
	set_up
	start_loader bin/loader elsewhere/renamed first_stages 600
	rm elsewhere/renamed
	record_for_a_while
	stop "$PID"
}

test_a_file_that_the_loader_had_mapped() {
	also_in_guest
	set_up
	echo elsewhere/renamed | perf-bpf record -q -F 499 -- bin/loader - first_stages 1 >ids 2>record.err
	rm -r elsewhere
	assert_found
}

test_a_loader_that_exits_at_once() {
	enter_namespaces
	need bpftool
	set_up
	head -c 64 /dev/zero >packet
	perf-bpf record -q -a -- bash -c 'echo elsewhere/renamed | bin/loader - first_stages 0 /sys/fs/bpf/first &&
		bpftool prog run pinned /sys/fs/bpf/first data_in packet repeat 200000' >out 2>&1
	assert_found
}

test_an_argument_of_a_loader_from_long_ago() {
	set_up
	start_loader bin/loader elsewhere/renamed first_stages 600
	record_for_a_while
	assert_found
	assert_eq "$(of_prog first_stages .object)" elsewhere/renamed
}

test_an_object_inside_the_executable() {
	also_in_guest 6.12
	need objcopy
	set_up
	objcopy --add-section .skeleton=elsewhere/renamed bin/loader
	start_loader bin/loader elsewhere/renamed first_stages 600
	rm elsewhere/renamed bin/loader
	record_for_a_while
	assert_found
	assert_grep '^the object inside .*/bin/loader' <(of_prog first_stages .object)
}

test_the_usual_folders() {
	enter_namespaces
	set_up
	mount -t tmpfs tmpfs /usr/local/lib
	mkdir /usr/local/lib/bpf
	start_loader bin/loader elsewhere/renamed first_stages 600
	mv elsewhere/renamed /usr/local/lib/bpf/any.o
	record_for_a_while
	assert_found
}

test_a_loader_in_another_root_has_its_own_files() {
	set_up
	mv elsewhere/renamed object
	# Outside its mount namespace, the same path is another build.
	rebuild elsewhere/renamed -DLONG_ROUNDS=301
	start_loader unshare --mount sh -c 'mount --bind object elsewhere/renamed &&
		exec bin/loader elsewhere/renamed first_stages 600'
	record_for_a_while
	assert_found
}

test_a_loaders_files_are_opened_with_its_rights() {
	need setpriv
	set_up
	chmod 755 . bin elsewhere
	chmod 644 elsewhere/renamed
	# It must be able to reach them, whatever the folders above ours allow.
	start_loader unshare --mount sh -c "mount --bind . /mnt && cd /mnt &&
		exec setpriv --reuid $NOBODY --regid $NOBODY --clear-groups --inh-caps +bpf,+perfmon,+net_admin \
		--ambient-caps +bpf,+perfmon,+net_admin bin/loader elsewhere/renamed first_stages 600"
	record_for_a_while
	assert_found

	chmod 640 elsewhere/renamed
	record_for_a_while
	assert_not_found
}

test_root_without_the_capability_gets_no_more() {
	need setpriv
	set_up
	start_loader setpriv --bounding-set -dac_override,-dac_read_search bin/loader elsewhere/renamed first_stages 600
	chown $NOBODY elsewhere/renamed
	chmod 600 elsewhere/renamed
	record_for_a_while
	assert_not_found
}

test_a_fifo_is_never_opened() {
	set_up
	start_loader bin/loader elsewhere/renamed first_stages 600
	rm elsewhere/renamed
	mkfifo elsewhere/renamed elsewhere/pipe.o
	# A writer's open ends only if somebody opens it to read.
	in_background sh -c 'exec 3>elsewhere/renamed; touch was-opened'
	record_for_a_while
	assert_not_found
	[ ! -e was-opened ] || fail 'the FIFO was opened'
}

test_an_idle_program_costs_nothing() {
	need strace
	set_up
	start_loader bin/loader elsewhere/renamed first_stages 600
	kill -STOP "$PID"
	at_exit "kill -CONT $PID"
	ASAN_OPTIONS=detect_leaks=0 strace -f -e trace=openat2 -o calls perf-bpf record -q -a -- sleep 0.2
	assert_no_grep 'elsewhere' calls
	assert_no_grep 'bpf object' <(perf-bpf report --header-only | grep elsewhere || true)
}

test_naming_it_afterwards_or_when_recording() {
	record_without_object
	assert_not_found
	assert_found --bpf-object "$STAGED"

	cp "$STAGED" elsewhere/renamed
	start_loader bin/loader elsewhere/renamed first_stages 600
	mv elsewhere/renamed named
	record_for_a_while --bpf-object named
	rm named
	assert_found
}

test_a_recording_by_perf() {
	need_perf
	set_up
	start_loader bin/loader elsewhere/renamed first_stages 600
	"${PERFS[-1]}" record -q -g -e cpu-clock -p "$PID" -- sleep 0.2
	assert_found --bpf-object "$STAGED"
}

test_another_build_is_refused() {
	record_without_object
	rebuild other.bpf -DLONG_ROUNDS=301
	assert_plain 'not using other.bpf.* first_stages has other instructions at staged.bpf.c:' --bpf-object other.bpf

	sed '1a /* Every line moves. */' "$TESTS/tools/staged.bpf.c" >staged.bpf.c
	compile_bpf staged.bpf.c other.bpf
	assert_plain 'not the build that was loaded: [a-z]+_stages? has other source' --bpf-object other.bpf

	sed 's/^\tlook_up();/& encapsulate();/' "$TESTS/tools/staged.bpf.c" >staged.bpf.c
	compile_bpf staged.bpf.c other.bpf
	assert_plain 'not the build that was loaded: first_stages has' --bpf-object other.bpf

	assert_found --bpf-object other.bpf --bpf-object "$STAGED"
	assert_plain "none of the recording's programs" --bpf-object "$BUILD/tests/tools/hooked.bpf.o"
}

test_a_macro_that_changes_a_condition_or_an_index() {
	local change

	set_up
	cat >macro.c <<-'END'
		__attribute__((section("tc"), used)) int macro(void *ctx)
		{
			volatile long numbers[8] = { 0, 1, 2, 3, 4, 5 };

			for (int i = 0; i < 100; i++) {
				if (numbers[0] CONDITION *(volatile int *)ctx)
					numbers[INDEX] = i;
			}
			return 0;
		}
	END
	compile_bpf macro.c elsewhere/renamed -DCONDITION='!=' -DINDEX=1
	perf-bpf record -q --no-inline -- bin/loader elsewhere/renamed macro 0.2 >ids
	assert_eq "$(stage_names macro)" '' 'stages of record --no-inline'
	assert_eq "$(stage_names macro --bpf-object elsewhere/renamed)" macro
	for change in '-DCONDITION=== -DINDEX=1' '-DCONDITION=!= -DINDEX=5'; do
		# shellcheck disable=SC2086 # they are several
		compile_bpf macro.c other.bpf $change
		assert_eq "$(stage_names macro --bpf-object other.bpf)" '' "stages with $change"
		assert_grep 'not the build that was loaded' warnings
	done
}

test_a_program_that_was_linked_from_two_objects() {
	local name

	need bpftool
	set_up
	for name in first second; do
		cat >$name.c <<-END
			static volatile long count;
			static inline __attribute__((always_inline)) void in_$name(void)
			{
				for (int i = 0; i < 200; i++)
					count += ${#name};
			}
			static __attribute__((noinline)) void work(void) { in_$name(); }
			int second(void);
		END
	done
	echo '__attribute__((section("tc"))) int linked(void *ctx) { work(); return second(); }' >>first.c
	echo 'int second(void) { work(); return 0; }' >>second.c
	compile_bpf first.c elsewhere/first.o
	compile_bpf second.c elsewhere/second.o
	bpftool gen object elsewhere/renamed elsewhere/{first,second}.o
	perf-bpf record -q -- bin/loader elsewhere/renamed linked 0.2 >ids
	assert_eq "$(stage_names linked)" 'in_first in_second linked second work'
	assert_empty warnings
}

test_an_object_that_was_cut_after_the_load() {
	set_up
	start_loader bin/loader elsewhere/renamed first_stages 600
	truncate -s 3000 elsewhere/renamed
	record_for_a_while
	assert_plain 'not using elsewhere/renamed, which is damaged: '
}

test_source_paths_stay_inside_the_loaders_root() {
	set_up
	mkdir hidden
	cp "$TESTS/tools/staged.bpf.c" hidden
	compile_bpf "$PWD/hidden/staged.bpf.c" hidden/staged.o
	cp hidden/staged.o elsewhere/renamed
	start_loader unshare --mount sh -c 'mount -t tmpfs tmpfs hidden &&
		exec bin/loader elsewhere/renamed first_stages 600'
	rm elsewhere/renamed
	record_for_a_while
	assert_not_found
}

test_an_object_that_was_rebuilt_in_place() {
	set_up
	start_loader bin/loader elsewhere/renamed first_stages 600
	rebuild elsewhere/renamed -DLONG_ROUNDS=301
	record_for_a_while
	assert_grep 'not using elsewhere/renamed' record.err
	assert_plain 'not using elsewhere/renamed, which is not the build that was loaded'
}

test_a_loader_that_is_named_late() {
	need_root
	late-loader
}

test_no_dwarf_is_said_once() {
	need bpftool
	set_up
	bpftool gen object elsewhere/renamed "$STAGED"
	start_loader bin/loader elsewhere/renamed first_stages 600
	record_for_a_while
	assert_eq "$(grep -c 'no DWARF' record.err)" 1 'warnings of record'
	assert_plain "elsewhere/renamed has no DWARF.*'bpftool gen object' and llvm-strip drop it"
	assert_eq "$(perf-bpf progs -v -d 0.2 --prog first_stages,last_stage 2>&1 | grep -c DWARF)" 1 'warnings of progs'

	# What the compiler made serves, named or lying beside it.
	assert_found --bpf-object "$STAGED"
	cp "$STAGED" elsewhere/before-linking.o
	record_for_a_while
	assert_found
}

# damage SECTION: "damaged" is the fixture with the start of that section overwritten.
damage() {
	cp "$FIXTURES/staged.bpf.o" damaged
	head -c 40 /dev/zero | tr '\0' '\377' | dd of=damaged bs=1 conv=notrunc status=none \
		seek=$((0x$(readelf -SW damaged | sed 's/.*\] //' | awk -v name="$1" '$1 == name { print $4 }')))
}

test_a_damaged_object_gets_one_line_and_the_recordings_result() {
	local section

	cp "$FIXTURES/staged-old.data" perf.data
	for section in .BTF .BTF.ext .debug_info .debug_abbrev .rel.debug_info cut; do
		if [ $section = cut ]; then head -c 3000 "$FIXTURES/staged.bpf.o" >damaged; else damage $section; fi
		assert_eq "$(stage_names first_stages --bpf-object damaged)" "$FIRST" "with $section damaged"
		assert_grep 'not using damaged, which is damaged: ' warnings
		assert_eq "$(wc -l <warnings)" 1 "lines in '$(cat warnings)'"
	done

	mkfifo fifo
	refuses 'cannot read absent: No such file' perf-bpf progs -i perf.data --bpf-object absent
	refuses 'cannot read fifo: it is no regular file' perf-bpf report --bpf-object fifo
}

test_a_damaged_object_leaves_the_plain_result() {
	record_without_object
	head -c 3000 "$STAGED" >damaged
	assert_plain 'not using damaged, which is damaged: ' --bpf-object damaged
}

test_the_copy_that_the_verifier_kept() {
	local copy

	set_up
	for copy in 1 2 3; do
		rebuild elsewhere/renamed -DLIVE_COPY=$copy
		perf-bpf record -q -- bin/loader elsewhere/renamed one_copy 0.2 >ids
		assert_eq "$(stage_names one_copy)" "copy_$copy one_copy spin subprogram"
	done
}

test_other_ways_to_compile() {
	local flags

	set_up
	for flags in '-gdwarf-4 -mcpu=v3' '-gz -O1'; do
		# shellcheck disable=SC2086 # they are several
		rebuild elsewhere/renamed $flags
		perf-bpf record -q -- bin/loader elsewhere/renamed first_stages 0.2 >ids
		assert_found
	done
}

test_blinded_constants() {
	need_any_guest
	set_up
	echo 2 >/proc/sys/net/core/bpf_jit_harden
	at_exit 'echo 0 >/proc/sys/net/core/bpf_jit_harden'
	perf-bpf record -q -F 499 -- bin/loader elsewhere/renamed first_stages 1 >ids 2>record.err
	assert_found
}

# assert_chains OBJECT FUNCTION... Some constants have no line of their own, and we give them the
# chain of the line before. That is at most one instruction in twenty.
assert_chains() {
	local function paired alike

	perf-bpf record -q -F 99 -- bpftool prog loadall "$1" "/sys/fs/bpf/${1%.o}" 2>record.err
	for function in "${@:2}"; do
		read -r paired alike < <(compare_chains "$1" "$function")
		assert_between "$(grep -c : ours)" 10 1e9 "inlined instructions of $function"
		assert_between "$paired" "$(($(wc -l <ours) * 3 / 4))" 1e9 "paired instructions of $function"
		assert_between "$alike" "$((paired - (paired + 19) / 20))" "$paired" "right chains in $function"
	done
}

test_chains_are_those_that_llvm_reads() {
	local filter

	enter_namespaces
	need bpftool
	cp "$STAGED" staged.o
	assert_chains staged.o first_stages last_stage one_copy

	filter=$(echo /usr/lib/*/bpf/xdpfilt_alw_all.o)
	[ -e "$filter" ] || skip 'xdp-tools is not installed'
	cp "$filter" .
	assert_chains xdpfilt_alw_all.o xdpfilt_alw_all
}

test_chains_in_the_kernels_selftests() {
	local tools name

	tools=$(dirname "${PERF_BPF_PEER:-.}")/..
	[ -d "$tools/testing/selftests/bpf" ] || skip 'PERF_BPF_PEER names no perf in a kernel tree'
	enter_namespaces
	need bpftool
	for name in test_l4lb test_cls_redirect; do
		compile_bpf "$tools/testing/selftests/bpf/progs/$name.c" $name.o -w -mcpu=v3 \
			-I "$tools/testing/selftests/bpf" -I "$tools/include/uapi" -I "$tools/include"
	done
	assert_chains test_l4lb.o balancer_ingress
	assert_chains test_cls_redirect.o cls_redirect
}
