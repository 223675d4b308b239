// SPDX-License-Identifier: GPL-2.0-only
// What made the page, from what, and how to read it.
import { card, definitions, el } from "./dom.js";
import { count, counted, decimal, moment } from "./format.js";
import { isOfMachine, page, recordings } from "./model.js";

export const madeBy = `Made by perf bpf ${page.command} (version ${page.version}) on ${moment(page.made_at)}.`;

/** @type {[string, string][]} */
const TERMS = [
	["Sample", "Many times a second, the profiler notes what each CPU is running. The shares of those samples estimate shares of time, so small figures are rough."],
	["% of one CPU", "100% is one CPU that is busy for the whole recording, or for the selected range. Code that runs on several CPUs can pass it."],
	["% of program", "100% is the program's code with all that it calls, but without its hook."],
	["Bill", "What the machine would get back if the program were detached: its code, its helpers and its hook."],
	["Hook", "The kernel's work to call a program, such as the traps of a uprobe. For a small program it is most of the bill."],
	["Helper", "A kernel function that a program calls, such as a look-up in a map."],
	["Stage", "One function of the program's source, inlined or not, in one place where it is called."],
	["Payer", "The cgroup of the task on whose time the program ran. Time in an interrupt is [softirq] or [hardirq]."],
	["-  ~  *  ?", "Unknown; an estimate; from the kernel's run statistics rather than samples; partly or wholly hidden from sampling."],
	["Address", "It always names what is on the screen. Send it with the file to show someone the same view."],
];

/** @type {() => Content} */
export const aboutView = () => [
	el("h2", "About this page"),
	el("p", `${madeBy} perf bpf is a profiler for BPF programs on Linux. The page is one file, and loads nothing from anywhere.`),
	isOfMachine && el("div.cards", recordings.map(({ slug, side, host, kernel, arch, event, started_at, progs }) =>
		card(slug, side ?? "", definitions([
		["Host", host],
		["Kernel", kernel && `Linux ${kernel}`],
		["Machine", [arch, progs.cpus && counted(progs.cpus, "CPU")].filter(Boolean).join(", ")],
		["Recorded", started_at > 0 && moment(started_at)],
		["Length", progs.seconds !== null && `${decimal(progs.seconds)} s`],
		["Samples", `${count(progs.samples)} of ${progs.event}`],
		["Graphs and code", event !== progs.event && `of ${event}`],
	])))),
	card("Words", "", definitions(TERMS)),
];
