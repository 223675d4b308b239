// SPDX-License-Identifier: GPL-2.0-only
/* The names of common flags, without their prefixes as in perf. The values are the headers'. */
#include <asm/ioctls.h>
#include <fnmatch.h>
#include <linux/fs.h>
#include <linux/futex.h>
#include <linux/perf_event.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>

#include "format/syscalls.h"

/* clang-format off */
#define FLAG(prefix, name) { prefix##name, prefix##name, #name }
#define CHOICE(prefix, name) { U32_MAX, prefix##name, #name }
#define UNDER(mask, prefix, name) { mask, prefix##name, #name }

/* A flag that includes another comes before it. */
static const struct value_name open_flags[] = {
	UNDER(O_ACCMODE, O_, RDONLY), UNDER(O_ACCMODE, O_, WRONLY), UNDER(O_ACCMODE, O_, RDWR),
	FLAG(O_, CREAT), FLAG(O_, EXCL), FLAG(O_, NOCTTY), FLAG(O_, TRUNC), FLAG(O_, APPEND),
	FLAG(O_, NONBLOCK), FLAG(O_, SYNC), FLAG(O_, DSYNC), FLAG(O_, DIRECT),
	FLAG(O_, TMPFILE), FLAG(O_, DIRECTORY), FLAG(O_, NOFOLLOW), FLAG(O_, NOATIME),
	FLAG(O_, CLOEXEC), FLAG(O_, PATH), {},
};

static const struct value_name fd_flags[] = {
	FLAG(O_, NONBLOCK), FLAG(O_, DIRECT), FLAG(O_, CLOEXEC), {},
};

static const struct value_name at_flags[] = {
	FLAG(AT_, SYMLINK_NOFOLLOW), FLAG(AT_, SYMLINK_FOLLOW), FLAG(AT_, NO_AUTOMOUNT),
	FLAG(AT_, EMPTY_PATH), FLAG(AT_, RECURSIVE), FLAG(AT_, STATX_FORCE_SYNC),
	FLAG(AT_, STATX_DONT_SYNC), {},
};

static const struct value_name unlink_flags[] = {
	FLAG(AT_, REMOVEDIR), {},
};

static const struct value_name access_flags[] = {
	FLAG(AT_, EACCESS), FLAG(AT_, SYMLINK_NOFOLLOW), FLAG(AT_, EMPTY_PATH), {},
};

static const struct value_name access_modes[] = {
	{ U32_MAX, 0, "F" }, { 4, 4, "R" }, { 2, 2, "W" }, { 1, 1, "X" }, {},
};

static const struct value_name rename_flags[] = {
	FLAG(RENAME_, NOREPLACE), FLAG(RENAME_, EXCHANGE), FLAG(RENAME_, WHITEOUT), {},
};

static const struct value_name whences[] = {
	CHOICE(SEEK_, SET), CHOICE(SEEK_, CUR), CHOICE(SEEK_, END), CHOICE(SEEK_, DATA),
	CHOICE(SEEK_, HOLE), {},
};

static const struct value_name fcntl_commands[] = {
	CHOICE(F_, DUPFD), CHOICE(F_, GETFD), CHOICE(F_, SETFD), CHOICE(F_, GETFL),
	CHOICE(F_, SETFL), CHOICE(F_, GETLK), CHOICE(F_, SETLK), CHOICE(F_, SETLKW),
	CHOICE(F_, SETOWN), CHOICE(F_, GETOWN), CHOICE(F_, OFD_GETLK), CHOICE(F_, OFD_SETLK),
	CHOICE(F_, OFD_SETLKW), CHOICE(F_, SETLEASE), CHOICE(F_, GETLEASE), CHOICE(F_, NOTIFY),
	CHOICE(F_, DUPFD_CLOEXEC), CHOICE(F_, SETPIPE_SZ), CHOICE(F_, GETPIPE_SZ),
	CHOICE(F_, ADD_SEALS), CHOICE(F_, GET_SEALS), {},
};

static const struct value_name lock_commands[] = {
	FLAG(LOCK_, SH), FLAG(LOCK_, EX), FLAG(LOCK_, UN), FLAG(LOCK_, NB), {},
};

static const struct value_name ioctls[] = {
	CHOICE(, TCGETS), CHOICE(, TCSETS), CHOICE(, TCSETSW), CHOICE(, TCSETSF),
	CHOICE(, TIOCGWINSZ), CHOICE(, TIOCSWINSZ), CHOICE(, TIOCGPGRP), CHOICE(, TIOCSPGRP),
	CHOICE(, TIOCSCTTY), CHOICE(, FIONREAD), CHOICE(, FIONBIO), CHOICE(, FIOCLEX),
	CHOICE(, FIONCLEX), CHOICE(, FICLONE), CHOICE(, PERF_EVENT_IOC_ENABLE),
	CHOICE(, PERF_EVENT_IOC_DISABLE), CHOICE(, PERF_EVENT_IOC_RESET),
	CHOICE(, PERF_EVENT_IOC_SET_OUTPUT), CHOICE(, PERF_EVENT_IOC_SET_FILTER),
	CHOICE(, PERF_EVENT_IOC_ID), CHOICE(, PERF_EVENT_IOC_SET_BPF), {},
};

static const struct value_name protections[] = {
	CHOICE(PROT_, NONE), FLAG(PROT_, READ), FLAG(PROT_, WRITE), FLAG(PROT_, EXEC),
	FLAG(PROT_, GROWSDOWN), FLAG(PROT_, GROWSUP), {},
};

static const struct value_name map_flags[] = {
	UNDER(MAP_TYPE, MAP_, SHARED), UNDER(MAP_TYPE, MAP_, PRIVATE),
	UNDER(MAP_TYPE, MAP_, SHARED_VALIDATE), FLAG(MAP_, FIXED), FLAG(MAP_, ANONYMOUS),
	FLAG(MAP_, GROWSDOWN), FLAG(MAP_, DENYWRITE), FLAG(MAP_, EXECUTABLE), FLAG(MAP_, LOCKED),
	FLAG(MAP_, NORESERVE), FLAG(MAP_, POPULATE), FLAG(MAP_, NONBLOCK), FLAG(MAP_, STACK),
	FLAG(MAP_, HUGETLB), FLAG(MAP_, FIXED_NOREPLACE), {},
};

static const struct value_name remap_flags[] = {
	FLAG(MREMAP_, MAYMOVE), FLAG(MREMAP_, FIXED), FLAG(MREMAP_, DONTUNMAP), {},
};

static const struct value_name advice[] = {
	CHOICE(MADV_, NORMAL), CHOICE(MADV_, RANDOM), CHOICE(MADV_, SEQUENTIAL),
	CHOICE(MADV_, WILLNEED), CHOICE(MADV_, DONTNEED), CHOICE(MADV_, FREE),
	CHOICE(MADV_, REMOVE), CHOICE(MADV_, DONTFORK), CHOICE(MADV_, DOFORK),
	CHOICE(MADV_, MERGEABLE), CHOICE(MADV_, HUGEPAGE), CHOICE(MADV_, NOHUGEPAGE),
	CHOICE(MADV_, DONTDUMP), CHOICE(MADV_, DODUMP), CHOICE(MADV_, WIPEONFORK),
	CHOICE(MADV_, COLD), CHOICE(MADV_, PAGEOUT), {},
};

static const struct value_name clone_flags[] = {
	FLAG(CLONE_, VM), FLAG(CLONE_, FS), FLAG(CLONE_, FILES), FLAG(CLONE_, SIGHAND),
	FLAG(CLONE_, PIDFD), FLAG(CLONE_, PTRACE), FLAG(CLONE_, VFORK), FLAG(CLONE_, PARENT),
	FLAG(CLONE_, THREAD), FLAG(CLONE_, NEWNS), FLAG(CLONE_, SYSVSEM), FLAG(CLONE_, SETTLS),
	FLAG(CLONE_, PARENT_SETTID), FLAG(CLONE_, CHILD_CLEARTID), FLAG(CLONE_, CHILD_SETTID),
	FLAG(CLONE_, NEWCGROUP), FLAG(CLONE_, NEWUTS), FLAG(CLONE_, NEWIPC), FLAG(CLONE_, NEWUSER),
	FLAG(CLONE_, NEWPID), FLAG(CLONE_, NEWNET), FLAG(CLONE_, IO), { CSIGNAL, SIGCHLD, "SIGCHLD" },
	{},
};

static const struct value_name wait_options[] = {
	FLAG(W, NOHANG), FLAG(W, UNTRACED), FLAG(W, EXITED), FLAG(W, CONTINUED), FLAG(W, NOWAIT),
	FLAG(__W, NOTHREAD), FLAG(__W, ALL), FLAG(__W, CLONE), {},
};

static const struct value_name futex_operations[] = {
	UNDER(0x7f, FUTEX_, WAIT), UNDER(0x7f, FUTEX_, WAKE), UNDER(0x7f, FUTEX_, REQUEUE),
	UNDER(0x7f, FUTEX_, CMP_REQUEUE), UNDER(0x7f, FUTEX_, WAKE_OP),
	UNDER(0x7f, FUTEX_, LOCK_PI), UNDER(0x7f, FUTEX_, UNLOCK_PI),
	UNDER(0x7f, FUTEX_, TRYLOCK_PI), UNDER(0x7f, FUTEX_, WAIT_BITSET),
	UNDER(0x7f, FUTEX_, WAKE_BITSET), FLAG(FUTEX_, PRIVATE_FLAG), FLAG(FUTEX_, CLOCK_REALTIME),
	{},
};

static const struct value_name mask_changes[] = {
	CHOICE(SIG_, BLOCK), CHOICE(SIG_, UNBLOCK), CHOICE(SIG_, SETMASK), {},
};

static const struct value_name clocks[] = {
	CHOICE(CLOCK_, REALTIME), CHOICE(CLOCK_, MONOTONIC), CHOICE(CLOCK_, PROCESS_CPUTIME_ID),
	CHOICE(CLOCK_, THREAD_CPUTIME_ID), CHOICE(CLOCK_, MONOTONIC_RAW),
	CHOICE(CLOCK_, REALTIME_COARSE), CHOICE(CLOCK_, MONOTONIC_COARSE),
	CHOICE(CLOCK_, BOOTTIME), CHOICE(CLOCK_, TAI), {},
};

static const struct value_name resources[] = {
	CHOICE(RLIMIT_, CPU), CHOICE(RLIMIT_, FSIZE), CHOICE(RLIMIT_, DATA),
	CHOICE(RLIMIT_, STACK), CHOICE(RLIMIT_, CORE), CHOICE(RLIMIT_, RSS),
	CHOICE(RLIMIT_, NPROC), CHOICE(RLIMIT_, NOFILE), CHOICE(RLIMIT_, MEMLOCK),
	CHOICE(RLIMIT_, AS), CHOICE(RLIMIT_, LOCKS), CHOICE(RLIMIT_, SIGPENDING),
	CHOICE(RLIMIT_, MSGQUEUE), CHOICE(RLIMIT_, NICE), CHOICE(RLIMIT_, RTPRIO),
	CHOICE(RLIMIT_, RTTIME), {},
};

static const struct value_name prctl_options[] = {
	CHOICE(PR_, SET_PDEATHSIG), CHOICE(PR_, GET_DUMPABLE), CHOICE(PR_, SET_DUMPABLE),
	CHOICE(PR_, SET_KEEPCAPS), CHOICE(PR_, SET_NAME), CHOICE(PR_, GET_NAME),
	CHOICE(PR_, GET_SECCOMP), CHOICE(PR_, SET_SECCOMP), CHOICE(PR_, CAPBSET_READ),
	CHOICE(PR_, CAPBSET_DROP), CHOICE(PR_, SET_TIMERSLACK), CHOICE(PR_, SET_CHILD_SUBREAPER),
	CHOICE(PR_, SET_NO_NEW_PRIVS), CHOICE(PR_, CAP_AMBIENT), {},
};

static const struct value_name random_flags[] = {
	FLAG(GRND_, NONBLOCK), FLAG(GRND_, RANDOM), FLAG(GRND_, INSECURE), {},
};

static const struct value_name mount_flags[] = {
	FLAG(MS_, RDONLY), FLAG(MS_, NOSUID), FLAG(MS_, NODEV), FLAG(MS_, NOEXEC),
	FLAG(MS_, REMOUNT), FLAG(MS_, NOATIME), FLAG(MS_, BIND), FLAG(MS_, MOVE), FLAG(MS_, REC),
	FLAG(MS_, SILENT), FLAG(MS_, UNBINDABLE), FLAG(MS_, PRIVATE), FLAG(MS_, SLAVE),
	FLAG(MS_, SHARED), FLAG(MS_, RELATIME), {},
};

static const struct value_name perf_flags[] = {
	FLAG(PERF_FLAG_, FD_NO_GROUP), FLAG(PERF_FLAG_, FD_OUTPUT), FLAG(PERF_FLAG_, PID_CGROUP),
	FLAG(PERF_FLAG_, FD_CLOEXEC), {},
};

static const struct value_name epoll_operations[] = {
	CHOICE(EPOLL_CTL_, ADD), CHOICE(EPOLL_CTL_, DEL), CHOICE(EPOLL_CTL_, MOD), {},
};

static const struct value_name families[] = {
	CHOICE(AF_, UNSPEC), CHOICE(AF_, UNIX), CHOICE(AF_, INET), CHOICE(AF_, INET6),
	CHOICE(AF_, NETLINK), CHOICE(AF_, PACKET), CHOICE(AF_, VSOCK), CHOICE(AF_, XDP), {},
};

static const struct value_name socket_types[] = {
	UNDER(0xf, SOCK_, STREAM), UNDER(0xf, SOCK_, DGRAM), UNDER(0xf, SOCK_, RAW),
	UNDER(0xf, SOCK_, SEQPACKET), FLAG(SOCK_, NONBLOCK), FLAG(SOCK_, CLOEXEC), {},
};

static const struct value_name message_flags[] = {
	FLAG(MSG_, OOB), FLAG(MSG_, PEEK), FLAG(MSG_, DONTROUTE), FLAG(MSG_, TRUNC),
	FLAG(MSG_, DONTWAIT), FLAG(MSG_, EOR), FLAG(MSG_, WAITALL), FLAG(MSG_, ERRQUEUE),
	FLAG(MSG_, NOSIGNAL), FLAG(MSG_, MORE), FLAG(MSG_, ZEROCOPY), FLAG(MSG_, CMSG_CLOEXEC), {},
};

static const struct {
	const char *calls; /* a glob */
	const char *arg;
	const struct value_name *names;
} rules[] = {
	{ "open", "flags", open_flags },
	{ "openat", "flags", open_flags },
	{ "open_by_handle_at", "flags", open_flags },
	{ "pipe2", "flags", fd_flags },
	{ "dup3", "flags", fd_flags },
	{ "accept4", "flags", fd_flags },
	{ "*_create1", "flags", fd_flags },
	{ "eventfd2", "flags", fd_flags },
	{ "inotify_init1", "flags", fd_flags },
	{ "signalfd4", "flags", fd_flags },
	{ "timerfd_create", "flags", fd_flags },
	{ "unlinkat", "flag", unlink_flags },
	{ "faccessat2", "flags", access_flags },
	{ "*access*", "mode", access_modes },
	{ "renameat2", "flags", rename_flags },
	{ "*statat*", "flag", at_flags },
	{ "statx", "flags", at_flags },
	{ "linkat", "flags", at_flags },
	{ "fchownat", "flag", at_flags },
	{ "utimensat", "flags", at_flags },
	{ "execveat", "flags", at_flags },
	{ "lseek", "whence", whences },
	{ "fcntl", "cmd", fcntl_commands },
	{ "flock", "cmd", lock_commands },
	{ "ioctl", "cmd", ioctls },
	{ "*", "prot", protections },
	{ "mmap", "flags", map_flags },
	{ "mremap", "flags", remap_flags },
	{ "*madvise", "behavior", advice },
	{ "clone", "clone_flags", clone_flags },
	{ "unshare", "unshare_flags", clone_flags },
	{ "setns", "flags", clone_flags },
	{ "wait*", "options", wait_options },
	{ "futex", "op", futex_operations },
	{ "*sigprocmask", "how", mask_changes },
	{ "*", "which_clock", clocks },
	{ "*limit*", "resource", resources },
	{ "prctl", "option", prctl_options },
	{ "getrandom", "flags", random_flags },
	{ "mount", "flags", mount_flags },
	{ "perf_event_open", "flags", perf_flags },
	{ "epoll_ctl", "op", epoll_operations },
	{ "socket*", "family", families },
	{ "socket*", "type", socket_types },
	{ "send*", "flags", message_flags },
	{ "recv*", "flags", message_flags },
};
/* clang-format on */

const struct value_name *syscall__value_names(const char *call, const char *arg)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (streq(arg, rules[i].arg) && !fnmatch(rules[i].calls, call, 0))
			return rules[i].names;
	}
	return NULL;
}
