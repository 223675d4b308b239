// SPDX-License-Identifier: GPL-2.0-only
// The lists that break one program down: lines, stages, helpers, maps, its hook and who pays.
import { attrs, card, definitions, el, joined, withBar } from "./dom.js";
import { percent } from "./format.js";
import { link, toSpot } from "./links.js";
import { resolveSpot, tableBase } from "./model.js";

/** @typedef {import("./model.js").Program} Program */
/** @typedef {import("./model.js").Spot} Spot */
/** @typedef {import("./state.js").State} State */

const MOST_LINES = 5;
const MOST_PARTS = 30;

/** @type {(share: number | null, fraction: number, ...content: Content[]) => HTMLElement} */
const partItem = (share, fraction, ...content) =>
	el("li", withBar(el("span.number", percent(share)), fraction), el("span.name", ...content));

/** @type {(title: string, unit: string, items: HTMLElement[]) => Content} */
const partsCard = (title, unit, items) =>
	items.length > 0 && card(title, unit, el("ul.parts", items.slice(0, MOST_PARTS)),
	items.length > MOST_PARTS && el("p.note", `And ${items.length - MOST_PARTS} more.`));

/** @type {(state: State, program: Program, part: Part, label: string, ...more: Content[]) => HTMLElement} */
function linkedPart(state, program, part, label, ...more) {
	const spot = resolveSpot(program.recording, part.spot), share = part.weight / (program.weight || 1);

	return partItem(program.weight ? 100 * share : null, share, spot ? link(toSpot(state, spot), label) : label,
		...more);
}

/** @type {(state: State, program: Program, chosen: Spot | null) => Content} */
export function whereInCode(state, program, chosen) {
	const lines = program.lines.filter(({ spot }) => spot?.place).slice(0, MOST_LINES).map(line => {
		const spot = resolveSpot(program.recording, line.spot);

		return attrs(linkedPart(state, program, line, line.spot?.place ?? "", el("code", line.name)),
			{ "aria-current": spot?.code === chosen?.code && spot?.place === chosen?.place && "true" });
	});
	const stages = program.stages.map(stage => {
		const item = linkedPart(state, program, stage, stage.name, stage.is_inlined && el("small", " inlined"));

		item.style.setProperty("--depth", `${Math.min(stage.depth, 8)}`);
		return item;
	});
	const functions = program.functions.filter(({ weight }) => weight).map(part =>
		linkedPart(state, program, part, part.name));

	return [
		partsCard("Hottest lines", "% of program", lines),
		stages.length ? partsCard("Stages", "% of program", stages) :
			partsCard("Functions", "% of program", functions),
	];
}

/** @type {(state: State, program: Program) => Content} */
export const helpersCard = (state, program) =>
	partsCard("Helpers that it calls", "% of program",
		program.helpers.map(part => linkedPart(state, program, part, part.name)));

/** @type {(state: State, program: Program) => Content} */
export function mapsCard(state, program) {
	return partsCard("Its maps", "% of program, in helpers on each", program.maps.map(part => {
		const map = program.recording.maps.maps.find(({ id }) => id === part.id);
		const facts = map ? joined([map.type, map.used_percent !== null && `${percent(map.used_percent)} full`], ", ") :
			[];

		return linkedPart(state, program, part, part.name, " ",
			el("small", facts));
	}));
}

/** @type {(program: Program) => Content} */
export function billCards({ row, recording, hook_parts, slowed }) {
	const unit = `% of ${tableBase(recording)}`;

	/** @type {(share: number | null, name: string | null, more: (string | null)[]) => HTMLElement} */
	const item = (share, name, more) =>
		partItem(share, (share ?? 0) / (row.bill_percent || 1), name ?? "(unknown)", " ",
			el("small", joined(more, " · ")));

	return [
		partsCard("Its hook", `${unit}: the kernel's work to call it`,
			hook_parts.map(part => item(part.percent, part.name, []))),
		partsCard("Who pays", `${unit}, by the cgroup whose time it takes`, row.payers.map(payer =>
			item(payer.bill_percent, payer.cgroup ?? payer.process, [payer.pod, payer.container]))),
		partsCard("Slowed on every system call", `${unit}, traced or not`,
			slowed.map(part => item(part.percent, part.name, [part.cgroup]))),
	];
}

/** @type {(program: Program) => Content} */
export const factsCard = ({ row, cells, recording }) => card("About it", "", definitions([
	["Attached to", row.attach.length ? row.attach.slice(0, MOST_PARTS).map(text => el("div", text)) : "not known"],
	["Loaded by", row.loader &&
		joined([row.loader, row.loader_pid !== null && `pid ${row.loader_pid}`,
			row.loader_cgroup && `cgroup ${row.loader_cgroup}`], ", ")],
	["Pinned at", row.pinned.join(", ")],
	["Own code", row.self_percent !== null && `${cells.self} of ${tableBase(recording)}, without helpers`],
	["Tag", row.tag],
]));
