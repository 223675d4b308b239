// SPDX-License-Identifier: GPL-2.0-only
#include "capture/synth/jit-users.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "env/facts.h"
#include "format/note.h"

void jit_users__note(struct jit_users *users, int proc, const struct mmap_record *mmap,
		     struct buf *out)
{
	struct jit_user *recent = &users->recent[mmap->pid % NR_RECENT_JIT_USERS];
	struct buf fact __autobuf = {};
	struct stat process;
	char name[16];

	if (!(mmap->prot & PROT_EXEC) || !mmap_record__is_anonymous(mmap))
		return;

	/* Root's files are trusted anyway, and a process that starts as root may change its user. */
	snprintf(name, sizeof(name), "%u", mmap->pid);
	if (fstatat(proc, name, &process, 0) || !process.st_uid ||
	    (recent->pid == mmap->pid && recent->uid == process.st_uid))
		return;

	*recent = (struct jit_user){ mmap->pid, process.st_uid };
	fact__write_jit_user(recent->pid, recent->uid, &fact);
	if (fact.err)
		buf__fail(out, fact.err);
	else
		note__write(NOTE_FACTS, fact.data, fact.len, out);
}
