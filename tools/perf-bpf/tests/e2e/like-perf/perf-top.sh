# SPDX-License-Identifier: GPL-2.0-only
# top's view of symbols, on programs whose hot function is known.
. "$TESTS/like-perf.sh"
. "$TESTS/zoo.sh"

# Spins in first(), and after SIGUSR1 in second().
build_spinner() {
	need_root
	need cc
	cat >spin.c <<-END
		#include <signal.h>
		#include <stdio.h>
		#include <unistd.h>

		static volatile sig_atomic_t moved;

		static void move(int signal) { moved = 1; }
		static void leaf(void) { for (volatile int i = 0; i < 100000; i++); }
		static void first(void) { while (!moved) leaf(); }
		static void second(void) { for (;;); }

		int main(void)
		{
			signal(SIGUSR1, move);
			alarm(60);
			puts("ready");
			fflush(stdout);
			first();
			second();
		}
	END
	cc -O0 -fno-omit-frame-pointer spin.c -o spin
}

start_spinner() {
	in_background "$@" ./spin >spin.out
	eventually grep -q ready spin.out
}

# first_row ARGUMENT...: of the last table, without its figures.
first_row() {
	perf-bpf top -d 0.2 -n 1 -E 1 "$@" >out
	sed -En 's/^( +[0-9.]+%)+ +//p' out | tr -s ' ' | sed 's/ $//'
}

test_each_of_perfs_flags_is_taken_or_refused() {
	check_flags top
}

# The heading and the hottest function's row, without what is measured.
shape() {
	{ grep -m 1 PerfTop "$1" && grep -m 1 leaf "$1"; } |
		sed -E 's/[0-9]+\.[0-9]+%|[0-9]+ irqs/N/g; s/ +/ /g; s/: N/:N/g; s/ $//'
}

test_a_process_is_shown_as_by_perf() {
	need_perf_from 6.12
	build_spinner
	start_spinner
	perf-bpf top -p "$PID" -e cpu-clock -d 0.2 -n 1 >our.out
	in_background "$PERF" top --stdio -p "$PID" -e cpu-clock -d 1 >perf.out 2>&1 </dev/null
	eventually grep -q leaf perf.out

	assert_grep leaf <(shape our.out)
	diff <(shape perf.out) <(shape our.out)
}

test_flags_choose_what_is_sampled_and_shown() {
	local cpu

	build_spinner
	cpu=$(taskset -cp $$ | grep -Eo '[0-9]+$')
	start_spinner taskset -c "$cpu"
	assert_eq "$(first_row -t "$PID" -K -s comm,sym)" 'spin [.] leaf'
	assert_grep 'kernel: 0.0% .*\(target_tid: ' out
	assert_eq "$(first_row -C "$cpu" --comms spin -s cpu,sym)" "$(printf %03d "$cpu") [.] leaf"
	assert_eq "$(first_row --by symbol --dsos spin --percentage relative -s dso)" spin
	assert_grep '100.00%' out

	perf-bpf top -U -d 0.1 -n 2 -E 1000 >out
	assert_eq "$(grep -c PerfTop out)" 2 tables
	assert_no_grep '\[\.\]' out

	perf-bpf top -p "$PID" -d 0.2 -n 1 --call-graph fp,folded,5,caller --no-children >out
	assert_grep 'main;first;leaf$' out
	perf-bpf top -p "$PID" -d 0.2 -n 1 -g >out
	assert_grep '^ +[0-9.]+% +0.00% +spin +\[\.\] main' out
	perf-bpf top -p "$PID" -d 0.2 -n 1 -H -s comm,sym >out
	assert_grep '^ +100.00% +spin' out
}

last_table_has() {
	tail -n 2 "$1" | head -n 1 | grep -q "\"$2\""
}

last_table_lacks() {
	! last_table_has "$@"
}

# By the time that the first function has left the window, top has listed the processes afresh.
test_old_samples_go_and_new_processes_keep_their_names() {
	build_spinner
	in_background perf-bpf top --comms spin -F 500 -d 0.1 --format json >all
	in_background perf-bpf top --comms spin -F 500 -d 0.1 --format json -z >last
	eventually test -s all -a -s last
	start_spinner
	eventually last_table_has all leaf
	eventually last_table_has last leaf

	kill -USR1 "$PID"
	eventually last_table_lacks all leaf
	eventually last_table_has all second
	assert_between "$(grep second all | grep -c leaf)" 2 16 "tables with both"
	assert_between "$(grep second last | grep -c leaf)" 0 1 "tables with both, under -z"
}

has_more_lines_than() {
	[ "$(wc -l <"$2")" -gt "$1" ]
}

# Its samples stay for 16 tables, and so must their names.
test_a_container_that_has_gone_keeps_its_names() {
	local spinner

	build_spinner
	mkdir app
	in_background unshare -m sh -c 'mount -t tmpfs none app && cp spin app && exec app/spin' >spin.out
	spinner=$PID
	eventually grep -q ready spin.out
	in_background perf-bpf top --pid "$spinner,$$" --dsos spin -F 500 -d 0.1 --format json >all
	eventually grep -q leaf all
	kill "$spinner"
	wait "$spinner" || true
	eventually has_more_lines_than $(($(wc -l <all) + 2)) all
	assert_empty <(grep '"dso":"spin"' all | tail -n 2 | grep -Ev '"(leaf|first)"')
}

test_a_program_that_is_written_over_is_read_again() {
	local spinner

	build_spinner
	objcopy --redefine-sym leaf=twig spin other
	start_spinner
	spinner=$PID
	in_background perf-bpf top --comms spin -F 500 -d 0.1 --format json >all
	eventually grep -q leaf all
	kill -STOP "$PID"
	kill "$spinner"
	wait "$spinner" || true
	cat other >spin
	kill -CONT "$PID"
	start_spinner
	eventually last_table_has all twig
}

test_it_ends_with_its_process() {
	local spinner

	build_spinner
	start_spinner
	spinner=$PID
	in_background perf-bpf top --stdio -p "$spinner" -d 0.1 >out
	eventually grep -q leaf out
	kill "$spinner"
	wait "$PID"
}

test_mistakes_get_one_line() {
	refuses '--all is for the table of programs' perf-bpf top -p 1 --all
	refuses '-g is for the table of symbols' perf-bpf top --by program -g
	refuses 'leave nothing' perf-bpf top -K -U
	refuses 'no keys of branches' perf-bpf top -s bill
	refuses 'give --format json' perf-bpf top -z --format csv
	refuses 'give -g' perf-bpf top --ignore-callees main
	refuses "does not support 'tree'" perf-bpf top --call-graph dwarf,1024,tree
	refuses 'bad value' perf-bpf top --by line
}
