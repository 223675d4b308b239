// SPDX-License-Identifier: GPL-2.0-only
// Links and switches. Each leads to an address.
import { attrs, el } from "./dom.js";
import { recordings } from "./model.js";
import { addressOf, go, isCompared, lasting } from "./state.js";

/** @typedef {import("./model.js").Program} Program */
/** @typedef {import("./model.js").Recording} Recording */
/** @typedef {import("./model.js").Spot} Spot */
/** @typedef {import("./state.js").State} State */

/** @type {(to: Partial<State>, ...content: Content[]) => HTMLElement} */
export const link = (to, ...content) => attrs(el("a", ...content), { href: addressOf(to) });

/** @type {(to: Partial<State>, text: string) => HTMLElement} The one link that a view leads up to. */
export const mainLink = (to, text) => attrs(link(to, text, " →"), { class: "button" });

/** @type {(state: State, recording: Recording) => Partial<State>} */
export const toRecording = (state, recording) =>
	({ ...lasting(state), recording: recordings.length > 1 && !isCompared(state) ? recording.slug : "" });

/** @type {(state: State, program: Program) => Partial<State>} */
export const toProgram = (state, program) => ({ ...toRecording(state, program.recording), program: program.slug });

/** @type {(state: State, spot: Spot) => Partial<State>} */
export const toSpot = (state, { code, place }) => ({
	...toRecording(state, code.recording),
	...(code.program ? { program: code.program.slug } : { view: "native" }),
	function: code.slug,
	line: place,
	side: isCompared(state) && code.recording.side === "old" ? "old" : "",
	insns: state.insns,
	bytecode: state.bytecode,
});

/** @type {(id: string, label: string, isOn: boolean, to: (isOn: boolean) => Partial<State>) => HTMLElement} */
export function toggle(id, label, isOn, to) {
	const box = attrs(el("input"), { id, type: "checkbox", checked: isOn && "" });

	box.onchange = () => go(to(!isOn));
	return el("label", box, " ", label);
}

/** @typedef {{text: string, to: Partial<State>, isChosen: boolean}} Choice */

/** @type {(id: string, label: string, choices: Choice[]) => HTMLElement} */
export function chooser(id, label, choices) {
	const options = choices.map(({ text, isChosen }) => attrs(el("option", text), { selected: isChosen && "" }));
	const select = /** @type {HTMLSelectElement} */ (attrs(el("select", options), { id }));

	select.onchange = () => go(choices[select.selectedIndex].to);
	return el("label.chooser", el("span", label), select);
}
