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
	assert_eq "$(find . -type f ! -path './opt/tools/share/*' \
		! -path './opt/tools/lib/perf-bpf/*.[ch]' | sort | xargs)" \
		'./opt/tools/bin/perf-bpf ./opt/tools/lib/systemd/system/perf-bpf-agent.service'
	assert_grep '^ExecStart=/opt/tools/bin/perf-bpf ' opt/tools/lib/systemd/system/*
	ls opt/tools/share/{bash-completion/completions/perf-bpf,zsh/site-functions/_perf-bpf} \
		opt/tools/share/{man/man1/perf-bpf.1,doc/perf-bpf/privileges.rst}
	assert_eq "$(opt/tools/bin/perf-bpf --version)" "$(perf-bpf --version)"
	for command in $(commands); do
		assert_grep '^\.TH ' "opt/tools/share/man/man1/perf-bpf-$command.1"
	done

	env -u MAKEFLAGS make -s -C "$TOP" O="$BUILD" uninstall PREFIX=/opt/tools DESTDIR="$PWD"
	assert_eq "$(find . ! -type d)" '' "what uninstall left"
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
		# The members of a family are checked with its own tests, since they borrow from other pages.
		[ -z "$(perf-bpf "$command" --list-cmds)" ] || continue
		perf-bpf "$command" --help >usage
		grep -Eo '^ +(-[[:alnum:]](, | |$))?(--[a-z0-9_-]+)?' usage | grep -Eo -- '-[^ ,]+' >options
		while read -r option; do
			grep -Eq -- "(^|[ ,])$option([ ,;.=[]|$)" page || missing+=" $command:$option"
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
	layer_check cmd/main.c capture/event/ring.h
}

test_layer_check_fails_on_includes_that_point_up() {
	refuses '^base/log.c:1: base/ may not include env/env.h' layer_check base/log.c env/env.h
	refuses 'may not include' layer_check env/env.h ../cmd/common/options.h
	refuses 'may not include' layer_check env/env.h base/../cmd/common/options.h
	refuses 'may not include' layer_check cmd/main.c tests/support/file.h
	refuses 'may not include' layer_check analysis/profile/profile.c capture/event/ring.h
	refuses 'may not include' layer_check output/common/json.c capture/event/ring.h
	echo '#include <capstone.h>' >tree/output/common/json.c
	refuses 'only disasm/ may' "$TOP/scripts/check-layers" tree
}

test_layer_check_holds_the_order_within_a_layer() {
	layer_check capture/record/recorder.c capture/event/ring.h
	layer_check capture/check.c capture/record/recorder.h
	refuses 'capture/event/ may not include' layer_check capture/event/ring.c capture/record/recorder.h
	refuses 'capture/record/ may not include' layer_check capture/record/recorder.c capture/check.h
	refuses 'capture/new/ is not among the FOLDERS' layer_check capture/new/new.c base/log.h
}

test_layer_check_fails_on_a_crowded_folder() {
	layer_check base/log.c base/log.h
	touch tree/base/{2..50}.c
	"$TOP/scripts/check-layers" tree
	touch tree/base/51.c
	refuses '^base/ has 51 files' "$TOP/scripts/check-layers" tree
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

# completions WORD...: what bash offers for the last.
completions() {
	# shellcheck disable=SC2016 # the inner shell expands them
	bash -c '. "$TESTS/../completion/perf-bpf.bash"
		COMP_WORDS=(perf-bpf "$@") COMP_CWORD=$#
		_perf_bpf perf-bpf
		echo "${COMPREPLY[*]}"' bash "$@"
}

test_bash_completes_commands_and_options() {
	assert_eq "$(completions re)" 'record report'
	assert_eq "$(completions report -n --sym)" '--symfs --symbols --symbol-filter'
	assert_eq "$(completions sched la)" latency
	assert_eq "$(completions sched timehist --sta)" --state
	assert_eq "$(completions report -i '')" '' "words that would hide the files"
}

test_zsh_completes_commands_and_options() {
	need zsh
	# shellcheck disable=SC2016 # zsh expands them
	set -- zsh -fc 'compadd() { print -rl -- ${(P)2} }; words=(perf-bpf "$@") CURRENT=$#words
		() { . $TESTS/../completion/_perf-bpf }' zsh
	assert_grep '^annotate$' <("$@" an)
	assert_grep '^latency$' <("$@" sched la)
	assert_grep '^--state$' <("$@" sched timehist --st)
}

test_the_program_is_hardened() {
	need readelf
	readelf -dlW --dyn-syms "$BUILD/perf-bpf" >elf
	assert_grep 'Flags:.* NOW .*PIE' elf
	assert_grep GNU_RELRO elf
	assert_grep 'GNU_STACK.* RW ' elf
	assert_grep __stack_chk_fail elf
}

test_a_library_that_few_need_is_loaded_only_for_them() {
	local annotate=(perf-bpf annotate --stdio -i "$FIXTURES/hot-amd64.data")

	assert_no_grep 'capstone|microhttpd|pcap' <(ldd "$BUILD/perf-bpf")
	LD_DEBUG=files "${annotate[@]}" 2>&1 >/dev/null | sed -n 's/.*file=\(libcapstone[^ ]*\) .*/\1/p' >names
	echo damaged >"$(head -n 1 names)"

	export LD_LIBRARY_PATH=$PWD
	perf-bpf script -i "$FIXTURES/hot-amd64.data" >out
	assert_grep bpf_prog_ out
	refuses 'needs libcapstone.*install it' "${annotate[@]}"
}

test_maintainers_names_files_that_exist() {
	local pattern

	while read -r pattern; do
		compgen -G "$TOP/$pattern" >/dev/null || fail "nothing matches $pattern"
	done < <(sed -n 's/^F:\t//p' "$TOP/MAINTAINERS")
}

test_the_series_applies_and_only_adds() {
	need git
	git -C "$TOP" rev-parse -q --verify HEAD >/dev/null || skip "this is not a git checkout"
	export GIT_CONFIG_COUNT=3 GIT_CONFIG_KEY_0=user.name GIT_CONFIG_VALUE_0=Exporter \
		GIT_CONFIG_KEY_1=user.email GIT_CONFIG_VALUE_1=exporter@example.org \
		GIT_CONFIG_KEY_2=safe.directory GIT_CONFIG_VALUE_2='*'
	"$TOP/scripts/export-series" series >/dev/null
	assert_grep '^Subject: \[PATCH 00/[0-9]+\] perf bpf: A profiler' series/0000-cover-letter.patch

	git init -q linux
	cd linux || exit
	printf '%s\n' 'PER-TASK DELAY ACCOUNTING' $'F:\tkernel/delayacct.c' '' 'PERFORMANCE EVENTS SUBSYSTEM' \
		$'S:\tSupported' >MAINTAINERS
	git add MAINTAINERS
	git commit -qm base
	git tag base
	rm ../series/0000-*
	git am -q ../series/*.patch

	assert_eq "$(git diff --name-status base | grep -Ev $'^A\t(Documentation/)?tools/')" $'M\tMAINTAINERS'
	assert_eq "$(git log base.. --format='%an %(trailers:key=Signed-off-by,separator=)' | sort -u)" \
		'Exporter Signed-off-by: Exporter <exporter@example.org>'
	diff <(git ls-tree -r HEAD tools | cut -d ' ' -f 3) <(git -C "$TOP" ls-tree -r HEAD tools | cut -d ' ' -f 3)
	refuses 'is not empty' "$TOP/scripts/export-series" ../series
}
