# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# What each job needs, by Debian's and Ubuntu's names. Of "a|b", the first on offer is taken.

declare -gA PACKAGES=(
	[build]='make gcc g++ pkg-config clang llvm libbpf-dev libelf-dev libdw-dev libcap-dev
		libzstd-dev zlib1g-dev libtraceevent-dev libcapstone-dev libbsd-dev libncurses-dev libiberty-dev
		libjansson-dev libpcap-dev libmicrohttpd-dev libunistring-dev libbz2-dev liblzma-dev
		libdebuginfod-dev'
	[test]='libcmocka-dev python3-docutils jq time zstd iproute2 strace libclang-rt-dev
		binutils-multiarch lld dwz zsh git libbpf-tools tmux bpftrace xdp-tools libxml2-utils procps tcpdump
		curl openssl xz-utils
		bpftool|linux-tools-generic linux-perf|linux-tools-generic'
	[lint]='git clang-format clang-tidy shellcheck node-typescript libcmocka-dev python3-docutils'
	[viewers]='chromium-headless-shell|chromium firefox-esr|firefox nodejs fonts-dejavu-core golang-go'
	[fleet]='prometheus runc systemd yq debuginfod'
	[vmtest]='qemu-system-x86 busybox-static cpio xz-utils'
	[release]='debootstrap git'
	[vmtest_arm64]='qemu-system-arm gcc-aarch64-linux-gnu'
)

is_installed() {
	[ "$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | sort -u)" = installed ]
}

is_on_offer() {
	[[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

# first_that TEST 'a|b'
first_that() {
	local name
	for name in ${2//|/ }; do
		! "$1" "$name" || { echo "$name" && return 0; }
	done
	return 1
}

apt_get() {
	local -a sudo=()
	[ "$(id -u)" = 0 ] || sudo=(sudo)
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@" >&2
}

# install_packages JOB...: where it cannot install them, it names them and lets the job try.
install_packages() {
	local job choices
	local -a wanted=() missing=()

	for job; do
		for choices in ${PACKAGES[$job]}; do
			first_that is_installed "$choices" >/dev/null || wanted+=("$choices")
		done
	done
	[ ${#wanted[@]} -gt 0 ] || return 0

	if ! command -v apt-get >/dev/null; then
		echo "This is not Debian or Ubuntu. If the next step fails, install what they call:" \
			"${wanted[*]%%|*}" >&2
		return 0
	fi
	if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
		echo "There is no sudo. If the next step fails, run as root:" \
			"apt-get install ${wanted[*]%%|*}" >&2
		return 0
	fi

	echo "Installing ${wanted[*]%%|*}" >&2
	apt_get update || echo "Going on with the package lists that are here." >&2
	for choices in "${wanted[@]}"; do
		missing+=("$(first_that is_on_offer "$choices" || echo "${choices%%|*}")")
	done
	apt_get install -y --no-install-recommends "${missing[@]}"
}
