# SPDX-License-Identifier: GPL-2.0-only
# Scriptlets, in trace and in record: their output, the compiler, the cache and what can go wrong.
. "$TESTS/tracing.sh"

# scriptlet FILE BODY: a function for mark 1. Without vmlinux.h it compiles several times faster.
scriptlet() {
	printf '#include <linux/bpf.h>\n#include <perf-bpf.h>\n%s\nSYSCALL_ENTER(getpgid, int pid)\n{\n%s\n}\n' \
		"${3:-}" "$2" >"$1"
}

# says TEXT ARGUMENT...
says() {
	trace --no-syscalls "${@:2}" calls storm 1
	assert_eq "$(printed)" "$1" output
}

# fails REGEX ARGUMENT...: its last line matches, and the command is not started.
fails() {
	! perf-bpf trace "${@:2}" touch ran >out 2>err || fail "trace ${*:2} did not fail"
	tail -n 1 err >last
	assert_grep "$1" last
	[ ! -e ran ] || fail "the command ran"
}

test_installed_examples_work_from_anywhere() {
	local top=$TESTS/..
	need_tracing
	env -u MAKEFLAGS make -s -C "$top" O="$BUILD" -o "$BUILD/perf-bpf" install PREFIX="$PWD/a prefix"
	PATH="$PWD/a prefix/bin:$PATH"

	# -nostdinc: nothing but what we install is needed.
	trace --clang-opt -nostdinc -e hello.c sleep 0
	assert_eq "$(events | grep -A 1 -x '__bpf_stdout__: Hello, world' | grep -c '^openat(.* = ')" \
		"$(grep -c ' openat(' out)" "greetings before a call"
	assert_grep Hello out

	trace --no-syscalls --maps -e opens.c,execs.c,signals.c,latency.c -D CALL=clock_nanosleep \
		sh -c 'calls untouched; calls sequence; calls structs'
	printed >lines
	assert_grep '^error  2  /no/such/file$' lines
	assert_grep '^fd     4  a "file"$' lines
	assert_grep '^/bin/true: /bin/true an argument$' lines
	assert_grep '^sent_signal \{ sender: "calls", uid: 0, to: 1073741824, signal: 10 \}$' lines
	assert_between "$(sed -n '/^microseconds:$/{n;p}' out | awk '$4 == 1 { print $3 }')" 60000 1e9 "the sleep's bucket"

	env -u MAKEFLAGS make -s -C "$top" O="$BUILD" uninstall PREFIX="$PWD/a prefix"
	assert_eq "$(find "a prefix" ! -type d -o -name perf-bpf)" "" "what is left"
}

everything_prints() {
	cat <<-'END'
		plain
		stack
		two
		(unreadable)
		no arguments, 100%
		-1 4294967295 -5000000000 ffffffffffffffff 010 z     1|2    |00003 0x1234
		literal sta   stack (null) 0x8
		1234567891011!
		record { small: -2, flag: true, colour: GREEN, low: 5, high: -3, bytes: [1, 2], inner: { name: "in\"side" }, pointer: 0xabc }
	END
}

test_header_and_maps() {
	need_tracing
	trace --no-syscalls --maps -e "$SCRIPTLETS/everything.c" -D "MARK=$$" calls storm 4
	diff -u <(everything_prints) <(printed)
	assert_grep '^ {24}lines\?\[2J$' out

	sed -n '/^by_number:/,$p' out | grep -v '^    CPU [0-9]*: [1-4]$' | sed 's/   */  /g' >maps
	diff -u - maps <<-'END'
		by_number:
		  -4: { left: -4, right: 4 }
		  -3: { left: -3, right: 3 }
		  -2: { left: -2, right: 2 }
		  -1: { left: -1, right: 1 }
		per_cpu:
		  2: 4 in all
		queue:
		  0: 9
		  1: 8
		  2: 7
		  3: 6
		total: 90
		sizes:
		  0 .. 0  1 |********************  |
		  1 .. 1  1 |********************  |
		  2 .. 3  2 |****************************************|
	END

	mkdir tracefs
	unshare -m sh -c 'mount -t tracefs none tracefs; cat tracefs/trace' >buffer
	assert_grep "bpf_trace_printk: perf-bpf test $$$" buffer
}

test_record_stores_it_and_script_prints_it() {
	local perf
	need_tracing
	start_stranger
	perf-bpf record -q --maps --no-bpf-event -e "$SCRIPTLETS/everything.c,$SCRIPTLETS/channels.c" -D MARK=0 \
		-e cpu-clock sh -c 'sleep 0.1; calls storm 1' >maps
	assert_grep '^total: 99$' maps
	perf-bpf script >out
	diff -u <(everything_prints) <(printed)
	assert_grep '^ +calls +[0-9]+ \[[0-9]{3}\] +[0-9]+\.[0-9]{6}: +1 __bpf_stdout__: plain$' out
	assert_eq "$(grep -c 'BPF string: "a mark"' out)" 1 "lines of a channel"

	need_perf
	for perf in "${PERFS[@]}"; do
		unshare -m "$perf" script >theirs
		assert_grep 'BPF string: "plain"' theirs
	done
}

test_channels() {
	local channels=$SCRIPTLETS/channels.c
	need_tracing
	start_stranger
	trace --no-syscalls --ev bpf-output/no-inherit,name=evt/ --ev bpf-output/name=other/ \
		--ev "$channels/map:words.event=evt,map:numbers.event=other/" sh -c 'sleep 0.1; calls storm 2'
	assert_eq "$(events | xargs -d '\n')" "evt: a mark other: 01 ff 00 fe evt: a mark other: 02 ff 00 fe"

	trace --no-syscalls -e "$channels" -e bpf-output/name=mine/ -e "$MARKS" calls storm 1
	assert_eq "$(events | xargs -d '\n')" "words: a mark numbers: 01 ff 00 fe mine: mark 1"

	fails "no bpf-output event named 'evt'; add -e" -e "$channels/map:words.event=evt/"
	fails "has no map 'nope'" -e bpf-output/name=evt/ -e "$channels/map:nope.event=evt/"
	fails "do not end with '/'" -e "$channels/map:words.event=evt"
	fails 'has two events' -e bpf-output/name=evt/ -e "$channels/map:words.event=evt,map:words.event=evt/"
	fails 'cannot be in a group' -e '{bpf-output/name=evt/,bpf-output}' -e "$MARKS"
	fails 'write map:MAP.event=EVENT' -e "$channels/map:words.value=1/"
}

test_a_ring_buffer_is_not_passed_over_in_silence() {
	need_tracing
	scriptlet x.c 'bpf_ringbuf_output(&ring, &pid, sizeof(pid), 0);' \
		'struct { __uint(type, BPF_MAP_TYPE_RINGBUF); __uint(max_entries, 65536); } ring SEC(".maps");'
	perf-bpf trace --no-syscalls -e x.c true 2>err
	assert_grep "warning: x.c: nothing reads the ring buffer 'ring'; use emit" err
}

# The kernel's function, and so the tracepoint, is called newuname.
test_calls_go_by_the_names_that_trace_shows() {
	need_tracing
	scriptlet x.c '' 'SYSCALL_ENTER(uname) { puts("in"); } SYSCALL_EXIT(uname) { puts("out"); }'
	trace -e x.c,uname uname >/dev/null
	assert_eq "$(events | sed 's/(.*//' | xargs)" "__bpf_stdout__: in uname __bpf_stdout__: out"
}

test_only_the_targets_output_shows() {
	need_tracing
	start_stranger
	trace --no-syscalls -e "$MARKS" sh -c 'sleep 0.1; calls family'
	assert_eq "$(printed | xargs)" "mark 1 mark 2 mark 3 mark 4" output

	trace --no-syscalls -a -m 64M -e "$MARKS" sh -c 'until grep -qs "mark 1$" out; do sleep 0.02; done'
}

test_lines_sort_among_calls_on_all_cpus() {
	need_tracing
	trace -e "$MARKS,getpgid" sh -c 'calls storm 3000 & calls storm 3000; wait'
	grep -v continued out | awk '$1 < last || $1 > 300000 { exit 1 } { last = $1 }'
	assert_eq "$(printed | wc -l)" 6000 lines
}

test_dropped_output_is_counted() {
	local lost
	need_tracing
	# shellcheck disable=SC2016 # the inner shell expands it
	perf-bpf trace --no-syscalls -m 4 -e "$MARKS" -o out \
		sh -c 'kill -STOP $PPID; calls storm 20000; kill -CONT $PPID' 2>err
	lost=$(sed -n 's/.*warning: \([0-9]*\) events were lost.*raise -m.*/\1/p' err)
	assert_between "$lost" 10000 20100 "lost events"

	# Records of forks and exits share the ring.
	assert_between "$((lost + $(printed | wc -l)))" 20000 20010 "lines, printed or lost"
}

test_awkward_files() {
	local name="-it's \"\$(touch ran)\", #1.c"
	need_tracing
	scriptlet plain.c 'puts("one \
line");'
	{ printf '\357\273\277' && sed 's/$/\r/' plain.c; } >"./$name"
	says "one line" -e "$name"
	perf-bpf trace -v -e "$name,close" true 2>err >out
	assert_grep 'is in the cache' err
	[ ! -e ran ] || fail "a shell saw the name"
}

test_cache_notices_every_change() {
	need_tracing
	mkdir "my headers"
	echo '#define WORD "first"' >"my headers/word.h"
	scriptlet x.c 'printf("%s %s", WORD, MORE);' '#include <word.h>'
	cat >clang <<-END
		#!/bin/sh
		echo >>runs
		exec clang "\$@"
	END
	chmod +x clang
	set -- -e x.c --clang-path ./clang --clang-opt "-I 'my headers'"

	says "first a b" "$@" -D 'MORE="a b"'
	says "first a b" "$@" -D 'MORE="a b"'
	assert_eq "$(wc -l <runs)" 1 "runs of clang"
	says "first c" "$@" -D 'MORE="c"'
	sed -i s/first/other/ "my headers/word.h"
	says "other c" "$@" -D 'MORE="c"'
	sed -i 's/%s %s/%s-%s/' x.c
	says "other-c" "$@" -D 'MORE="c"'

	truncate -s -100 "$XDG_CACHE_HOME"/perf-bpf/scriptlets/kernel-*/[0-9a-f]*
	says "other-c" "$@" -D 'MORE="c"'
}

test_cache_is_private() {
	local folder=$PWD/.cache/perf-bpf/scriptlets
	need_tracing
	unset XDG_CACHE_HOME
	scriptlet x.c 'puts("hi");'
	(umask 0 && says hi -e x.c)
	assert_eq "$(stat -c %a "$folder")" 700 mode

	rm -r "${folder:?}"/*
	chmod 777 "$folder"
	mkdir tmp
	TMPDIR=$PWD/tmp perf-bpf trace -e x.c calls storm 1 >out 2>err
	assert_grep 'not private to this user; remove it' err
	assert_eq "$(printed) $(find "$folder" tmp -mindepth 1)" "hi " "output and files"
}

test_a_full_cache_names_the_fix() {
	need_tracing
	mkdir small
	# shellcheck disable=SC2016 # the inner shell expands it
	refuses 'cannot write .*vmlinux.h: No space.*set XDG_CACHE_HOME' unshare -m sh -c '
		mount -t tmpfs -o size=64k,mode=700 none small && XDG_CACHE_HOME=$PWD/small perf-bpf trace -e hello.c true'
}

test_compile_errors() {
	need_tracing
	scriptlet x.c 'puts(nonsense);'
	fails 'cannot compile x.c' -e x.c
	assert_grep "^x.c:6:6: error: use of undeclared identifier 'nonsense'" err

	fails 'cannot run no-clang to compile x.c: .*install clang' -e x.c --clang-path no-clang
	fails 'cannot read the scriptlet y.c: No such file' -e y.c
	cp x.c x.o
	fails 'x.o is no BPF object' -e x.o
	head -c 1000 "$MARKS" >x.o
	fails 'cannot open x.o' -e x.o
	scriptlet x.c 'printf("%d", elsewhere());' 'int elsewhere(void);'
	fails "elsewhere" -e x.c
	fails 'clang made no object of x.c' -e x.c --clang-opt -fsyntax-only
	echo 'int plain(void) { return 0; }' >x.c
	fails 'x.c has no program; give a function a SEC' -e x.c
}

test_old_maps_get_the_new_spelling() {
	local map='struct bpf_map_def SEC("maps") channel = { .type = BPF_MAP_TYPE_PERF_EVENT_ARRAY };'
	need_tracing
	scriptlet x.c '' "$map"
	fails 'struct bpf_map_def.*__uint\(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY\).*SEC\("\.maps"\)' -e x.c
	scriptlet x.c '' "struct bpf_map_def { int type, key_size, value_size, max_entries; }; $map"
	fails 'struct bpf_map_def.*__uint\(type' -e x.c
}

test_verifier_refusal_shows_the_line() {
	need_tracing
	scriptlet x.c 'puts("before");
	*(int *)bpf_map_lookup_elem(&counts, &pid) = 1;' 'HASH_MAP(counts, int, int, 1);'
	fails 'the verifier refuses sys_enter_getpgid\(\) in x.c.*-v shows' -e x.c
	assert_grep '^perf-bpf: x.c:7: \*\(int \*\)bpf_map_lookup_elem\(&counts, &pid\) = 1;$' err
	assert_grep "invalid mem access 'map_value_or_null'" err
	assert_between "$(wc -l <err)" 3 10 lines

	fails 'the verifier refuses' -v -e x.c
	assert_grep '^perf-bpf: \| 0: ' err

	# An object has no source beside it, but its BTF has the line.
	clang -target bpf -O2 -g -I "$BUILD/lib/perf-bpf/include" -idirafter "/usr/include/$(cc -print-multiarch)" -c x.c
	fails 'the verifier refuses sys_enter_getpgid\(\) in x.o' -e x.o
	assert_grep '^perf-bpf: x\.(c:7|o): \*\(int \*\)bpf_map_lookup_elem' err
}

test_unknown_hooks_name_the_fix() {
	local section want
	need_tracing
	printf '__attribute__((section(HOOK))) int f(void *ctx) { return 1; }\n' >x.c
	printf '__attribute__((section("license"))) char terms[] = "GPL";\n' >>x.c
	while read -r section want; do
		fails "$want" -e x.c -D "HOOK=\"$section\""
	done <<-'END'
		tracepoint/sched/nonsense no such tracepoint; 'perf list
		sched:nonsense no such tracepoint
		raw_tp/nonsense no such tracepoint
		tp_btf/nonsense no such tracepoint
		fentry/nonsense no such function
		kprobe/nonsense no such function|has no kprobes
		uprobe//bin/sh:nonsense no such file or symbol
		nonsense knows no section 'nonsense'; write such as
		xdp names no hook
	END
}

is_loaded() {
	bpftool prog show | grep -q " name $1 "
}

is_gone() {
	! is_loaded "$1"
}

test_nothing_stays_attached() {
	local tracer name=left_$$
	need_tracing
	need bpftool
	scriptlet x.c '' "SEC(\"raw_tp/task_rename\") int $name(void *ctx) { return 0; }"
	perf-bpf trace --no-syscalls -e x.c &
	tracer=$!
	eventually is_loaded "$name"
	kill -KILL "$tracer"
	eventually is_gone "$name"

	echo 'SEC("raw_tp/nonsense") int last(void *ctx) { return 0; }' >>x.c
	fails 'no such tracepoint' -e x.c
	eventually is_gone "$name"
}

test_kprobes_and_fentry() {
	need_guest
	trace --no-syscalls --maps -e "$BUILD/tests/scriptlets/probes.o,$MARKS" calls storm 1
	assert_eq "$(printed | sort | xargs -d '\n')" "kprobe mark 1 seen { times: 1 }" output
	assert_grep '^ +1 \.\. 1 +1 \|\*{40}\|$' out
}
