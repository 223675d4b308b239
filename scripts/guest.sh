# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# Debian's kernels, and a QEMU guest to run one in. For scripts/vmtest, after scripts/packages.sh.

GUEST_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/perf-bpf/guest

# In the order they depend on each other. A kernel that has one built in has no file for it.
GUEST_MODULES=(virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci netfs
	fscache 9pnet 9pnet_virtio 9p overlay veth sch_ingress cls_bpf)

# arch_apt ARCH TOOL ARG...: apt for any architecture, with lists of its own and nothing installed.
arch_apt() {
	local arch=$1 tool=$2 state=$GUEST_CACHE/apt-$1
	shift 2

	mkdir -p "$state"/{lists,archives}/partial
	"$tool" -qq -o APT::Architecture="$arch" -o APT::Architectures="$arch" \
		-o Dir::State="$state" -o Dir::State::status=/dev/null -o Dir::Cache="$state" \
		-o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1 "$@"
}

# cached NAME COMMAND...: prints a folder in which COMMAND has once succeeded.
cached() (
	set -e
	folder=$GUEST_CACHE/$1
	shift

	mkdir -p "$GUEST_CACHE"
	exec 9>"$GUEST_CACHE/lock"
	flock 9
	if [ ! -d "$folder" ]; then
		rm -rf "$folder.new"
		mkdir "$folder.new"
		cd "$folder.new"
		"$@" >&2
		mv "$folder.new" "$folder"
	fi
	echo "$folder"
)

unpack_kernel() {
	local series=$1 arch=$2 package module file order=10

	arch_apt "$arch" apt-get update
	package=$(arch_apt "$arch" apt-cache search --names-only \
		"^linux-image-${series//./\\.}\\.[0-9.+deb-]*-$arch\$" | cut -d ' ' -f 1 | sort -V | tail -n 1)
	[ -n "$package" ] || { echo "apt offers no Linux $series; enable bookworm-security" && return 1; }

	echo "Fetching $package"
	arch_apt "$arch" apt-get download "$package"
	mkdir all modules
	dpkg-deb --fsys-tarfile ./*.deb | tar -x -C all
	mv all/boot/vmlinuz-* vmlinuz
	for module in "${GUEST_MODULES[@]}"; do
		file=$(find all -name "$module.ko" -o -name "$module.ko.xz")
		order=$((order + 1))
		[ -z "$file" ] || xz -dcf "$file" >"modules/$order-$module.ko"
	done
	rm -r all ./*.deb
}

# guest_kernel SERIES ARCH: prints a folder with a vmlinuz and its modules.
guest_kernel() {
	cached "linux-$1-$2-$(echo "${GUEST_MODULES[*]}" | cksum | cut -d ' ' -f 1)" unpack_kernel "$@"
}

write_init() {
	cat <<-'END'
		#!/bin/busybox sh
		/bin/busybox --install -s /bin
		for module in /modules/*; do insmod "$module"; done

		shared=trans=virtio,version=9p2000.L,msize=512000
		mkdir -p /lower /changes /root
		mount -t 9p -o $shared,ro,cache=loose root /lower
		mount -t tmpfs changes /changes
		mkdir /changes/upper /changes/work
		mount -t overlay -o lowerdir=/lower,upperdir=/changes/upper,workdir=/changes/work root /root

		cd /root
		mkdir -p mnt proc sys dev run tmp
		mount -t 9p -o $shared,cache=mmap out mnt
		tree=/root$(cat /tree)
		[ -d "$tree" ] || { mkdir -p "$tree" && mount -t 9p -o $shared,ro,cache=loose tree "$tree"; }
		mount -t proc proc proc
		mount -t sysfs sysfs sys
		mount -t devtmpfs dev dev
		mount -t tmpfs run run
		mount -t tracefs tracefs sys/kernel/tracing
		mount -t bpf bpf sys/fs/bpf
		mount -t cgroup2 cgroup sys/fs/cgroup
		# The kernel gives samples a cgroup only once some controller is enabled, as any init does.
		echo +pids >sys/fs/cgroup/cgroup.subtree_control
		mkdir dev/pts && mount -t devpts devpts dev/pts
		ln -s /proc/self/fd dev/fd
		ln -s fd/0 dev/stdin; ln -s fd/1 dev/stdout; ln -s fd/2 dev/stderr
		hostname guest

		export HOME=/run TMPDIR=/run
		exec switch_root /root /bin/busybox sh -c 'cd /mnt
			/bin/bash script >log 2>&1 </dev/null; echo $? >status; /bin/busybox sync; exec /bin/busybox reboot -f'
	END
}

# run_guest ARCH KERNEL ROOT TREE OUT: runs OUT/script, and leaves log, status and console beside it.
# If ROOT lacks TREE, the guest has it all the same.
run_guest() {
	local arch=$1 kernel=$2 root=$3 tree=$4 out=$5 console
	local -a qemu

	mkdir -p "$out/initrd/bin"
	cp -r "$kernel/modules" "$out/initrd"
	cp "$root/bin/busybox" "$out/initrd/bin"
	echo "$tree" >"$out/initrd/tree"
	write_init >"$out/initrd/init"
	chmod +x "$out/initrd/init"
	(cd "$out/initrd" && find . | cpio -o -H newc --quiet) >"$out/initrd.cpio"

	case $arch in
	amd64) qemu=(qemu-system-x86_64 -cpu max) console=ttyS0 ;;
	arm64) qemu=(qemu-system-aarch64 -M virt -cpu cortex-a72) console=ttyAMA0 ;;
	esac

	# With a thread for each CPU, QEMU can run code that the kernel has just patched, and it panics.
	# Without its tick, an idle CPU counts as sampled too often, and is throttled.
	timeout --foreground "${GUEST_TIMEOUT:-1800}" "${qemu[@]}" -accel tcg,thread=single -smp 2 -m 2048 \
		-nodefaults -nic none -display none -no-reboot -serial "file:$out/console" \
		-kernel "$kernel/vmlinuz" -initrd "$out/initrd.cpio" \
		-append "console=$console panic=-1 quiet mitigations=off nohz=off" \
		-fsdev "local,id=root,path=$root,security_model=none,readonly=on,multidevs=remap" \
		-device virtio-9p-pci,fsdev=root,mount_tag=root \
		-fsdev "local,id=tree,path=$tree,security_model=none,readonly=on" \
		-device virtio-9p-pci,fsdev=tree,mount_tag=tree \
		-fsdev "local,id=out,path=$out,security_model=none" \
		-device virtio-9p-pci,fsdev=out,mount_tag=out </dev/null || true
	rm -r "$out/initrd" "$out/initrd.cpio"
}
