# SPDX-License-Identifier: GPL-2.0-only
# The build, the installation, the manual and the scripts.

TOP=$(realpath "$TESTS/../../..")

# It installs the program under test as it is, rather than rebuild it with other flags.
make_install() {
	need rst2man
	env -u MAKEFLAGS make -s -C "$TOP/tools/perf-bpf" O="$BUILD" -o "$BUILD/perf-bpf" install "$@"
	env -u MAKEFLAGS make -s -C "$TOP" O="$PWD/build" install-man "$@"
}

commands() {
	perf-bpf --help | sed -n 's/^  \([a-z]*\) .*/\1/p'
}

test_install_honours_prefix_and_destdir() {
	local command

	make_install PREFIX=/opt/tools DESTDIR="$PWD/staging area"
	cd "staging area" || exit
	assert_eq "$(find . -type f ! -path './opt/tools/share/man/man1/*.1' \
		! -path './opt/tools/lib/perf-bpf/*.[ch]')" ./opt/tools/bin/perf-bpf
	assert_eq "$(opt/tools/bin/perf-bpf --version)" "$(perf-bpf --version)"
	for command in $(commands); do
		assert_grep '^\.TH ' "opt/tools/share/man/man1/perf-bpf-$command.1"
	done
}

test_perf_runs_us_from_path() {
	local perf

	need_perf
	make_install PREFIX="$PWD"
	for perf in "${PERFS[@]}"; do
		perf=$(command -v "$perf")
		assert_eq "$(PATH=$PWD/bin:/usr/bin:/bin "$perf" bpf --version)" "$(perf-bpf --version)"
		PATH=$PWD/bin:/usr/bin:/bin refuses "'nonsense' is not a command" "$perf" bpf nonsense
	done
}

test_manual_has_every_option() {
	local command option missing=

	need rst2man
	env -u MAKEFLAGS make -s -C "$TOP" O="$PWD" man
	for command in $(commands); do
		sed 's/\\-/-/g; s/\\f[BIRP]//g' "man/perf-bpf-$command.1" >page
		perf-bpf "$command" --help >usage
		grep -Eo '^ +(-[[:alnum:]](, | |$))?(--[a-z0-9-]+)?' usage | grep -Eo -- '-[^ ,]+' >options
		while read -r option; do
			grep -Eq -- "(^|[ ,])$option([ ,=[]|$)" page || missing+=" $command:$option"
		done <options
	done
	assert_eq "$missing" "" "options that no man page has"
}

# layer_check FILE INCLUDE: in a tree of that one file.
layer_check() {
	rm -rf tree
	mkdir -p "tree/${1%/*}"
	cp "$TESTS/../Makefile" tree
	echo "#include \"$2\"" >"tree/$1"
	"$TOP/scripts/check-layers" tree
}

test_layer_check_passes_includes_that_point_down() {
	layer_check env/env.c base/log.h
	layer_check env/env.c env/env.h
	layer_check cmd/main.c capture/ring.h
}

test_layer_check_fails_on_includes_that_point_up() {
	refuses '^base/log.c:1: base/ may not include env/env.h' layer_check base/log.c env/env.h
	refuses 'may not include' layer_check env/env.h ../cmd/options.h
	refuses 'may not include' layer_check env/env.h base/../cmd/options.h
	refuses 'may not include' layer_check cmd/main.c tests/support/file.h
	refuses 'may not include' layer_check analysis/profile.c capture/ring.h
	refuses 'may not include' layer_check output/json.c capture/ring.h
}

# Puts a package manager on PATH that lacks the named packages, and logs what it is asked.
mock_apt_without() {
	mkdir bin
	printf '%s\n' "$@" >absent
	cat >bin/dpkg-query <<-'END'
		#!/bin/sh
		! grep -qx "$4" "$HOME/absent" && echo installed
	END
	cat >bin/apt-cache <<-'END'
		#!/bin/sh
		[ "$2" = linux-perf ] && echo '  Candidate: (none)' || echo '  Candidate: 1.0'
	END
	cat >bin/apt-get <<-'END'
		#!/bin/sh
		echo "$*" >>"$HOME/apt.log"
	END
	cat >bin/sudo <<-'END'
		#!/bin/sh
		printf 'sudo ' >>"$HOME/apt.log" && exec "$@"
	END
	printf '#!/bin/sh\necho 1000\n' >bin/id
	chmod +x bin/*
	ln -s "$(command -v grep)" "$(command -v sort)" "$(command -v env)" bin
	# shellcheck source=/dev/null
	. "$TOP/scripts/packages.sh"
}

test_only_missing_packages_are_installed() {
	mock_apt_without libdw-dev linux-perf linux-tools-generic
	PATH=$PWD/bin install_packages lint
	[ ! -e apt.log ] || fail "apt ran though nothing was missing"

	PATH=$PWD/bin install_packages build test
	assert_grep '^sudo .* install -y --no-install-recommends libdw-dev linux-tools-generic$' apt.log
}

test_other_systems_are_told_the_packages() {
	mock_apt_without
	rm bin/apt-* bin/dpkg-query
	PATH=$PWD/bin install_packages build 2>said
	assert_grep 'not Debian or Ubuntu.* libbpf-dev .*libcapstone-dev' said
}
