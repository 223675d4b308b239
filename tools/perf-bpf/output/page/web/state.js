// SPDX-License-Identifier: GPL-2.0-only
// All that decides what the page shows is in its address, after the "#". So links are plain links, and
// Back, Forward, Reload and a copied address need no code of their own.
import { recordings } from "./model.js";

/** @typedef {import("./model.js").Recording} Recording */

/** Each is "" unless the address has it. perf-bpf-export.rst lists those that users would type. */
const BLANK_STATE = {
	view: "", recording: "", program: "", function: "", line: "", side: "", time: "", sort: "", rows: "",
	insns: "", bytecode: "", graph: "", lines: "", zoom: "", search: "",
};

/** @typedef {typeof BLANK_STATE} State */

/** @type {() => State} */
export function readState() {
	const given = new URLSearchParams(location.hash.slice(1));

	return /** @type {State} */ (Object.fromEntries(Object.keys(BLANK_STATE).map(key => [key, given.get(key) ?? ""])));
}

/** @type {(state: Partial<State>) => string} */
export function addressOf(state) {
	const given = Object.entries({ ...BLANK_STATE, ...state }).filter(([, value]) => value);

	return `#${new URLSearchParams(given)}`.replace(/%3A/g, ":").replace(/%7E/g, "~");
}

/** @type {(state: State) => Partial<State>} What stays as it is from one view to the next. */
export const lasting = ({ recording, time, graph, lines }) => ({ recording, time, graph, lines });

/** @type {(state: Partial<State>) => void} */
export function go(state) {
	location.hash = addressOf(state);
}

/** @type {(state: Partial<State>) => void} For small steps, which Back should not have to undo one by one. */
export function adjust(state) {
	location.replace(addressOf(state));
}

/** @type {(state: State) => Recording[]} The recordings that are being looked at. */
export function scopeOf(state) {
	const chosen = recordings.filter(each => each.slug === state.recording);

	return chosen.length ? chosen : recordings;
}

/** @type {(state: State) => boolean} */
export const isCompared = state => scopeOf(state).length > 1 && recordings[0].side !== null;

/** @type {(state: State) => Recording[]} The same, less the old side of a comparison, whose troubles are past. */
export const presentOf = state => scopeOf(state).filter(({ side }) => !isCompared(state) || side === "new");
