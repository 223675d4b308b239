# SPDX-License-Identifier: GPL-2.0-only
# The names of JIT code, from perf maps and jitdumps. tests/tools/jit.c names its thread after the
# function that it runs, so each sample says which name it must get.
. "$TESTS/recording.sh"

ALICE=60001
umask 022
[ "$RATE" -lt 2000 ] || RATE=2000

# Replaces a function, moves another over that, and reuses the address that it was moved from.
CHANGES=(load 0 a run 0 10 load 0 b run 0 10 load 1 c run 1 10 move 1 0 run 0 10 load 1 d run 1 10)

# pairs [OPTION...]: the distinct "thread=function" of the samples in JIT code. Messages go to err.
pairs() {
	perf-bpf script -G -F comm,ip,sym,dso "$@" 2>err |
		awk '$NF ~ /perf-[0-9]+\.map/ && $1 ~ /^[a-z]$/ { print $1 "=" $3 }' | sort -u | paste -sd ' '
}

# has_pair PAIR: by now, and with no help from a dump on disk.
has_pair() {
	mkdir -p empty
	pairs --symfs empty | grep -q "$1"
}

# holds COUNT FOLDER: the recorder has it open so many times, and so is ready for the process to exit.
holds() {
	[ "$(find "/proc/$RECORDER/fd" -lname "$2" | wc -l)" -ge "$1" ]
}

# record COMMAND...: into perf.data, in the background. The command's steps wait for the file "go".
record() {
	need_root
	rm -f go perf.data
	start recorder perf-bpf record -F "$RATE" -e cpu-clock:u --no-bpf-event "${OPTIONS[@]}" -- "$@"
	RECORDER=$PID
}
OPTIONS=()

finish() {
	touch go
	wait "$RECORDER" || fail "$(cat recorder.out)"
}

# Makes "./contained SCRIPT PROGRAM ARGUMENT...", which runs the script and then the program as pid 1 in
# an empty /tmp. The test's own folder is /dev/fd/4 there.
make_contained() {
	cat >contained <<-'EOF'
		#!/bin/bash
		exec 3<"$(command -v "$2")" 4<.
		exec unshare --mount --pid --fork --kill-child sh -c \
			'mount -t tmpfs none /tmp && cd /tmp && eval "$0" && exec /dev/fd/3 "$@"' "$1" "${@:3}"
	EOF
	chmod +x contained
}

test_a_dump_is_saved_and_follows_loads_and_moves() {
	local flavour flavours=(swapped)

	[ "$(uname -m)" != x86_64 ] || flavours+=(counter)
	for flavour in "${flavours[@]}"; do
		record jit dump "$flavour" load 2 w until 2 go "${CHANGES[@]}"
		await has_pair w=w
		finish
		rm jit-*.dump
		assert_eq "$(pairs)" 'a=a b=b c=c d=d w=w' "$flavour"
		assert_quiet err

		# The function that was moved has one row, and keeps its lines.
		perf-bpf report --stdio -g none --no-children --comms c -s sym,srcline >rows
		assert_eq "$(awk '$3 == "c" { print $4 }' rows)" c.js:101
	done

	need_perf
	for perf in "${PERFS[@]}"; do
		"$perf" report --stdio -g none -s dso >theirs 2>err
		assert_grep '\[JIT\] tid' theirs
		assert_empty err
	done
}

test_a_dump_from_a_time_namespace_is_in_step_with_the_samples() {
	need_root
	unshare --time true || skip "there are no time namespaces"
	record unshare --time --monotonic 1000 --fork jit dump plain load 2 w until 2 go "${CHANGES[@]}"
	await has_pair w=w
	finish
	assert_eq "$(pairs)" 'a=a b=b c=c d=d w=w'
}

test_a_dump_is_in_step_with_another_clock_and_in_a_folder() {
	OPTIONS=(-k real --threads)
	record jit dump plain load 2 w until 2 go "${CHANGES[@]}"
	await has_pair w=w
	finish
	rm jit-*.dump
	assert_eq "$(pairs)" 'a=a b=b c=c d=d w=w'
}

test_a_recording_by_perf_needs_no_inject_and_still_reads_after_one() {
	need_root
	need_perf_from 6.1
	"$PERF" record -q -N --no-bpf-event -k mono -F "$RATE" -- jit dump plain "${CHANGES[@]}"
	assert_eq "$(pairs)" 'a=a b=b c=c d=d'

	# Without a common clock, only an address that had one function has a name.
	"$PERF" record -q -N --no-bpf-event -F "$RATE" -o unlinked.data -- jit dump plain load 2 e run 2 10 "${CHANGES[@]}"
	assert_eq "$(pairs -i unlinked.data)" 'a=[unknown] b=[unknown] c=[unknown] d=[unknown] e=e'

	"$PERF" inject --jit -i perf.data -o injected.data 2>err || skip "perf cannot inject: $(cat err)"
	"$PERF" script -i injected.data --no-demangle -F time,ip,sym,symoff | grep -E ' [a-d]\+0x' >theirs
	perf-bpf script -F time,ip,sym,symoff | grep -E ' [a-d]\+0x' | diff theirs -
	perf-bpf script -i injected.data -F time,ip,sym,symoff | grep -E ' [a-d]\+0x' | diff theirs -

	# Another file at that path is not the process's, unless the user says so.
	for dump in jit-*.dump; do
		cp "$dump" copy && mv copy "$dump"
	done
	assert_no_grep '=[a-d]' <(pairs)
	assert_grep 'is not the file that process [0-9]+ wrote' err
	assert_eq "$(pairs --symfs /)" 'a=a b=b c=c d=d'
}

test_a_container_that_has_gone_keeps_its_names() {
	make_contained

	# This map is written at the last moment, as a JVM's is.
	record ./contained : jit memory memfd load 0 a until 0 /dev/fd/4/go snapshot
	await holds 1 /tmp
	finish
	assert_eq "$(pairs)" a=a

	record ./contained : jit user "$ALICE" memory shared dump plain load 2 w \
		until 2 /dev/fd/4/go "${CHANGES[@]}"
	await holds 2 /tmp
	finish
	assert_eq "$(pairs)" 'a=a b=b c=c d=d w=w'
}

test_only_a_file_that_the_process_could_have_written_is_saved() {
	local pid map

	make_contained
	cat >all <<-EOF
		for setup; do
			./contained "echo 0 1 SECRET-\${setup%% *} >perf-1.map && \$setup" \\
				jit user $ALICE load 0 a run 0 10 wait /dev/fd/4/go &
		done
		wait
	EOF
	record sh all true 'chmod 600 perf-1.map' 'chown 60002 perf-1.map' 'touch -d yesterday perf-1.map' \
		'ln perf-1.map link' 'mv perf-1.map real && ln -s real perf-1.map' 'rm perf-1.map && mkfifo perf-1.map'
	await holds 7 /tmp
	finish

	# A file so short is not compressed.
	assert_eq "$(grep -ao 'SECRET-[a-z]*' perf.data | sed 's/true.*/true/' | sort -u)" SECRET-true
	assert_grep 'perf-1.map of process [0-9]+ is not saved: the process cannot read it' recorder.out

	# Nor is the host's file used, though it has the name and covers the address.
	pid=$(perf-bpf script -G -F ip,dso | sed -n 's/.*perf-\([0-9]*\)\.map.*/\1/p' | tail -n 1)
	map=/tmp/perf-$pid.map
	UNDO="rm -f $map"
	perf-bpf script -G -F ip,dso | awk '/perf-[0-9]+\.map/ { print $1, 1, "host" }' >lines
	cp lines "$map"
	assert_eq "$(pairs)" 'a=[unknown]'

	# A link is the user's own doing.
	ln -sf "$PWD/lines" "$map"
	assert_grep a=host <(pairs)
}

test_a_running_container_is_asked_for_what_the_recording_lacks() {
	local pid

	need_root
	need_perf
	make_contained
	start jit ./contained : jit load 0 a ready until 0 /dev/fd/4/go snapshot ready until 0 /dev/fd/4/end
	await test -s jit.out
	pid=$(pgrep -P "$PID")
	perf-bpf record -q -F "$RATE" -e cpu-clock:u --no-bpf-event -p "$pid" -- sleep 0.1
	"${PERFS[0]}" record -q -N --no-bpf-event -F "$RATE" -o theirs.data -p "$pid" -- sleep 0.1
	touch go
	await test -s "/proc/$pid/root/tmp/perf-1.map"
	assert_eq "$(pairs)" a=a
	assert_eq "$(pairs -i theirs.data)" a=a
}

test_a_line_of_a_map_counts_from_when_it_was_written() {
	local how

	make_contained
	for how in 'map load 0 a until 0 /dev/fd/4/go load 0 b run 0 60' \
		'load 0 a snapshot until 0 /dev/fd/4/go load 0 b snapshot run 0 60'; do
		# shellcheck disable=SC2086 # the steps are words
		record ./contained : jit $how
		await has_pair a=a
		finish
		pairs >got
		assert_grep b=b got
		assert_no_grep 'a=b|b=a' got
		[[ $how != map* ]] || assert_grep a=a got
	done
}

test_a_forked_child_has_its_parents_code_and_its_own() {
	local pid

	make_contained
	record ./contained : jit map load 0 a load 1 b fork map load 1 c run 0 10 run 1 60 \
		until 0 /dev/fd/4/go
	await holds 2 /tmp
	finish

	# Just after c is loaded, the map's time is too coarse to tell it from b.
	assert_eq "$(pairs | sed 's/ c=\[unknown\]//')" 'a=a c=c'

	# A worker that was forked before the recording, from a parent that is never sampled.
	start jit ./contained : jit map load 0 a fork ready until 0 /dev/fd/4/end
	await test -s jit.out
	pid=$(pgrep -P "$(pgrep -P "$PID")")
	perf-bpf record -q -F "$RATE" -e cpu-clock:u --no-bpf-event -p "$pid" -- sleep 0.1
	touch end
	wait "$PID"
	assert_eq "$(pairs)" a=a
}

test_each_file_of_a_recording_stands_alone_even_if_it_is_cut_short() {
	local file

	OPTIONS=(--switch-output=signal)
	record jit dump plain load 0 a until 0 go
	await has_pair a=a
	kill -USR2 "$RECORDER"
	await compgen -G 'perf.data.2*'
	await has_pair a=a
	STARTED+=("$(pgrep -P "$RECORDER")")
	kill -KILL "$RECORDER"
	for file in perf.data*; do
		assert_eq "$(pairs -i "$file" --symfs empty)" a=a "$file"
	done
}

test_a_file_over_the_budget_is_left_for_the_reader() {
	local steps=() i

	for ((i = 0; i < 4000; i++)); do
		steps+=(load 1 x)
	done
	OPTIONS=(--max-size 4M -F 999)
	record jit dump plain load 0 a until 0 more "${steps[@]}" load 0 b run 0 20 until 0 go
	await has_pair a=a
	touch more
	await grep -q 'dump of process [0-9]* is not saved whole: this recording has 1024 KiB' recorder.out
	finish
	assert_eq "$(pairs)" 'a=a b=b'

	# Without the rest of the file, what it used to say is not taken for true.
	pairs --symfs empty >got
	assert_grep 'a=a.* b=\[unknown\]$' got

	OPTIONS=()
	record jit dump plain load 0 a until 0 go
	await has_pair a=a
	truncate -s 65M jit-*.dump
	await grep -q 'dump of process [0-9]* is not saved whole: it is over 64 MiB' recorder.out
	finish
	assert_between "$(stat -c %s perf.data)" 1 20000000 size
}

test_progs_saves_names_in_a_recording_that_it_keeps() {
	need_root
	perf-bpf progs -o perf.data -- jit dump plain load 0 a run 0 250 >out
	rm jit-*.dump
	assert_eq "$(pairs)" a=a
}

# share NAME: the percentage of the samples in JIT code that are in functions with this in their name.
share() {
	perf-bpf script -G -F ip,sym,dso | awk -v name="$1" '
		/perf-[0-9]+\.map/ { all++; hits += index($0, name) > 0 } END { print 100 * hits / all }'
}

test_node_in_a_container() {
	local flag

	need node
	make_contained
	cat >hot.js <<-'EOF'
		function churn(count) {
			let sum = 0;
			for (let i = 0; i < count; i++)
				sum = (sum * 31 + i) | 0;
			return sum;
		}
		for (let i = 0; i < 20 || !require('fs').existsSync('/dev/fd/4/go'); i++)
			churn(1e6);
	EOF
	for flag in --perf-basic-prof --perf-prof; do
		record ./contained 'cp /dev/fd/4/hot.js .' node "$flag" hot.js
		await holds "$([ "$flag" = --perf-prof ] && echo 2 || echo 1)" /tmp
		finish
		assert_between "$(share 'churn /tmp/hot.js:1')" 80 100 "share with $flag"
	done
}

test_a_jvm_in_a_container_that_writes_its_map_at_exit() {
	need javac
	java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:-DumpPerfMapAtExit -version ||
		skip "java is older than 17"
	make_contained
	cat >Hot.java <<-'EOF'
		public class Hot {
			static int churn(int sum) {
				for (int i = 0; i < 1000000; i++)
					sum = sum * 31 ^ i;
				return sum;
			}

			public static void main(String[] args) {
				for (int i = 0, sum = 0; i < 40 || !new java.io.File("/dev/fd/4/go").exists(); i++)
					sum = churn(sum);
			}
		}
	EOF
	javac -J-XX:TieredStopAtLevel=1 Hot.java
	record ./contained 'cp /dev/fd/4/Hot.class .' env java -XX:+UnlockDiagnosticVMOptions \
		-XX:+DumpPerfMapAtExit -XX:CompileCommand=dontinline,Hot::churn Hot
	await holds 1 /tmp
	finish
	assert_between "$(share Hot.churn)" 50 100 share
}
