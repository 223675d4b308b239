// SPDX-License-Identifier: GPL-2.0-only
// The maps: how full each is, what it costs, and which are in trouble.
import { el, joined, warning } from "./dom.js";
import { UNKNOWN, bytes, count, counted, percent } from "./format.js";
import { link, toProgram, toRecording } from "./links.js";
import { recordingLabel, tableBase } from "./model.js";
import { isCompared, presentOf, scopeOf } from "./state.js";
import { numberColumn, table } from "./table.js";
import { rangeOf, wholeTimeNote } from "./timeline.js";

/** @typedef {import("./model.js").Program} Program */
/** @typedef {import("./model.js").Recording} Recording */
/** @typedef {import("./state.js").State} State */
/** @typedef {MapRow & {recording: Recording}} BpfMap */

const MOST_WARNINGS = 3;

/** @type {(scope: Recording[]) => BpfMap[]} Those in trouble first. */
const mapsOf = scope => scope.flatMap(recording => recording.maps.maps.map(map => ({ ...map, recording })))
	.sort((a, b) => Number(!a.trouble) - Number(!b.trouble));

/** @type {(state: State, scope: Recording[], program?: Program) => Content} */
export function mapWarnings(state, scope, program = undefined) {
	const troubled = mapsOf(scope).filter(map =>
		map.trouble && (!program || map.program_ids.includes(program.row.id ?? -1)));
	const more = troubled.length - MOST_WARNINGS, when = rangeOf(state, scope) && ", over the whole recording";

	return [
		troubled.slice(0, MOST_WARNINGS).map(({ name, recording, trouble, advice }) =>
			warning("Map ", link({ ...toRecording(state, recording), view: "maps" }, name),
				scope.length > 1 && ` in ${recordingLabel(recording)}`, when, `: ${trouble}. `,
				advice && `To do: ${advice}.`)),
		more > 0 && warning(link({ recording: state.recording, view: "maps" },
			`And ${counted(more, "more map")} in trouble`)),
	];
}

/** @type {(map: BpfMap, value: number | null) => string} */
const inUnit = (map, value) => (map.unit === "bytes" && value !== null && value >= 0 ? bytes(value) : count(value));

/** @type {(state: State, map: BpfMap) => Content} */
function mapUsers(state, { programs, program_ids, recording }) {
	const users = programs.map((name, i) => {
		const program = recording.programs.find(({ row }) => row.id === program_ids[i]);

		return program ? link(toProgram(state, program), program.cells.name) : name || "(no name)";
	});

	return users.length ? joined(users, ", ") : UNKNOWN;
}

/** @type {(state: State) => Content} */
export function mapsView(state) {
	const scope = scopeOf(state), maps = mapsOf(scope), judged = mapsOf(presentOf(state));
	const troubled = judged.filter(map => map.trouble).length;
	const isAlike = maps.every(map => tableBase(map.recording) === tableBase(maps[0].recording));

	if (!maps.length)
		return el("h2", "No maps are known: no program had any, or the recording was made by perf, which does not list them.");

	/** @type {(import("./table.js").Column<BpfMap> | false)[]} */
	const columns = [
		{ title: "Map", help: "Its name, its type and the kernel's id for it.", value: map => map.name,
			show: map => [el("strong", map.name), el("small", joined([map.type, `id ${map.id}`], " · "))] },
		scope.length > 1 && { title: "Recording", help: "Where it was seen.",
			value: map => recordingLabel(map.recording),
			show: ({ recording }) =>
				[recordingLabel(recording), !isAlike && el("small", `cost in % of ${tableBase(recording)}`)] },
		{ ...numberColumn("Full", "",
			"Used, as a share of the capacity. An array always has all its entries, so it has no figure.",
			(/** @type {BpfMap} */ map) => map.used_percent, percent), hasBar: true },
		{ title: "Used", help: "Entries at the end of the recording, or bytes for a ring buffer. ~ marks an estimate.",
			isNumber: true,
			value: map => map.used, show: map => (map.used_is_estimate ? "~" : "") + inUnit(map, map.used) },
		{ title: "Capacity", help: "What it can hold.", isNumber: true, value: map => map.capacity,
			show: map => inUnit(map, map.capacity) },
		numberColumn("Growth", "a second", "The change in Used, over the whole recording.",
			map => map.growth_per_second, count),
		numberColumn("Memory", "", "As the kernel reckons it.", map => map.memory_bytes, bytes),
		numberColumn("Cost", isAlike ? `% of ${tableBase(maps[0].recording)}` : "",
			"The time that programs spent in helpers on this map. It is a part of their bills.",
			map => map.cpu_percent, percent),
		{ title: "Programs", help: "Those that use it, and the process that owns it.", value: map => map.programs[0],
			show: map => [mapUsers(state, map), map.owner && el("small", `owned by ${map.owner}`)] },
		{ title: "Trouble", help: "What is wrong with it, if anything, and what to do.", value: map => map.trouble,
			show: map => (map.trouble ? warning(map.trouble, map.advice && el("small", `To do: ${map.advice}`)) :
				"none seen") },
	];

	return [
		el("h2", `${troubled ? count(troubled) : "None"} of ${counted(judged.length, "map")}${isCompared(state) ? " on the new side" : ""} ${troubled > 1 ? "are" : "is"} in trouble.`),
		wholeTimeNote(state, scope, "These figures"),
		table(state, "maps", columns, maps),
	];
}
