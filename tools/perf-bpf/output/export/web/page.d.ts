// SPDX-License-Identifier: GPL-2.0-only
// The JSON that html.c puts in the page. It is private to the page, and may change.

interface ReportData {
	unit: string;
	showsLines: boolean;
	isBpfOnly: boolean;
	columns: { title: string; isNumber: boolean; isName: boolean }[];
	inputs: RecordingData[];
	names: FrameName[];
	/** Depth, index into names, and total of each node, a parent before its children. */
	nodes: number[];
}

interface RecordingData {
	name: string;
	host: string | null;
	kernel: string | null;
	arch: string | null;
	event: string;
	programs: { id: number; cells: string[] }[];
	notes: string;
	/** The hottest first. */
	functions: BpfFunction[];
}

interface FrameName {
	kind: "root" | "process" | "user" | "kernel" | "bpf" | "line";
	text: string;
	/** Shorter, for a frame. */
	label?: string;
}

interface BpfFunction {
	program: number;
	name: string;
	symbol: string;
	type: string;
	total: number;
	source: ListingRow[];
	code: ListingRow[];
}

type ListingRow = [
	kind: "line" | "call" | "callee" | "stage" | "inlined" | "context" | "gap" | "block" | "bytecode" | "insn",
	total: number,
	self: number,
	place: string,
	text: string,
];

/** A node of the graph as it is drawn. */
interface FlameNode {
	name: FrameName;
	total: number;
	parent: FlameNode | null;
	children: FlameNode[];
}
