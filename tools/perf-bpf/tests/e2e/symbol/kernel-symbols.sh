# SPDX-License-Identifier: GPL-2.0-only
# Names for the kernel and its modules, and never another kernel's.

# shellcheck source=tools/perf-bpf/tests/symbols.sh
. "$TESTS/symbols.sh"

write_kallsyms() {
	printf '%s\n' \
		'0000000000000000 A fixed_percpu_data' \
		'ffffffff81000000 T _text' \
		'ffffffff81000000 T startup' \
		'ffffffff81000100 t helper' \
		'ffffffff81000200 r constant' \
		'ffffffff81000300 T _etext' \
		'ffffffff82000000 T start_kernel' \
		$'ffffffffc0000100 t nat_b\t[nf_nat]' \
		$'ffffffffc0000000 t nat_a\t[nf_nat]' \
		$'ffffffffc0010000 t xfs_a\t[xfs]' >kallsyms
}

# record_kernel [LINE...]: from a boot in which the image was elsewhere.
record_kernel() {
	{
		printf '%s\n' "$@"
		cat <<-EOF
			comm 1 test
			mmap ffffffff ffffffff91000000 300 ffffffff91000000 [kernel.kallsyms]_text
			mmap ffffffff ffffffffc0000000 4000 0 /lib/modules/1/nf-nat.ko.xz
			mmap ffffffff ffffffffc0020000 4000 0 [other]
		EOF
		printf 'sample 1 ffffffff%s\n' 91000010 91000210 92000010 93000000 c0000110 c0020000
	} | forge perf.data
}

NAMED='startup+0x10 helper+0x110 start_kernel+0x10 [unknown] nat_b+0x10 [unknown]'
UNNAMED='[unknown] [unknown] [unknown] [unknown] [unknown] [unknown]'

test_kallsyms_is_moved_to_where_the_kernel_was() {
	local perf

	write_kallsyms
	record_kernel
	assert_eq "$(names --kallsyms kallsyms)" "$NAMED"
	assert_eq "$(names --kallsyms /dev/null)" "$UNNAMED"
	need_perf
	for perf in "${PERFS[@]}"; do
		same_as "$perf" --kallsyms kallsyms
	done
}

test_kallsyms_as_people_keep_it() {
	local edit

	write_kallsyms
	record_kernel
	assert_eq "$(names --kallsyms <(gzip -c kallsyms))" "$NAMED"
	assert_eq "$(names --kallsyms <(printf '\xef\xbb\xbf' && sed 's/$/\r/' kallsyms))" "$NAMED"
	assert_eq "$(names --kallsyms <(expand kallsyms | head -c -1))" "$NAMED"
	assert_eq "$(names --kallsyms <(tr '\n' '\r' <kallsyms))" "$NAMED" 'CR alone'
	assert_eq "$(names --kallsyms <(sed 's/$/\r/' kallsyms | iconv -t UTF-16))" "$NAMED" UTF-16
	assert_eq "$(names --kallsyms <(printf '\xfe\xff' && iconv -t UTF-16BE kallsyms))" "$NAMED" UTF-16BE
	for edit in 's/$/  /' 's/^/    /' 's/ /\t/g' 's/ /   /g' 's/^/0x/' 's/$/\r\r/' '1i $ cat /proc/kallsyms'; do
		assert_eq "$(names --kallsyms <(sed "$edit" kallsyms))" "$NAMED" "after $edit"
	done
}

test_an_unusable_kallsyms_is_refused_for_its_true_cause() {
	local file

	write_kallsyms
	record_kernel
	sed 's/^[0-9a-f]*/0000000000000000/' kallsyms >hidden
	refuses 'hidden has no symbols with addresses.*kptr_restrict' perf-bpf script --kallsyms hidden

	tr ' ' , <kallsyms >commas
	echo 'cat: /proc/kallsyms: Permission denied' >error
	for file in commas error perf.data; do
		refuses "$file has no lines of the form 'ADDRESS TYPE NAME'" perf-bpf script --kallsyms "$file"
	done
	grep constant kallsyms >constants
	refuses 'constants lists no functions' perf-bpf script --kallsyms constants

	: >empty
	assert_eq "$(names --kallsyms empty)" "$UNNAMED"
	assert_grep 'empty is empty' err
	names --kallsyms /dev/null >out
	assert_no_grep empty err
}

test_a_module_that_was_loaded_elsewhere_is_moved_too() {
	write_kallsyms
	record_kernel
	sed -i 's/^ffffffffc0000/ffffffffc0777/' kallsyms
	assert_eq "$(names --kallsyms kallsyms)" "$NAMED"
}

test_a_recording_brings_its_own_symbols() {
	need zstd
	write_kallsyms
	head -n 5 kallsyms | zstd >first
	tail -n +6 kallsyms | zstd >second
	record_kernel 'note 2 second' 'note 2 first'
	assert_eq "$(names)" "$NAMED"
	record_kernel pipe big-endian zstd 'note 2 first' 'note 2 second'
	assert_eq "$(names -i - <perf.data)" "$NAMED"

	record_kernel 'note 2 kallsyms'
	assert_eq "$(names)" "$UNNAMED"
	assert_grep "kernel symbols are damaged.*--kallsyms" err
	assert_eq "$(names --kallsyms kallsyms)" "$NAMED"
	assert_empty err
}

test_kallsyms_overrides_a_recordings_own_only_for_the_same_build() {
	need zstd
	write_kallsyms
	printf '%s\n' 'ffffffff81000008 T _stext' 'ffffffff810002f0 T schedule' >>kallsyms
	zstd <kallsyms >own
	record_kernel 'note 2 own'
	sed -i 's/^ffffffff8/ffffffffa/; s/helper/renamed/' kallsyms
	names --kallsyms kallsyms >out
	assert_grep ' renamed\+0x110 ' out
	assert_empty err
	assert_eq "$(names --kallsyms /dev/null)" "$UNNAMED"

	sed -i 's/2f0 T schedule/2e0 T schedule/' kallsyms
	names --kallsyms kallsyms >out
	assert_grep ' helper\+0x110 ' out
	assert_eq "$(grep -c 'kallsyms is of another kernel' err)" 1 warnings

	mv perf.data own.data
	record_kernel
	perf-bpf report --stdio -s sym -i perf.data -i own.data --kallsyms kallsyms >both
	assert_grep ' renamed$' both
	assert_grep ' helper$' both
}

test_perfs_cache_has_kernels_by_build_id() {
	write_kallsyms
	install -D kallsyms '.debug/[kernel.kallsyms]/abcd/kallsyms'
	record_kernel 'build-id abcd [kernel.kallsyms]'
	assert_eq "$(names)" "$NAMED"
	record_kernel 'build-id abce [kernel.kallsyms]'
	assert_eq "$(names)" "$UNNAMED"
}

# record_this_kernel LENGTH-CHANGE SHIFT [LINE...]: a sample at schedule+1.
record_this_kernel() {
	local -A address
	local value name

	while read -r value _ name; do
		address[$name]=$((0x$value + $2))
	done < <(grep -E ' (_stext|_etext|schedule)$' /proc/kallsyms)
	[ "${address[schedule]:-$2}" != "$2" ] || skip "/proc/kallsyms hides its addresses"
	{
		printf '%s\n' "${@:3}"
		printf 'mmap ffffffff %x %x %x [kernel.kallsyms]_stext\n' "${address[_stext]}" \
			$((address[_etext] - address[_stext] + $1)) "${address[_stext]}"
		printf 'sample 1 %x\n' $((address[schedule] + 1))
	} | forge perf.data
}

test_the_running_kernel_names_only_its_own_recordings() {
	record_this_kernel 0 2097152 "feature 4 $(uname -r)" "feature 3 $(uname -n)"
	assert_eq "$(names)" schedule+0x1 'after a reboot'
	assert_eq "$(names --symfs .)" '[unknown]' 'with --symfs'
	record_this_kernel 0 0
	assert_eq "$(names)" schedule+0x1 'from a killed perf'

	record_this_kernel 64 0
	assert_eq "$(names)" '[unknown]' 'of another size'
	record_this_kernel 0 0 'feature 4 2.6.32'
	assert_eq "$(names)" '[unknown]' 'of another release'
	record_this_kernel 0 0 "feature 4 $(uname -r)" 'feature 3 another.example'
	assert_eq "$(names)" '[unknown]' 'from another host'
	record_this_kernel 0 0 "feature 4 $(uname -r)" 'build-id 1234 [kernel.kallsyms]'
	assert_eq "$(names)" '[unknown]' 'of another build'
}

build_vmlinux() {
	cat >kernel.c <<-'EOF'
		void _text(void) {}
		__attribute__((aligned(256))) int helper(int x) { return x * 3; }
	EOF
	clang --target=x86_64-linux -g -O1 -mcmodel=kernel -fno-pic -c kernel.c
	ld.lld --build-id -Ttext=0xffffffff81000000 -e _text kernel.o -o "$1"
}

# record_helper [LINE...]
record_helper() {
	printf '%s\n' "$@" 'comm 1 test' \
		'mmap ffffffff ffffffff91000000 300 ffffffff91000000 [kernel.kallsyms]_text' \
		'sample 1 ffffffff91000101' | forge perf.data
}

test_vmlinux_gives_names_and_lines() {
	need ld.lld
	build_vmlinux image
	record_helper "build-id $(build_id_of image) [kernel.kallsyms]" 'feature 4 1.2.3'
	assert_eq "$(names --vmlinux image)" helper+0x1
	assert_grep ' kernel\.c:2 *$' <(perf-bpf report --stdio --vmlinux image -s srcline)

	install -D image root/usr/lib/debug/boot/vmlinux-1.2.3
	assert_eq "$(names --symfs root)" helper+0x1
	assert_grep ' kernel\.c:2 *$' <(perf-bpf report --stdio --symfs root -s srcline)

	record_helper 'build-id 1234 [kernel.kallsyms]' 'feature 4 1.2.3'
	assert_eq "$(names --symfs root --vmlinux image)" '[unknown]'
	assert_grep 'image is not the kernel that was recorded, 1234' err
}

test_a_vmlinux_can_be_traced_or_ignored() {
	need ld.lld
	build_vmlinux image
	record_helper "build-id $(build_id_of image) [kernel.kallsyms]"
	install -D image root/boot/vmlinux
	assert_eq "$(names -k image)" helper+0x1
	assert_eq "$(names --symfs root -v)" helper+0x1
	assert_grep 'symtab of \[kernel.kallsyms\]: not in root/vmlinux$' err
	assert_grep 'symtab of \[kernel.kallsyms\]: found in root/boot/vmlinux$' err
	assert_eq "$(names --symfs root -k image --ignore-vmlinux)" '[unknown]'
}

test_the_kernels_names_are_demangled_on_request() {
	local mangled=_RNvCs1234_6kernel6helper

	write_kallsyms
	sed -i "s/helper/$mangled/" kallsyms
	record_kernel
	assert_eq "$(names --kallsyms kallsyms -m)" "${NAMED/helper/$mangled}"
	assert_eq "$(names --kallsyms kallsyms --demangle-kernel)" "${NAMED/helper/kernel::helper}"
	refuses 'does not support --no-modules' perf-bpf script --no-modules
}

test_a_strangers_vmlinux_in_a_shared_folder_is_not_used() {
	need_root
	need ld.lld
	build_vmlinux vmlinux
	record_helper "build-id $(build_id_of vmlinux) [kernel.kallsyms]" 'feature 4 1.2.3'
	chmod 1777 .
	assert_eq "$(names)" helper+0x1
	chown 60002 vmlinux
	assert_eq "$(names)" '[unknown]'
	assert_grep "vmlinux is not used: it is uid 60002's" err
}

test_a_module_that_kallsyms_lacks_is_read_from_its_file() {
	mkdir -p root/lib
	printf '%s\n' '.text' '.type first, @function; first: .fill 24; .size first, 24' \
		'.section .init.text, "ax"' '.type start, @function; start: .fill 99' \
		'.section .text.cold, "ax"; .balign 16' '.type cold, @function; cold: .fill 8' |
		clang --target=x86_64-linux -c -x assembler - -o root/lib/mod.ko
	gzip root/lib/mod.ko
	forge perf.data <<-EOF
		mmap ffffffff ffffffffc0000000 4000 0 /lib/mod.ko.gz
		sample 1 ffffffffc0000004
		sample 1 ffffffffc0000021
	EOF
	assert_eq "$(names --symfs root)" 'first+0x4 cold+0x1'
}

test_real_kernels_are_named_as_by_perf() {
	local arch

	need_new_perf
	for arch in amd64 arm64; do
		zcat "$FIXTURES/hot-$arch.kallsyms.gz" >kallsyms
		perf-bpf script -i "$FIXTURES/hot-$arch.data" -F comm --show-mmap-events |
			sed -En 's/.*MMAP2? -1.*\[0x(.*)\(0x(.*)\) @ (0x)?([0-9a-f]*).*: x /\1 \2 \4 /p' >maps
		{
			sed 's/^/mmap ffffffff /' maps
			awk '{ print "sweep 1", $1, /kernel/ ? "2000000 3ff" : $2 " 3f" }' maps
		} | forge perf.data
		same_as "$PEER" --kallsyms kallsyms
	done
}
