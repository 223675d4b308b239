// SPDX-License-Identifier: GPL-2.0-only
// The page's data, with its parts linked and named for addresses, and what its percentages are of.
import { count, percent } from "./format.js";

/** @typedef {RecordingData & {slug: string, programs: Program[], codes: Code[]}} Recording */
/** @typedef {ProgramDetail & {slug: string, row: ProgRow, recording: Recording, codes: Code[]}} Program */
/** @typedef {FunctionData & {slug: string, recording: Recording, program: Program | null}} Code */
/** @typedef {{code: Code, place: string}} Spot */

/** @type {PageData} */
export const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

/**
 * The first of a name, which is the costliest, keeps it. The others get "~2" and so on.
 * @type {() => (name: string) => string}
 */
function slugMaker() {
	/** @type {Map<string, number>} */
	const uses = new Map();

	return name => {
		const number = (uses.get(name) ?? 0) + 1;

		uses.set(name, number);
		return number > 1 ? `${name}~${number}` : name;
	};
}

/** @type {(data: RecordingData, slug: string) => Recording} */
function linkRecording(data, slug) {
	/** @type {Recording} */
	const recording = { ...data, host: data.host === "(none)" ? null : data.host, slug, programs: [], codes: [] };
	const programSlug = slugMaker(), nativeSlug = slugMaker();

	recording.codes = data.functions.map(code => ({ ...code, slug: "", recording, program: null }));
	recording.programs = data.details.map((detail, i) =>
		({ ...detail, slug: programSlug(detail.cells.name), row: data.progs.programs[i], recording, codes: [] }));

	for (const program of recording.programs) {
		const sampled = new Set(program.functions.map(part => part.spot?.code)), codeSlug = slugMaker();

		program.codes = recording.codes.filter((code, i) =>
			sampled.has(i) || (code.prog_id && code.prog_id === program.row.id));
		for (const code of program.codes)
			Object.assign(code, { program, slug: codeSlug(code.name) });
	}
	for (const code of recording.codes.filter(each => !each.program))
		code.slug = nativeSlug(code.name);
	return recording;
}

const recordingSlug = slugMaker();

export const recordings = page.recordings.map(data => linkRecording(data, recordingSlug(data.name)));

/** bench and verify make recordings for the sake of their code. The rest of those means nothing. */
export const isOfMachine = page.command === "export" || page.command === "diff";

/** @type {(recording: Recording) => string} */
export const recordingLabel = ({ side, slug, host }) =>
	(!isOfMachine ? side ?? "" : `${side ? `${side}: ` : ""}${slug}${host && !side ? ` (${host})` : ""}`);

/** @type {(recording: Recording, spot: SpotData | null | undefined) => Spot | null} */
export function resolveSpot(recording, spot) {
	const code = recording.codes[spot?.code ?? -1];

	return spot && code ? { code, place: spot.place } : null;
}

/** @type {(code: Code) => Spot} */
export function hottestOfCode(code) {
	const own = code.program?.lines.find(line => resolveSpot(code.recording, line.spot)?.code === code);
	const lines = code.source.filter(([kind]) => kind === "line").sort((a, b) => b[2] - a[2] || b[1] - a[1]);

	return { code, place: own?.spot?.place ?? lines[0]?.[3] ?? "" };
}

/** @type {(program: Program) => Spot | null} */
export const hottestOf = program =>
	resolveSpot(program.recording, program.hottest) ?? (program.codes[0] ? hottestOfCode(program.codes[0]) : null);

/** @type {(spot: Spot) => ListingRow | undefined} */
export const lineAt = ({ code, place }) => code.source.find(row => row[0] === "line" && row[3] === place);

/** @type {(code: Code) => boolean} */
export const hasSource = code => code.source.some(([, , , place]) => place);

/** @type {(code: Code) => boolean} */
export const hasInsns = code => code.insns.some(([kind]) => kind === "insn" || kind === "bytecode");

/** @type {(program: Program) => boolean} A classic one, for seccomp or a socket. */
export const isFilter = ({ cells }) => cells.name === "(filter)";

/** @type {(program: Program) => string} */
export const titleOf = program => (isFilter(program) ?
	`The ${program.row.type === "seccomp" ? "seccomp" : "socket"} filter${program.row.loader ? ` of ${program.row.loader}` : ""}` : program.cells.name);

/** @type {(from: Recording[]) => Program[]} The costliest first. */
export const programsOf = from =>
	from.flatMap(recording => recording.programs).sort((a, b) => (b.row.bill_percent ?? 0) - (a.row.bill_percent ?? 0));

/**
 * By name, id or tag, as for --prog. Names go first, since links use them, and bpftrace makes some of digits.
 * @type {(from: Recording[], key: string) => Program | undefined}
 */
export function findProgram(from, key) {
	const all = programsOf(from);

	return all.find(({ slug }) => slug === key) ?? all.find(({ row }) => `${row.id}` === key || row.tag === key);
}

/** @type {(recording: Recording) => string} What the percentages of its programs and maps are of. */
export const tableBase = ({ progs }) => (progs.percent_of === "cpu" ? "one CPU" : `all ${progs.event ?? "samples"}`);

/** @type {(recording: Recording) => boolean} Whether its graphs and code are in shares of one CPU. */
export const weighsTime = recording => recording.one_cpu !== null;

/** @type {(recording: Recording) => string} Heads a column of weights. */
export function weightUnit(recording) {
	if (page.verify)
		return "instructions visited";
	if (weighsTime(recording))
		return "% of one CPU";
	return recording.is_by_period ? `% of all ${recording.event}` : "% of all samples";
}

/** @type {(recording: Recording) => number} What turns a weight into that unit. */
export const weightFactor = recording =>
	(page.verify ? 1 : 100 / (recording.one_cpu || recording.whole || 1));

/** Formats a figure in that unit. */
export const amount = page.verify ? count : percent;

/** @type {(recording: Recording, figure: number) => string} As in "12.5% of one CPU". */
export const amountWithUnit = (recording, figure) =>
	`${amount(figure)} ${weightUnit(recording).replace("% ", "")}`;
