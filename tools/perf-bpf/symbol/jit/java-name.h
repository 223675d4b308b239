/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that perf's agent for the JVM writes into a jitdump, which are the JVM's descriptors. */
#ifndef PERF_BPF_SYMBOL_JIT_JAVA_NAME_H
#define PERF_BPF_SYMBOL_JIT_JAVA_NAME_H

/*
 * "Ljava/util/List;add(I[J)V" is "java.util.List.add(int, long[])", for the caller to free. NULL for
 * any other kind of name.
 */
char *demangle_java(const char *name);

#endif
