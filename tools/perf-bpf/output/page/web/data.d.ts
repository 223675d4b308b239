// SPDX-License-Identifier: GPL-2.0-only
// The JSON that output/page/*.c put in the page. It is private to the page, and may change, except where
// it is a command's own JSON. Of those, only the keys that the page reads are here.

interface PageData {
	command: "export" | "diff" | "bench" | "verify";
	version: string;
	/** Seconds since 1970. */
	made_at: number;
	shows_lines: boolean;
	is_by_share: boolean;
	recordings: RecordingData[];
	program_changes?: { changes: Change[] };
	function_changes?: { changes: Change[] };
	line_changes?: { changes: Change[] };
	bench?: { programs: BenchTime[]; changes?: BenchChange[] };
	verify?: { programs: Verified[]; changes?: VerifyChange[] };
}

/** A weight is samples or their periods, as is_by_period says. */
interface RecordingData {
	name: string;
	side: "old" | "new" | null;
	host: string | null;
	kernel: string | null;
	arch: string | null;
	event: string;
	started_at: number;

	is_by_period: boolean;
	/** Whether the graphs and the code are of the event that the table of programs counts. */
	is_of_table: boolean;
	/** The weight of one CPU for the whole time, if weights are time. */
	one_cpu: number | null;
	/** The weight of all samples. */
	whole: number;
	/** Where slices of time begin and the last one ends, in seconds. Empty if there are none. */
	edges: number[];

	progs: ProgsTable;
	/** One for each of progs.programs. */
	details: ProgramDetail[];
	over_time: OverTime;
	notes: string;
	is_lower_bound: boolean;
	is_filtered: boolean;
	nr_idle: number;
	maps: { maps: MapRow[] };
	bpf_tree: PackedTree;
	whole_tree?: PackedTree;
	functions: FunctionData[];
	natives: NativeRow[];
}

/** See ../tree.c. A name is an enum flame_kind, a text, and perhaps a shorter label. */
interface PackedTree {
	nr_nodes: number;
	nodes: string;
	names: [kind: number, text: string, label?: string][];
}

/** By slice, the parts of the table's percentages. Missing if there are no samples. */
interface OverTime {
	total?: number[];
	hook?: number[];
}

/** A line of a function. The code is an index into the recording's functions. */
interface SpotData {
	code: number | null;
	/** As in "lb.bpf.c:27". Empty without line information. */
	place: string;
}

interface Part {
	name: string;
	weight: number;
	spot: SpotData | null;
}

interface HookPart {
	name: string | null;
	cgroup: string | null;
	percent: number;
}

type Field =
	| "bill" | "hook" | "total" | "self" | "rate" | "run_time"
	| "id" | "name" | "type" | "attached" | "loader" | "hottest";

interface ProgramDetail {
	/** As progs prints them, with their marks. */
	cells: Record<Field, string>;
	weight: number;
	over_time: OverTime;
	hook_parts: HookPart[];
	slowed: HookPart[];
	advice: string | null;
	hottest: SpotData | null;
	/** Their names are their text. */
	lines: Part[];
	stages: (Part & { depth: number; is_inlined: boolean })[];
	functions: Part[];
	helpers: Part[];
	maps: (Part & { id: number })[];
}

interface FunctionData {
	name: string;
	symbol: string;
	/** Only a native function has one. */
	object: string | null;
	prog_id: number;
	total: number;
	self: number;
	source: ListingRow[];
	insns: ListingRow[];
}

type ListingRow = [
	kind: "line" | "call" | "callee" | "stage" | "inlined" | "context" | "gap" | "block" | "bytecode" | "insn",
	total: number,
	self: number,
	place: string,
	text: string,
	callee?: number | null,
];

interface NativeRow {
	name: string;
	object: string;
	total: number;
	self: number;
	code: number | null;
}

/** perf bpf progs --format json */
interface ProgsTable {
	programs: ProgRow[];
	event: string | null;
	percent_of: "cpu" | "event";
	samples: number;
	seconds: number | null;
	cpus: number | null;
	all_percent: number | null;
	machine_percent: number | null;
}

interface ProgRow {
	id: number | null;
	name: string | null;
	tag: string | null;
	type: string | null;
	bill_percent: number | null;
	hook_percent: number | null;
	total_percent: number | null;
	self_percent: number | null;
	total_from: "samples" | "run_stats" | null;
	runs_per_second: number | null;
	ns_per_run: number | null;
	hottest_line: string | null;
	hottest_text: string | null;
	hottest_stage: string | null;
	loader: string | null;
	loader_pid: number | null;
	loader_cgroup: string | null;
	attach: string[];
	pinned: string[];
	payers: Payer[];
}

interface Payer {
	cgroup: string | null;
	container: string | null;
	pod: string | null;
	process: string | null;
	bill_percent: number | null;
}

/** perf bpf maps --format json */
interface MapRow {
	id: number;
	name: string;
	type: string | null;
	unit: string | null;
	used: number | null;
	used_is_estimate: boolean;
	capacity: number | null;
	used_percent: number | null;
	growth_per_second: number | null;
	memory_bytes: number | null;
	cpu_percent: number | null;
	owner: string | null;
	trouble: string | null;
	advice: string | null;
	programs: (string | null)[];
	program_ids: number[];
}

/** What the changes of diff, bench and verify have in common. */
interface Judged {
	prog: string;
	verdict: string | null;
	match?: string;
	change_percent: number | null;
}

/** perf bpf diff --format json */
interface Change extends Judged {
	type: string;
	function: string | null;
	file: string | null;
	text: string | null;
	old_line: number | null;
	new_line: number | null;
	slowdown_percent: number | null;
	old_percent: number | null;
	new_percent: number | null;
	old_ns_per_run: number | null;
	new_ns_per_run: number | null;
	hook_verdict: string | null;
	old_hook_ns_per_run: number | null;
	new_hook_ns_per_run: number | null;
}

/** perf bpf bench --format json */
interface BenchTime {
	name: string;
	type: string;
	object: "old" | "new" | null;
	returned: string;
	ns_per_run: number | null;
	margin_ns: number | null;
	runs_percent: number | null;
	results?: BenchTime[];
}

interface BenchChange extends Judged {
	margin_percent: number | null;
	old_ns_per_run: number | null;
	new_ns_per_run: number | null;
	other_results_percent: number | null;
	other_packets_percent: number | null;
}

/** perf bpf verify --format json */
interface Verified {
	name: string;
	type: string;
	verified_insns: number | null;
	limit_percent: number | null;
	states: number | null;
	time_ms: number | null;
	stack_depth: number | null;
	hottest_line: string | null;
	is_partial: boolean;
	refusal: string | null;
	refusal_file: string | null;
	refusal_line: number | null;
}

interface VerifyChange extends Judged {
	old_verified_insns: number | null;
	new_verified_insns: number | null;
}

// Not data, but here because JSDoc cannot declare a type that contains itself.

/** What an element can hold. Pieces that are not there are left out. */
type Piece = Node | string | false | null | undefined;
type Content = Piece | Content[];
