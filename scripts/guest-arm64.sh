# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# A root for an arm64 guest, and a build against it. For scripts/vmtest, after scripts/guest.sh.

ARM64_LIBRARIES=$(grep -Eo '(lib[a-z0-9]+|zlib1g)-dev' <<<"${PACKAGES[build]}" | xargs)
ARM64_PACKAGES="$ARM64_LIBRARIES libcmocka-dev libstdc++-12-dev bash dash busybox-static coreutils
	diffutils findutils grep sed mawk jq mount util-linux procps bpftool linux-perf"

# The packages are unpacked and not installed, so this does what their scripts would.
unpack_arm64_root() {
	local archives=$GUEST_CACHE/apt-arm64/archives file

	arch_apt arm64 apt-get update
	# shellcheck disable=SC2086 # they are several
	arch_apt arm64 apt-get install -y --download-only --no-install-recommends $ARM64_PACKAGES
	for file in "$archives"/*.deb; do
		dpkg-deb -x "$file" .
		rm "$file"
	done

	ln -s mawk usr/bin/awk
	find usr/lib -type l -lname '/*' | while read -r file; do
		ln -sfr ".$(readlink "$file")" "$file"
	done
}

arm64_root() {
	cached "root-arm64-$(cksum <<<"$ARM64_PACKAGES" | cut -d ' ' -f 1)" unpack_arm64_root
}

# build_for_arm64 ROOT FOLDER
build_for_arm64() {
	local root=$1 triple=aarch64-linux-gnu

	PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/$triple/pkgconfig \
		make -s -j"$(nproc)" O="$2" CC="$triple-gcc --sysroot=$root" \
		CLANG="clang -idirafter $root/usr/include/$triple" \
		LDFLAGS="-L$root/usr/lib/gcc/$triple/12" test-programs
}
