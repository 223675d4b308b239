# SPDX-License-Identifier: GPL-2.0-only
# Files that are not at their paths: in containers, deleted, rebuilt or gone. And the cache that keeps them.

# shellcheck source=tools/perf-bpf/tests/symbols.sh
. "$TESTS/symbols.sh"

RECORD=(perf-bpf record -e cpu-clock:u --no-bpf-event)
NO_ID=-Wl,--build-id=none
SAME_ID=-Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567

# build OUTPUT FUNCTION [FLAG...]: it spins in FUNCTION, for so many milliseconds or else until it is killed.
# With $FROM_MEMORY set, it runs a copy of itself that has that name and is in no folder.
build() {
	need_root
	cat >spin.c <<-'EOF'
		#include <fcntl.h>
		#include <stdlib.h>
		#include <sys/mman.h>
		#include <sys/sendfile.h>
		#include <time.h>
		#include <unistd.h>
		static __attribute__((noinline)) void FUNCTION(void)
		{
			for (volatile int i = 0; i < 300000; i++) ;
		}
		int main(int argc, char **argv)
		{
			if (getenv("FROM_MEMORY")) {
				int fd = memfd_create(getenv("FROM_MEMORY"), MFD_CLOEXEC);

				sendfile(fd, open(argv[0], O_RDONLY), NULL, 1 << 30);
				return fexecve(fd, argv, (char *[]){ NULL });
			}
			write(1, "ready\n", 6);
			while (clock() < (argc > 1 ? atoi(argv[1]) : 20000) * 1000L)
				FUNCTION();
		}
	EOF
	mkdir -p "$(dirname "$1")"
	cc -D_GNU_SOURCE -w -pipe -Wl,--build-id -DFUNCTION="$2" spin.c -o "$1" "${@:3}"
}

# launch COMMAND...: sets PID once the program has started, and stops it. The command must end in an exec of it.
launch() {
	mkfifo ready
	"$@" >ready &
	PID=$!
	trap 'jobs -p | xargs -r kill -KILL' EXIT
	read -r _ <ready
	rm ready
	kill -STOP "$PID"
}

# contained FOLDER: runs app/spin, where app is a copy of FOLDER that only it can see.
contained() {
	mkdir -p app
	exec unshare -m sh -c "mount -t tmpfs none app && cp -a $1/. app && exec app/spin"
}

# watch [OPTION...]: records $PID until it has run for a few ticks.
sample() {
	# shellcheck disable=SC2016 # the inner shell expands them
	"${RECORD[@]}" -p "$PID" "$@" -- bash -c '
		ticks() { read -ra stat </proc/$0/stat; }
		kill -CONT $0 && ticks && goal=$((stat[13] + 2))
		while ticks && ((stat[13] < goal)); do sleep 0.01; done
		kill -STOP $0' "$PID" 2>said
}

end() {
	kill -KILL "$PID"
	wait "$PID" 2>/dev/null || true
}

watch() {
	sample "$@"
	end
}

# hottest [PERF]: the function with the most samples, or "0x". Messages go to err.
hottest() {
	"${1:-perf-bpf}" report --stdio -s sym --no-children -g none 2>err |
		awk '$1 ~ /%$/ && !seen++ { print $3 ~ /^0x/ ? "0x" : $3 }'
}

# How many copies of such programs the cache has.
copies() {
	{ grep -rls FROM_MEMORY .debug || true; } | wc -l
}

test_a_container_is_named_from_its_own_file_and_never_from_the_hosts() {
	local flag perf

	need_perf
	for flag in -Wl,--build-id "$NO_ID"; do
		build image/spin inside "$flag"
		build app/spin on_the_host "$flag"
		launch contained image
		watch
		assert_eq "$(hottest)" inside "$flag"
		assert_quiet err
		for perf in "${PERFS[@]}"; do
			[ "$flag" = "$NO_ID" ] || assert_eq "$(hottest "$perf")" inside "$perf"
		done

		rm -r .debug
		assert_eq "$(hottest)" 0x "$flag without the cache"
		assert_grep "/app/spin .*: not the (build|file)" err
		install -D image/spin "root$PWD/app/spin"
		assert_grep inside <(perf-bpf report --stdio --symfs root)
	done
}

test_without_copies_a_container_has_names_while_it_runs() {
	build image/spin inside "$NO_ID"
	objcopy --only-keep-debug image/spin image/spin.dbg
	objcopy --strip-all --add-gnu-debuglink=image/spin.dbg image/spin
	launch contained image
	sample -N
	assert_eq "$(hottest)" inside
	end
	assert_eq "$(hottest)" 0x
}

test_in_perfs_recordings_the_hosts_file_gives_no_names_either() {
	local flag

	need_perf
	for flag in -Wl,--build-id "$NO_ID"; do
		build image/spin inside "$flag"
		build app/spin on_the_host "$flag"
		"${PERFS[-1]}" record -q -N --no-bpf-event -e cpu-clock:u -- unshare -m sh -c \
			'mount --bind image app && exec app/spin 30' >/dev/null
		assert_eq "$(hottest)" 0x "$flag"
		assert_grep '/app/spin .*: not the file that was mapped' err
	done
}

test_perfs_copy_of_a_containers_file_is_used() {
	local perf

	need_perf
	build image/spin inside
	for perf in "${PERFS[@]}"; do
		launch contained image
		RECORD=("$perf" record --no-bpf-event -e cpu-clock:u)
		watch
		assert_eq "$(hottest)" inside "$perf"
		rm -r .debug
	done
}

test_a_file_that_was_replaced_or_never_had_a_name() {
	build spin first
	launch ./spin
	cp /bin/true new && mv new spin
	watch
	assert_eq "$(hottest)" first
	assert_eq "$(copies)" 1

	build spin second
	mkdir -p home/cache
	export PERF_BUILDID_DIR=$PWD/home/cache
	launch env FROM_MEMORY=x/../../escaped ./spin
	rm spin
	watch
	assert_eq "$(hottest)" second
	assert_eq "$(ls home)" cache
}

test_a_deleted_library_that_is_loaded_later() {
	build lib.so first -shared -fPIC -Dmain=run -Wl,-z,noseparate-code
	cc -xc -w - -o loader -ldl <<-'EOF'
		#include <dlfcn.h>
		#include <unistd.h>
		int main(int argc, char **argv)
		{
			int (*run)(int, char **) = dlsym(dlopen("./lib.so", RTLD_NOW), "run");

			return unlink("lib.so") || run(argc, argv);
		}
	EOF
	"${RECORD[@]}" -q -- sh -c './loader & until grep -rqs FROM_MEMORY .debug; do sleep 0.02; done; kill $!' >/dev/null
	assert_eq "$(hottest)" first
}

test_a_rebuilt_file_is_named_from_the_cache_or_not_at_all() {
	local flag option

	need_perf
	for flag in -Wl,--build-id "$NO_ID"; do
		build old first "$flag"
		build new second "$flag"
		for option in -v "$([ "$flag" = "$NO_ID" ] && echo -B || echo -N)"; do
			rm -rf .debug
			cp old spin
			"${RECORD[@]}" "$option" -- ./spin 20 >/dev/null 2>said
			assert_eq "$(hottest)" first "$flag $option"
			[ "$option" = -v ] || [ ! -e .debug ] || fail "$option made a cache"

			# A recording's time is known to the second.
			cp new spin
			touch -d '-2 seconds' perf.data
			assert_eq "$(hottest)" "$([ "$option" = -v ] && echo first || echo 0x)" "$flag $option"
		done
	done
	assert_grep 'missing features:.* BUILD_ID' <(perf report --header-only)
}

test_short_lived_programs_are_found_through_their_parent() {
	build image/spin inside
	build app/spin on_the_host
	"${RECORD[@]}" -q -- unshare -m sh -c 'mount --bind image app && app/spin 20 &&
		until grep -rqs FROM_MEMORY .debug; do sleep 0.05; done' >/dev/null
	assert_grep ' inside$' <(perf-bpf script -F ip,sym)

	# This container has gone by the time we look, unless the machine is slow.
	rm -r .debug
	"${RECORD[@]}" -q -- sh -c 'app/spin 0; unshare -m sh -c "mount --bind image app && app/spin 20"' >/dev/null
	assert_no_grep on_the_host <(perf-bpf script -F ip,sym)
}

test_debug_files_are_taken_from_inside_the_root_only() {
	local id place

	build whole inside -static
	id=$(build_id_of whole)
	mkdir -p jail/bin
	objcopy --only-keep-debug whole spin.dbg
	objcopy --strip-all --add-gnu-debuglink=spin.dbg whole jail/bin/spin
	for place in "usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" bin/.debug/spin.dbg; do
		install -D spin.dbg "jail/$place"
		launch unshare -m sh -c 'mkdir -p app && mount --bind jail app && exec chroot app /bin/spin'
		watch
		rm "jail/$place"
		assert_eq "$(hottest)" inside "$place"
		rm -r .debug
	done

	mkfifo jail/bin/.debug/spin.dbg
	mknod jail/bin/.debug/spin c 1 5
	ln -s "$PWD/spin.dbg" jail/bin/spin.dbg
	ln -s "../../../../../../../../../../../..$PWD/spin.dbg" "jail/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	launch unshare -m sh -c 'mount --bind jail app && exec chroot app /bin/spin'
	watch
	assert_eq "$(hottest)" 0x
	assert_grep 'spin .*: stripped' err
}

test_what_the_process_may_not_read_is_not_copied() {
	build spin first
	chmod 711 spin .
	launch setpriv --reuid 60001 --regid 60001 --clear-groups sh -c 'exec ./spin'
	rm spin
	watch
	assert_eq "$(copies)" 0
	assert_grep 'spin \(deleted\) is not saved.*may not read it' said
}

test_a_forged_build_id_names_no_other_file() {
	local perf

	need_perf
	build image/spin forged "$SAME_ID"
	build other/spin second "$SAME_ID"
	build app/spin first "$SAME_ID"
	launch contained image
	watch
	rm perf.data

	# The host's file has the same path and id, and is stripped, so the forgery would have more names.
	strip -o stripped app/spin && mv app/spin whole && mv stripped app/spin
	"${RECORD[@]}" -qN -- app/spin 20 >/dev/null
	assert_eq "$(hottest)" 0x

	# So has another container's.
	mv app/spin stripped
	launch contained other
	watch
	assert_grep 'two different files have had its path and build id' said
	assert_eq "$(hottest)" 0x

	# A trusted file takes perf's link away from a forgery.
	rm -r .debug
	launch contained image
	watch
	"${RECORD[@]}" -q -- ./whole 20 >/dev/null
	rm whole
	for perf in perf-bpf "${PERFS[-1]}"; do assert_eq "$(hottest "$perf")" first "$perf"; done
}

test_the_cache_keeps_to_its_size_and_spares_perfs_entries() {
	local name

	need_perf
	build perfs forged
	perf buildid-cache --add perfs
	for name in first second; do
		build "$name" "$name" -static
		cp "$name" spin
		truncate -s 2M spin
		launch ./spin
		rm spin
		watch --buildid-cache-size 3M
		assert_eq "$(hottest)" "$name"
		find .debug/.perf-bpf -type l -exec touch -h -d '-1 hour' {} +
	done
	assert_between "$(du -sk .debug | cut -f 1)" 2048 3072
	assert_eq "$(find .debug -xtype l)" '' 'broken links'
	assert_grep '/perfs$' <(perf buildid-cache --list)
	assert_eq "$(find .debug -size +1M -perm /77)" '' 'copies that others can read'

	launch ./first
	rm first
	watch --buildid-cache-size 100K
	assert_grep 'is not saved.*raise --buildid-cache-size' said
}

test_a_spare_copy_never_displaces_the_only_one() {
	build gone only -static
	build stays spare -static
	truncate -s 3M gone
	truncate -s 1500K stays
	launch ./gone
	rm gone
	watch --buildid-cache-size 4M
	mv perf.data first.data
	find .debug/.perf-bpf -type l -exec touch -h -d '-1 hour' {} +

	launch ./stays
	watch --buildid-cache-size 4M
	mv first.data perf.data
	assert_eq "$(hottest)" only
}

test_a_full_disk_or_a_strangers_home_is_left_alone() {
	build image/spin inside
	mkdir small theirs
	chown 60001 theirs
	launch contained image
	HOME=$PWD/theirs watch
	assert_grep "is not saved.*not this user's alone" said
	assert_eq "$(ls -A theirs)" ''

	mkdir roots
	ln -s ../roots theirs/.debug
	launch contained image
	HOME=$PWD/theirs watch
	assert_eq "$(ls -A roots)" '' 'what was written through their link'

	RECORD=(unshare -m sh -c 'mount -t tmpfs -o size=1M,mode=700 none small && fallocate -l 940K small/full &&
		PERF_BUILDID_DIR=small exec "$@"' - "${RECORD[@]}")
	launch contained image
	watch
	assert_grep 'is not saved.*nearly full' said
}

test_only_sampled_processes_are_copied_and_only_by_record() {
	build idle second
	launch ./idle
	perf-bpf progs --duration 0.05 >/dev/null 2>&1
	[ ! -e .debug ] || fail "progs made a cache"

	"${RECORD[@]}" -q -p "$PID" -- true
	[ ! -e .debug ] || fail "an idle process was copied"
}
