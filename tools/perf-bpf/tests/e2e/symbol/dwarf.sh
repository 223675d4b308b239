# SPDX-License-Identifier: GPL-2.0-only
# DWARF that is compressed or split, and the names of Rust.

# shellcheck source=tools/perf-bpf/tests/debug-info.sh
. "$TESTS/debug-info.sh"
. "$TESTS/stages.sh"

# build COMPILER OUTPUT [FLAG...]: two units, whose inlined calls are in several pieces.
build() {
	local unit

	for unit in one two; do
		sed "s/UNIT/$unit/g" >$unit.c <<-'EOF'
			extern int work(int);
			static inline __attribute__((always_inline)) int inner_UNIT(int x)
			{
				return __builtin_expect(x > 9, 0) ? work(x) * 3 : x * x;
			}
			static inline __attribute__((always_inline)) int middle_UNIT(int x)
			{
				for (int i = 0; i < x; i++)
					x += inner_UNIT(work(i));
				return x;
			}
			int first_UNIT(int x) { return middle_UNIT(work(x)) + inner_UNIT(x + 1); }
			int second_UNIT(int x) { return work(middle_UNIT(x * 5)); }
		EOF
	done
	"$1" -O2 -g -fPIC "${@:3}" -c one.c two.c
	"$1" -shared -nostdlib -Wl,--build-id one.o two.o -o "$2"
}

# Samples lib.so, and saves what LLVM says of it.
expect_llvms() {
	sample_text lib.so 300
	llvm_chains lib.so >theirs
	assert_grep '^inner_one .* < middle_one .* < first_one ' theirs
	assert_grep '^inner_two .* < middle_two .* < second_two ' theirs
}

# assert_llvms WHAT [OPTION...]. Between functions, only LLVM goes on with the last line.
assert_llvms() {
	paste theirs <(our_chains "${@:2}") | grep -v '^? ' >pairs
	assert_same <(cut -f 1 pairs) <(cut -f 2 pairs) "$1"
	assert_empty err
}

assert_only_lines() {
	our_chains >ours
	assert_grep '^first_one one\.c:4$' ours
	assert_no_grep ' < ' ours
}

need_zstd_objcopy() {
	[[ $(objcopy --help) == *zstd* ]] || skip "objcopy cannot compress with zstd"
}

# compress FILE [OUTPUT]
compress() {
	objcopy --compress-debug-sections=zstd "$@"
	assert_grep ZSTD <(readelf -tW "${*: -1}")
}

test_zstd_in_the_object_and_in_its_debug_file() {
	need_zstd_objcopy
	build cc lib.so
	expect_llvms
	compress lib.so
	assert_llvms 'the object'

	objcopy --only-keep-debug lib.so lib.debug
	compress lib.debug
	objcopy --strip-all --add-gnu-debuglink=lib.debug lib.so
	assert_llvms 'the debug file'
}

test_zstd_debug_frame() {
	local i

	need_zstd_objcopy
	[ "$(uname -m)" = x86_64 ] || skip "the made-up registers are x86-64's"
	{
		echo '.cfi_sections .debug_frame'
		for i in {1..20}; do echo "f$i: .cfi_startproc; .skip 8; .cfi_endproc"; done
	} | cc -shared -nostdlib -xassembler - -o lib.so
	compress lib.so
	{
		echo 'user-stacks 180' && mapped "$PWD/lib.so"
		echo "snapshot 1 0 7000 $(at lib.so f1) $(at lib.so f7 4) 0"
	} | forge perf.data
	assert_eq "$(our_chains)" 'f1 ? < f7 ?'
}

# Neither Debian 12's objcopy nor its LLVM can compress a BPF object so, but zstd itself can.
test_zstd_in_a_bpf_object() {
	local section size index

	need zstd
	cp "$FIXTURES/staged.bpf.o" packed.o
	for section in .debug_{info,abbrev,line,str}; do
		llvm-objcopy --dump-section "$section=plain" packed.o
		size=$(stat -c %s plain)
		{
			printf '\2\0\0\0\0\0\0\0%b\0\0\0\0\0\0\1\0\0\0\0\0\0\0' \
				"$(printf '\\x%x' $((size & 255)) $((size >> 8)))"
			zstd -qc plain
		} >packed
		llvm-objcopy --update-section "$section=packed" packed.o
	done

	# SHF_COMPRESSED is 8 in the second byte of a section's flags.
	for index in $(readelf -SW packed.o | sed -nE 's/.*\[ *([0-9]+)\] \.debug_(info|abbrev|line|str) .*/\1/p'); do
		printf '\10' | dd of=packed.o conv=notrunc status=none bs=1 \
			seek=$(($(od -An -j40 -N8 -tu8 packed.o) + 64 * index + 9))
	done
	assert_eq "$(readelf -tW packed.o 2>/dev/null | grep -c COMPRESSED)" 4 'compressed sections'

	perf-bpf progs -v -i "$FIXTURES/staged-old.data" --bpf-object "$FIXTURES/staged.bpf.o" >plain
	assert_grep 'spin \(inlined\)' plain
	perf-bpf progs -v -i "$FIXTURES/staged-old.data" --bpf-object packed.o >ours 2>err
	assert_same <(grep -v 'staged\.bpf\.o' plain) <(grep -v 'packed\.o' ours)
	assert_empty err
}

# check_split COMPILER VERSION PACKAGER [FLAG...], with "-" for no packager.
check_split() {
	build "$1" lib.so "-gdwarf-$2" "${@:4}"
	expect_llvms
	build "$1" lib.so "-gdwarf-$2" -gsplit-dwarf "${@:4}"
	assert_llvms "$1's .dwo files of DWARF $2"

	mkdir -p aside
	mv ./*.dwo aside
	assert_only_lines
	[ "$3" != - ] || return 0
	need "$3"
	"$3" -o lib.so.dwp aside/*.dwo
	assert_llvms "$3's package of $1's DWARF $2"
	rm lib.so.dwp
}

# Neither packager of Debian 12 can take gcc's DWARF 5.
test_split_dwarf() {
	check_split gcc 4 dwp
	check_split gcc 5 -
	check_split clang 4 llvm-dwp
	check_split clang 5 llvm-dwp

	# A unit in several sections has no one base for its ranges.
	check_split clang 5 llvm-dwp -ffunction-sections
}

test_split_dwarf_that_was_moved_or_compressed() {
	need_zstd_objcopy
	build cc lib.so
	expect_llvms
	build cc lib.so -gsplit-dwarf -fdebug-prefix-map="$PWD=/built/here"
	assert_llvms 'beside the object'

	install -D lib.so "root$PWD/lib.so"
	mkdir -p root/built/here
	compress one.dwo root/built/here/one.dwo
	objcopy --compress-debug-sections=zlib two.dwo root/built/here/two.dwo
	rm ./*.dwo
	assert_llvms 'under --symfs' --symfs root
}

test_split_dwarf_of_another_build_or_a_fifo_is_not_used() {
	local version

	for version in 4 5; do
		mkdir -p other
		(cd other && build clang lib.so -gdwarf-$version -gsplit-dwarf -Dinner_one=wrong -Dinner_two=wrong)
		build clang lib.so -gdwarf-$version -gsplit-dwarf
		sample_text lib.so 300
		cp other/*.dwo .
		llvm-dwp -o lib.so.dwp other/*.dwo
		assert_only_lines

		rm ./*.dwo lib.so.dwp
		mkfifo one.dwo lib.so.dwp
		ln -s /dev/zero two.dwo
		assert_only_lines
		rm ./*.dwo lib.so.dwp
	done
}

test_inlined_calls_that_clang_left_in_the_skeleton() {
	build clang lib.so -gdwarf-4
	expect_llvms
	build clang lib.so -gdwarf-4 -gsplit-dwarf -fsplit-dwarf-inlining
	assert_llvms 'the .dwo files'
	rm ./*.dwo
	assert_llvms 'the skeleton'
}

# These are from rustc 1.95. LLVM's suffix is on functions that it shared between units.
test_rust_symbols() {
	local i
	# shellcheck disable=SC2016 # Rust's escapes
	local -a mangled=(
		'_ZN70_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$4drop17h0cb322cb310635d3E'
		_ZN1m4main17h4009bc0cd8b193aaE.llvm.698193768588103812
		_RNvMNtCslNYArtu3iFV_5alloc5allocNtB2_6Global15deallocate_impl
		_RINvNtCsgEmfK2I1SDS_4core3ptr13drop_in_placeNtNtNtCsjrHSEGnQ3l9_3std2io5error5ErrorECskK7mfDs1mzF_1m.llvm.698193768588103812
	)

	for i in "${!mangled[@]}"; do
		echo "int f$i(void) __asm__(\"${mangled[i]}\"); int f$i(void) { return $i; }"
	done | cc -xc -shared -fPIC - -o lib.so
	{
		mapped "$PWD/lib.so"
		for i in "${mangled[@]}"; do echo "sample 1 $(at lib.so "$i")"; done
	} | forge perf.data
	diff - <(names | sed 's/+0x0 \?/\n/g; s/\n$//') <<-'EOF'
		<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop
		m::main
		<alloc::alloc::Global>::deallocate_impl
		core::ptr::drop_in_place::<std::io::error::Error>
	EOF
}

test_rust_names_in_bpf_symbols() {
	local prefix=bpf_prog_0123456789abcdef_ long i
	long=$(printf 'T%.0s' {1..95})
	local -A shown=(
		[get_3C_u32_2C__20__5B_u8_3B__20_20_5D__3E_]='get<u32, [u8; 20]>'
		[call_3C_fn_28__29__20__2D__3E__20_u8_3E_]='call<fn() -> u8>'
		[_7B_closure_23_0_7D__3C_u8_3E_]='{closure#0}<u8>'
		[cut_3C_$long]="cut<$long"
		[_ZN1m4main17h4009bc0cd8b193aaE]=m::main
		[read_3C_register]=read_3C_register
		[from_3C_to_3E_only]=from_3C_to_3E_only
		[sha_20_rounds]=sha_20_rounds
		[_Reset]=_Reset
	)

	for i in "${!shown[@]}"; do
		printf 'ksymbol ffffffffc0000000 10 %s\nsample ffffffff ffffffffc0000000\n' "$prefix$i" |
			forge perf.data
		assert_eq "$(names)" "$prefix${shown[$i]}+0x0"
		assert_eq "$(names --no-demangle)" "$prefix$i+0x0"
	done
}

# clang's code, with the language and the names that rustc and bpf-linker would give it.
test_stages_of_a_rust_bpf_program() {
	need_root
	need llc
	cat >rust.c <<-'EOF'
		static inline __attribute__((always_inline)) unsigned long mix(unsigned long x)
		{
			for (int i = 0; i < 200; i++)
				x = x * 31 + (x >> 7);
			return x;
		}
		static __attribute__((noinline)) unsigned long spin_3C_u32_3E_(unsigned long x)
		{
			return mix(x);
		}
		__attribute__((section("xdp"))) int entry(unsigned int *context)
		{
			return (spin_3C_u32_3E_(context[3]) & 1) + 1;
		}
	EOF
	compile_bpf rust.c rust.ll -S -emit-llvm
	# shellcheck disable=SC2016 # Rust's escapes
	sed -Ei 's/DW_LANG_C[0-9]+/DW_LANG_Rust/
		s/name: "mix"/&, linkageName: "_ZN1b18Table$LT$K$C$V$GT$3mix17h0123456789abcdefE"/' rust.ll
	llc -filetype=obj rust.ll -o rust.o
	perf-bpf record -q -F 999 -- bpfrun rust.o entry 1 >ids
	assert_eq "$(stage_names entry)" 'b::Table<K,V>::mix entry spin<u32>'
	assert_grep ' call spin<u32>( |$)' <(perf-bpf annotate --stdio entry)
}
