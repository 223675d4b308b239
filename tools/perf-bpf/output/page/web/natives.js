// SPDX-License-Identifier: GPL-2.0-only
// User and kernel functions, and the code of the hottest.
import { insnListing, sourceListing } from "./code.js";
import { el } from "./dom.js";
import { link, toSpot } from "./links.js";
import { amount, amountWithUnit, hasInsns, hasSource, hottestOfCode, recordingLabel, weightFactor, weightUnit } from "./model.js";
import { spotInCode } from "./program.js";
import { lasting, scopeOf } from "./state.js";
import { numberColumn, table } from "./table.js";
import { wholeTimeNote } from "./timeline.js";

/** @typedef {import("./model.js").Code} Code */
/** @typedef {import("./model.js").Recording} Recording */
/** @typedef {import("./state.js").State} State */
/** @typedef {NativeRow & {recording: Recording}} Native */

/** @type {(state: State, code: Code) => Content} */
function nativeCode(state, code) {
	const { recording } = code, factor = weightFactor(recording), spot = spotInCode(state, code);

	return [
		el("section.subject", el("h2", code.name, " ", el("small", code.object)),
			el("p", "Its own instructions take ", el("strong", amountWithUnit(recording, code.self * factor)),
				`, and with all that it calls, ${amount(code.total * factor)}. `,
				!hasSource(code) && "It has no line information. ",
				link({ ...lasting(state), view: "native" }, "All functions"))),
		wholeTimeNote(state, scopeOf(state), "These figures"),
		el("div.workspace.native", hasSource(code) && sourceListing(state, spot, "source"),
			hasInsns(code) && insnListing(state, spot, "insns")),
	];
}

/** @type {(state: State, native: Native) => Content} */
function nativeCell(state, { name, code: number, recording }) {
	const code = recording.codes[number ?? -1];

	return code ? link(toSpot(state, hottestOfCode(code)), name) : name;
}

/** @type {(state: State) => Content} */
export function nativesView(state) {
	const scope = scopeOf(state),
		code = scope.flatMap(({ codes }) => codes).find(each => !each.program && each.slug === state.function);
	const natives = scope.flatMap(recording => recording.natives.map(native =>
		({ ...native, recording, self: native.self * weightFactor(recording),
			total: native.total * weightFactor(recording) })));
	const unit = scope.every(each => weightUnit(each) === weightUnit(scope[0])) ? weightUnit(scope[0]) :
		"% of its recording's base";

	if (code)
		return nativeCode(state, code);

	/** @type {(import("./table.js").Column<Native> | false)[]} */
	const columns = [
		{ title: "Function",
			help: "The page holds the code of the hottest few, if that was at hand when it was made. For any other, run perf bpf annotate.",
			value: native => native.name, show: native => nativeCell(state, native) },
		{ title: "In", help: "The executable, library, kernel or module.", value: native => native.object },
		scope.length > 1 && { title: "Recording", help: "Where it was seen.",
			value: native => recordingLabel(native.recording) },
		{ ...numberColumn("Self", unit, "Its own instructions.", (/** @type {Native} */ native) => native.self, amount),
			hasBar: true },
		numberColumn("Total", unit, "Those, and all that it calls, but not the interrupts that land on it.",
			native => native.total, amount),
	];

	return [
		el("h2", scope[0].whole_tree ? "The hottest user and kernel functions" :
			"The hottest user and kernel functions in stacks with BPF"),
		wholeTimeNote(state, scope, "These figures"),
		el("p.note", "A link opens the code. Code without a name is not here, but is in the flame graph."),
		table(state, "natives", columns, natives.sort((a, b) => b.self - a.self), { sortedBy: "Self" }),
	];
}
