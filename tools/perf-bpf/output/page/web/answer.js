// SPDX-License-Identifier: GPL-2.0-only
// The sentences that a summary opens with.
import { el } from "./dom.js";
import { percent } from "./format.js";
import { link, mainLink, toSpot } from "./links.js";
import { hottestOf, isFilter, lineAt } from "./model.js";
import { lasting } from "./state.js";

/** @typedef {import("./model.js").Program} Program */
/** @typedef {import("./state.js").State} State */

/** @type {(lead: Content, ...more: Content[]) => HTMLElement} */
export const answer = (lead, ...more) => el("section.answer", el("h2", lead), ...more);

/** @type {(state: State, name: string) => HTMLElement} To that program, in whichever recordings have it. */
export const nameLink = (state, name) => link({ ...lasting(state), program: name }, name);

/** @type {(text: string | null | undefined, to: Partial<State>) => HTMLElement} */
export const quotedLine = (text, to) => el("p.quote", text && el("code", text.trim()), mainLink(to, "Go to the line"));

/** @type {(program: Program) => string} */
export function whyNoLine(program) {
	const { row, cells, codes } = program;

	if (isFilter(program))
		return "It is a classic filter, of which the kernel keeps no source or symbols.";
	if (cells.hottest === "(not sampled)" || cells.hottest === "(not measurable)")
		return "Sampling could not see it, as happens when interrupts are off, so no line can be named.";
	if (cells.hottest === "(code withheld)")
		return "The kernel withheld its code from the recording, so no line can be named.";
	if (codes.length)
		return "Its samples have no line information.";
	return row.hook_percent ? "All its samples are in its hook, and none in its own code." :
		"No sample fell in a program's own code here, so no line can be named.";
}

/** @type {(state: State, program: Program, opening: string) => Content} */
export function hottestSentence(state, program, opening) {
	const spot = hottestOf(program), { row } = program;
	const line = program.lines.find(each =>
		each.spot?.place === spot?.place && each.spot?.code === program.hottest?.code);

	if (!spot || !row.hottest_line)
		return el("p", whyNoLine(program), " ", spot && link(toSpot(state, spot), "Go to its code"));
	return [
		el("p", opening, " ", el("strong", row.hottest_line),
			row.hottest_stage && [", in the stage ", el("strong", row.hottest_stage)],
			line && `, with ${percent((100 * line.weight) / program.weight)} of the program`, "."),
		quotedLine(lineAt(spot)?.[4], toSpot(state, spot)),
	];
}
