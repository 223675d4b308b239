# SPDX-License-Identifier: GPL-2.0-only
# Names and lines for user code: where they come from, and that they are perf's.

# shellcheck source=tools/perf-bpf/tests/symbols.sh
. "$TESTS/symbols.sh"

# build_app OUTPUT [FLAG...]
build_app() {
	cat >app.c <<-'EOF'
		#include <stdio.h>
		#include <string.h>
		static inline __attribute__((always_inline)) void inner(volatile int *p)
		{
			*p += 3;
		}
		static __attribute__((noinline, used)) void hidden(volatile int *p)
		{
			inner(p);
		}
		int shown(const char *text) { return puts(text) + strlen(text); }
		extern __typeof(shown) __shown __attribute__((alias("shown")));
		extern __typeof(shown) shown_weakly __attribute__((weak, alias("shown")));
		int main(int argc, char **argv) { hidden(&argc); return shown(argv[0]); }
	EOF
	"${COMPILER:-cc}" -O2 -g -fPIE -pie -rdynamic -fcf-protection=none -Wl,--build-id app.c -o "$@"
}

# record_app [LINE...]: one sample in a static function and one in an exported one.
record_app() {
	{
		printf '%s\n' "$@"
		mapped "$PWD/app"
		echo "sample 1 $(at app hidden)"
		echo "sample 1 $(at app shown 1)"
	} | forge perf.data
}

BOTH='hidden+0x0 shown+0x1'

# sweep FILE: samples all through it.
sweep() {
	local size
	size=$(stat -Lc %s "$1")
	{ mapped "$1" && printf 'sweep 1 %s %x %x\n' "$BASE" "$size" $((size / 40000 | 1)); } |
		forge perf.data
}

test_symtab_then_dynsym() {
	build_app app
	record_app
	assert_eq "$(names)" "$BOTH"
	assert_empty err
	strip app
	assert_eq "$(names)" '[unknown] shown+0x1'
	assert_grep "/app \(50.0% of samples\): stripped; install debug symbols" err
}

test_plt_stubs_are_named_as_objdump_names_them() {
	local flags stubs

	for flags in -Wl,-z,lazy -Wl,-z,now '-fcf-protection -Wl,-z,ibtplt' -fuse-ld=lld; do
		[[ $flags != *ibtplt ]] || [ "$(uname -m)" = x86_64 ] || continue
		# shellcheck disable=SC2086 # some are two flags
		build_app app $flags
		stubs=$(objdump -dF app | sed -n 's/.* <\(.*@plt\)> (File Offset: \(.*\)):$/\1 \2/p')
		assert_grep '^puts@plt ' <(echo "$stubs")
		{
			mapped "$PWD/app"
			while read -r _ offset; do
				printf 'sample 1 %x\n' $((0x$BASE + offset + 1))
			done <<<"$stubs"
		} | forge perf.data
		assert_eq "$(names)" "$(awk '{ print $1 "+0x1" }' <<<"$stubs" | paste -sd ' ')" "$flags"
	done
}

test_every_address_is_named_as_by_perf() {
	local file

	need_new_perf
	build_app app
	build_app fixed -no-pie -fno-PIE
	build_app static -static-pie -Wl,--no-export-dynamic

	# A later glibc has objects inside this one, and perf's choice among those is by chance.
	objcopy --strip-symbol __io_vtables static
	for file in "$PWD"/{app,fixed,static} "$BUILD/perf-bpf" \
		$(ldd "$(command -v clang)" | grep -oE '/\S*/(libc\.so|ld-|libstdc)\S*'); do
		sweep "$file"
		same_as "$PEER" --no-demangle
	done
}

test_debug_files_are_found_wherever_they_are_kept() {
	local id place

	build_app app
	id=$(build_id_of app)
	record_app
	objcopy --only-keep-debug app app.dbg
	mkdir -p "root$PWD"
	objcopy --strip-all --add-gnu-debuglink=app.dbg app "root$PWD/app"
	assert_eq "$(names --symfs root)" '[unknown] shown+0x1'

	for place in "$PWD"/{,.debug/}app.dbg "$PWD/.debug/app" \
		"/usr/lib/debug$PWD"/app{,.dbg,.debug} \
		"/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" \
		"/.debug/.build-id/${id:0:2}/${id:2}/debug"; do
		install -D app.dbg "root$place"
		assert_eq "$(names --symfs root)" "$BOTH" "$place"
		rm "root$place"
	done
}

test_a_debug_file_is_enough_without_its_binary() {
	local flag id offset

	for flag in -Wl,-z,separate-code -Wl,-z,noseparate-code -fuse-ld=lld; do
		build_app app "$flag"
		id=$(build_id_of app)
		offset=$(objdump -dF app | sed -n 's/.* <hidden> (File Offset: \(.*\)):$/\1/p')
		{
			echo "build-id $id /gone" && mapped /gone
			printf 'sample 1 %x\n' $((0x$BASE + offset))
		} | forge perf.data
		mkdir -p ".debug/.build-id/${id:0:2}/${id:2}"
		objcopy --only-keep-debug app ".debug/.build-id/${id:0:2}/${id:2}/debug"
		assert_eq "$(names)" hidden+0x0 "$flag"
		assert_grep ' app\.c:5 *$' <(perf-bpf report --stdio -s srcline)
	done
}

test_what_dwz_has_moved_out_is_found_under_symfs() {
	need dwz
	[ "$(uname -m)" = x86_64 ] || skip "the made-up registers are x86-64's"
	build_app app -gdwarf-4
	cp app twin
	dwz -m common -M "$PWD/shared.debug" app twin
	{
		echo 'user-stacks 180' && mapped "$PWD/app"
		echo "snapshot 1 0 7000 $(at app hidden) 0"
	} | forge perf.data
	install -D app "root$PWD/app"
	install -D common "root$PWD/shared.debug"
	assert_grep ' inner.* \(inlined\)' <(perf-bpf script --symfs root)

	mkfifo shared.debug
	assert_grep ' hidden' <(perf-bpf script)
}

test_a_debuglink_without_a_build_id_must_have_the_right_crc() {
	build_app app -Wl,--build-id=none
	record_app
	objcopy --only-keep-debug app app.dbg
	objcopy --strip-all --add-gnu-debuglink=app.dbg app
	assert_eq "$(names)" "$BOTH"
	echo >>app.dbg
	assert_eq "$(names)" '[unknown] shown+0x1'
}

test_a_strangers_debug_file_in_a_shared_folder_is_not_used() {
	local place

	need_root
	build_app app
	record_app
	objcopy --only-keep-debug app app.dbg
	objcopy --strip-all --add-gnu-debuglink=app.dbg app
	mv app.dbg kept

	for place in app.dbg .debug/app.dbg .debug/app; do
		install -D -o 60002 kept "$place"
		chmod 755 .
		assert_eq "$(names)" "$BOTH" "$place in a private folder"
		chmod 1777 .
		assert_eq "$(names)" '[unknown] shown+0x1' "$place in a shared folder"
		assert_grep "$place is not used: it is uid 60002's" err
		chown 60002 app
		assert_eq "$(names)" "$BOTH" "$place of the object's owner"
		chown 0 app
		rm "$place"
	done
}

test_another_build_is_not_used_and_that_is_said_once() {
	build_app app
	record_app "build-id $(build_id_of app) $PWD/app"
	build_app app -Wl,--build-id=0x1234
	assert_eq "$(names -j 4)" '[unknown] [unknown]'
	assert_grep "^perf-bpf: warning: .* $PWD/app .*: not the build that was recorded.*--symfs" err
	assert_eq "$(wc -l <err)" 1 warnings
}

test_one_note_says_which_objects_have_no_names_and_why() {
	local note command

	build_app app
	cp app bare && strip bare
	{
		echo callchains && mapped "$PWD/app"
		printf 'mmap %s 10000000 0 %s\n' "2 $BASE" "$PWD/bare" "3 $BASE" /gone "4 $BASE" /lost
		printf 'sample %s\n' "1 $(at app hidden)" "3 $BASE" "3 $BASE" "4 $BASE"
		for _ in 1 2 3 4; do echo "sample 2 $(at app shown) $(at app hidden 1) $(at app hidden 2)"; done
	} | forge perf.data
	note="perf-bpf: warning: frames have no names in $PWD/bare (50.0% of samples): stripped;"
	note+=' install debug symbols, or set DEBUGINFOD_URLS. /gone (25.0%), /lost (12.5%): not found;'
	note+=' point --symfs at a copy of the recorded files'
	for command in 'report --stdio' 'script -j 1' 'script -j 4' 'export -o out.html'; do
		# shellcheck disable=SC2086 # it has options
		perf-bpf $command 2>err >out
		assert_eq "$(grep warning err)" "$note" "$command"
	done

	# It is about what is shown, and only if that is much.
	perf-bpf report --stdio --pid 1 2>err >out
	assert_empty err
	{
		mapped "$PWD/app" && echo "mmap 3 $BASE 1000 0 /gone" && echo "sample 3 $BASE"
		for _ in {1..20}; do echo "sample 1 $BASE"; done
	} | forge perf.data
	perf-bpf report --stdio 2>err >out
	assert_empty err
}

test_perfs_cache_stands_in_for_a_replaced_binary() {
	need_perf
	build_app app
	record_app "build-id $(build_id_of app) $PWD/app"
	"${PERFS[0]}" buildid-cache --add app
	build_app app -Wl,--build-id=0x1234
	assert_eq "$(names)" "$BOTH"
	assert_empty err

	mv .debug elsewhere
	assert_eq "$(PERF_BUILDID_DIR=$PWD/elsewhere names)" "$BOTH"
}

test_a_binary_for_another_machine_is_not_used() {
	build_app app
	record_app "feature 6 $([ "$(uname -m)" = s390x ] && echo x86_64 || echo s390x)"
	assert_eq "$(names)" '[unknown] [unknown]'
}

test_the_vdso_is_this_kernels_only_for_its_own_recordings() {
	local lines

	lines=$(printf 'comm 1 test\nmmap 1 %s 4000 0 [vdso]\nsweep 1 %s 4000 10\n' "$BASE" "$BASE")
	forge perf.data <<<"feature 4 $(uname -r)"$'\n'"$lines"
	assert_grep 'clock_gettime\+0x' <(names)
	forge perf.data <<<"feature 4 $(uname -r)"$'\n'"feature 6 x86_64"$'\n'"$lines" # so low, it is a 32-bit program's
	assert_no_grep '\+0x' <(names)
	forge perf.data <<<"$lines" # an old pipe does not say where it is from
	assert_no_grep '\+0x' <(names)
	forge perf.data <<<"feature 4 2.6.32"$'\n'"$lines"
	assert_no_grep '\+0x' <(names)
	forge perf.data <<<"build-id 1234 [vdso]"$'\n'"$lines"
	assert_no_grep '\+0x' <(names)
}

test_a_jit_names_its_code_in_a_map() {
	# No process has such a pid, so nobody else has this file.
	local pid=$((0x40000000 + $$))

	# shellcheck disable=SC2064 # the variable is gone by then
	trap "rm -f /tmp/perf-$pid.map" EXIT
	printf '%s\n' '2000 10 LazyCompile:*two words' 'nonsense' '0x1000 0x10 replaced' \
		$'1000 10 first\r' >"/tmp/perf-$pid.map"
	printf '3000 10 no_newline' >>"/tmp/perf-$pid.map"
	{
		printf 'mmap %x 1000 4000 0 //anon\n' "$pid"
		printf "sample $(printf %x "$pid") %s\n" 1004 1010 200f 3000
	} | forge perf.data
	assert_eq "$(names)" 'first+0x4 [unknown] LazyCompile:*two words+0xf no_newline+0x0'
}

test_demangling() {
	local -a mangled=(_ZN2ns3BoxIiE3getEPKci _ZN4core3fmt5write17h0123456789abcdefE
		_RNvCs1234_7mycrate3foo camlList__map_12 _Zbroken)
	local i

	for i in "${!mangled[@]}"; do
		echo "int f$i(void) __asm__(\"${mangled[i]}\"); int f$i(void) { return $i; }"
	done | cc -xc -shared -fPIC - -o lib.so
	{
		mapped "$PWD/lib.so"
		for i in "${mangled[@]}"; do echo "sample 1 $(at lib.so "$i")"; done
	} | forge perf.data
	assert_eq "$(names | sed 's/+0x0//g')" \
		'ns::Box<int>::get core::fmt::write mycrate::foo List.map_12 _Zbroken'
	assert_eq "$(names --no-demangle | sed 's/+0x0//g')" "${mangled[*]}"
}

# Both compilers, since clang writes no index of addresses.
test_source_lines() {
	local compiler flag

	for compiler in cc clang; do
		for flag in -gdwarf-4 -gdwarf-5 -gz; do
			COMPILER=$compiler build_app app "$flag"
			record_app
			perf-bpf report --stdio -s sym,srcline >out
			assert_grep ' hidden +app\.c:5 *$' out
			assert_grep ' shown +app\.c:11 *$' out
		done
	done
}

test_paths_that_are_fifos_or_devices_are_never_opened() {
	local path

	mkfifo fifo
	mkdir -p .debug/.build-id/12
	ln -s "$PWD/fifo" .debug/.build-id/12/34
	for path in "$PWD/fifo" /dev/stdin /dev/ptmx /dev/random "$PWD"; do
		{ echo "build-id 1234 $path" && mapped "$path" && echo "sample 1 $BASE"; } |
			forge perf.data
		assert_eq "$(names)" '[unknown]'
		perf-bpf report --stdio -s srcline >out
	done
}

test_damaged_binaries_only_lose_their_names() {
	local size

	build_app whole
	sweep "$PWD/whole"
	mkdir -p "root$PWD"
	for size in 0 3 63 64 1000 5000 $(($(stat -c %s whole) - 1)); do
		head -c "$size" whole >"root$PWD/whole"
		perf-bpf report --stdio --symfs root -s dso,srcline >out 2>err
		assert_grep ' whole ' out
		assert_quiet err
	done
}

test_options_that_name_nothing_usable_are_refused() {
	forge perf.data <<<'sample 1 1'
	echo text >text
	gzip -c "$TESTS/lib.sh" | head -c 100 >cut.gz || true
	refuses 'missing is not a folder; --symfs' perf-bpf report --symfs missing
	refuses 'cannot read missing: No such file.*--kallsyms' perf-bpf report --kallsyms missing
	refuses 'text has no lines of the form' perf-bpf report --kallsyms text
	refuses 'cut.gz is a damaged gzip file' perf-bpf report --kallsyms cut.gz
	refuses 'cannot use text: .*--vmlinux' perf-bpf report --vmlinux text
}
