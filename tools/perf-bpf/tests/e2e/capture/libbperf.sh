# SPDX-License-Identifier: GPL-2.0-only
# The library as other tools get it.
. "$TESTS/counting.sh"

LIBRARY=$TESTS/../../lib/bperf

make_library() {
	env -u MAKEFLAGS -u EXTRA_CFLAGS make -s -j2 -C "$LIBRARY" O="$PWD/build" CFLAGS=-O0 "$@"
}

test_header_compiles_alone() {
	local compiler
	need c++
	cp "$LIBRARY/bpf_perf.h" .
	cat >user.c <<-'END'
		#include "bpf_perf.h"
		typedef char entry_is_two_ids[sizeof(struct perf_event_attr_map_entry) == 8 ? 1 : -1];
		const char *name(void) { bperf__close(0); return BPF_PERF_DEFAULT_ATTR_MAP_PATH; }
	END
	for compiler in 'cc -std=c99' 'c++ -x c++ -std=c++11'; do
		$compiler -Wall -Wextra -pedantic -Werror -c user.c
		assert_grep ' U bperf__close$' <(nm user.o)
		assert_grep '^perf_attr_map$' <(strings user.o)
	done
}

test_example_builds_against_the_installed_library() {
	local prefix=$PWD/stage/opt/bperf program
	need rst2man
	own_mounts
	make_library install PREFIX=/opt/bperf DESTDIR="$PWD/stage"
	assert_grep '^\.TH ' "$prefix/share/man/man3/libbperf.3"

	# All that the header declares and nothing else is exported, and the archive claims no other names.
	diff <(grep -Eo '^[a-z]+ bperf[a-z_]+\(' "$prefix/include/bpf_perf.h" | grep -Eo 'bperf\w+' | sort) \
		<(nm -D --defined-only "$prefix/lib/libbperf.so" | sed -n 's/.* T \(.*\)@@.*/\1/p' | sort)
	assert_no_grep ' [A-Z] ' <(nm -g --defined-only "$prefix/lib/libbperf.a" | grep -v ' bperf_')

	export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
	flags() {
		pkg-config --define-prefix "$@" libbperf
	}
	cp "$prefix/share/doc/libbperf/examples/count.c" .
	# shellcheck disable=SC2046 # they are several
	cc -Wall -Werror -o shared count.c $(flags --cflags --libs)
	# shellcheck disable=SC2046
	cc -o static count.c $(flags --cflags --static --libs | sed 's/-lbperf/-l:libbperf.a/')
	assert_grep 'NEEDED.*\[libbperf\.so\.0\]' <(readelf -d shared)
	assert_no_grep libbperf <(readelf -d static)

	for program in shared static; do
		LD_LIBRARY_PATH=$prefix/lib refuses "^$program: no bpffs is mounted" "./$program"
	done

	make_library uninstall PREFIX=/opt/bperf DESTDIR="$PWD/stage"
	assert_empty <(find stage ! -type d)
}
