# SPDX-License-Identifier: GPL-2.0-only
# Downloads, from elfutils' own server on loopback.

# shellcheck source=tools/perf-bpf/tests/symbols.sh
. "$TESTS/symbols.sh"

# A stripped app with one sample in it, and its debug file in served/.
build_and_record() {
	mkdir served
	printf 'static int hidden(void) { return 1; }\nint main(void) { return hidden(); }\n' >app.c
	cc -g -Wl,--build-id "$PWD/app.c" -o whole
	objcopy --only-keep-debug whole served/app.debug
	strip whole -o app
	{
		echo "build-id $(build_id_of app) $PWD/app" && mapped "$PWD/app"
		echo "sample 1 $(at whole hidden)"
	} | forge perf.data
}

# The server listens on every address, so it gets a network of its own. "there COMMAND..." runs in that.
serve() {
	need debuginfod
	need_root
	export DEBUGINFOD_URLS=http://127.0.0.1:8002 DEBUGINFOD_CACHE_PATH=$PWD/downloads no_proxy=127.0.0.1
	DEBUGINFOD_URLS='' unshare -n sh -c 'ip link set lo up && exec debuginfod -vvv -c 1 -d :memory: -F served' \
		>log 2>&1 &
	SERVER=$!
	trap 'kill -KILL "$SERVER"' EXIT
	until [ "$(grep -c 'recorded buildid' log)" -ge "$(find served -type f | wc -l)" ]; do
		kill -0 "$SERVER"
		sleep 0.02
	done
}

there() {
	nsenter -n -t "$SERVER" "$@"
}

name_there() {
	there perf-bpf script -F ip,sym "$@" 2>err | awk '{ print $2 }'
}

test_names_lines_and_code_are_downloaded_only_when_they_are_missing() {
	build_and_record
	cp app served
	serve

	assert_eq "$(DEBUGINFOD_URLS='' name_there)" '[unknown]'
	install -D whole "root$PWD/app"
	assert_eq "$(LD_DEBUG=files name_there --symfs root)" hidden
	assert_grep libelf err
	assert_no_grep 'libdebuginfod|libcurl' err
	[ ! -e downloads ] || fail "it asked the server"

	assert_eq "$(name_there)" hidden
	assert_empty err
	assert_grep ' app\.c:1 *$' <(there perf-bpf report --stdio -s srcline)

	# The server reads the source where it lies. annotate does not, once it is a stranger's.
	chown 60001 app.c
	assert_grep 'static int hidden' <(there perf-bpf annotate hidden)
	cmp app.c downloads/*/source*app.c
	mv app kept
	assert_eq "$(name_there)" hidden
	cmp kept downloads/*/executable
}

test_the_kernel_is_downloaded_only_for_its_own_samples() {
	local base=ffffffff81000000 lines

	mkdir served
	echo 'void _text(void) {} void deep_in_the_kernel(void) {}' >kernel.c
	cc -g -nostdlib -static -Wl,--build-id,-e,_text,-Ttext=0x$base kernel.c -o served/vmlinux
	lines="build-id $(build_id_of served/vmlinux) [kernel.kallsyms]"$'\n'
	lines+="mmap ffffffff $base 1000 $base [kernel.kallsyms]_text"$'\n'
	serve

	forge perf.data <<<"${lines}sample 1 1000"
	there perf-bpf report --stdio >out
	[ ! -e downloads ] || fail "it asked the server"

	forge perf.data <<<"${lines}sample 1 $(nm served/vmlinux | sed -n 's/ T deep_in.*//p')"
	assert_grep ' deep_in_the_kernel +kernel\.c:1 *$' <(there perf-bpf report --stdio -s sym,srcline)
}

test_a_server_that_hangs_or_is_down_costs_only_the_names() {
	build_and_record
	serve
	kill -STOP "$SERVER"
	assert_eq "$(DEBUGINFOD_MAXTIME=1 name_there)" '[unknown]'
	assert_grep 'gave up on debuginfod after 1 s, at app; raise DEBUGINFOD_MAXTIME' err

	assert_eq "$(DEBUGINFOD_URLS=http://127.0.0.1:8003 name_there)" '[unknown]'
	assert_grep 'cannot download app: Connection refused' err
	DEBUGINFOD_MAXTIME=soon refuses 'number of seconds' there perf-bpf script

	kill -CONT "$SERVER"
	assert_eq "$(name_there)" hidden
}
