// SPDX-License-Identifier: GPL-2.0-only
// The frames of a flame graph. They are merged by name from the trees of one recording or several, and
// only when they are to be drawn, so a click costs no more in a large graph than in a small one.
import { hottestOf, hottestOfCode, weighsTime, weightFactor, weightUnit } from "./model.js";
import { knownNames, sumTree, unpackTree, weighNames } from "./tree.js";

/** @typedef {import("./model.js").Recording} Recording */
/** @typedef {import("./model.js").Spot} Spot */
/** @typedef {import("./tree.js").Name} Name */
/** @typedef {import("./tree.js").Slices} Slices */
/** @typedef {import("./tree.js").Tree} Tree */

/**
 * @typedef {object} Source
 * @property {Recording} recording
 * @property {Tree} tree
 * @property {Float64Array} totals
 * @property {number} factor Turns a weight into the graph's unit.
 * @property {boolean} isOld In a comparison it gives a frame's colour, but not its width.
 */

/** @typedef {{source: Source, node: number}} Member */
/** @typedef {{name: Name, members: Member[], value: number, before: number}} Frame */

/** @type {Map<PackedTree, {tree: Tree, key: string, totals: Float64Array}>} With the range that it was last summed for. */
const unpacked = new Map();

/** @type {(packed: PackedTree, range: Slices | null) => {tree: Tree, totals: Float64Array}} */
function summed(packed, range) {
	const known = unpacked.get(packed), key = JSON.stringify(range), tree = known?.tree ?? unpackTree(packed);
	const entry = known?.key === key ? known : { tree, key, totals: sumTree(tree, range) };

	unpacked.set(packed, entry);
	return entry;
}

/** @type {(packed: PackedTree) => void} Does ahead of time what the first look at a graph would have to. */
export function prepareTree(packed) {
	if (!unpacked.has(packed))
		summed(packed, null);
}

/**
 * As in progs, recordings count as if they were made one after another. Those that are in another unit
 * than the last cannot be added to it, and are left out.
 * @type {(scope: Recording[], isBpfOnly: boolean, range: Slices | null, stretched: number) => Source[]}
 */
export function sourcesOf(scope, isBpfOnly, range, stretched) {
	const alike = scope.filter(each => weightUnit(each) === weightUnit(scope[scope.length - 1]));
	/** @type {(recording: Recording) => number} */
	const length = recording => (weighsTime(recording) ? recording.progs.seconds : recording.whole) || 1;

	return alike.map(recording => {
		const ofSide = alike.filter(({ side }) => side === recording.side).reduce((sum, each) => sum + length(each), 0);

		return {
			...summed((!isBpfOnly && recording.whole_tree) || recording.bpf_tree, range),
			recording,
			factor: (weightFactor(recording) * stretched * length(recording)) / ofSide,
			isOld: scope.length > 1 && recording.side === "old",
		};
	});
}

/** @type {(member: Member) => number} */
export const memberValue = ({ source, node }) => source.totals[node] * source.factor;

/** @type {(name: Name, members: Member[]) => Frame} */
export function frameOf(name, members) {
	const frame = { name, members, value: 0, before: 0 };

	for (const member of members)
		frame[member.source.isOld ? "before" : "value"] += memberValue(member);
	return frame;
}

/** @type {(frame: Frame, showsLines: boolean) => Frame[]} */
export function childrenOf({ members }, showsLines) {
	/** @type {Map<Name, Member[]>} */
	const groups = new Map();

	for (const { source, node: parent } of members) {
		const { names, ends } = source.tree;

		for (let node = parent + 1; node < ends[parent];) {
			if (!showsLines && names[node].kind === "line") {
				node++;
				continue;
			}
			if (source.totals[node] && !groups.get(names[node])?.push({ source, node }))
				groups.set(names[node], [{ source, node }]);
			node = ends[node];
		}
	}
	return Array.from(groups, ([name, group]) => frameOf(name, group));
}

/** @type {(sources: Source[], name: Name) => Frame} It stands for that name wherever it is. */
function frameAnywhere(sources, name) {
	/** @type {Member[]} */
	const members = [];

	for (const source of sources) {
		const { names, ends } = source.tree;

		for (let node = names.indexOf(name); node >= 0; node = names.indexOf(name, ends[node]))
			members.push({ source, node });
	}
	return frameOf(name, members);
}

/** @type {(name: Name) => string} For an address: short, and the same whatever else the graph has. */
export function nameKey({ kind, text }) {
	let hash = kind.charCodeAt(0);

	for (let i = 0; i < text.length; i++)
		hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
	return (hash >>> 0).toString(36);
}

/** @type {Map<string, Name>} */
const namesByKey = new Map();
let nrKeyed = 0;

/** @type {(key: string) => Name | undefined} */
function nameOfKey(key) {
	if (nrKeyed < knownNames.size)
		Array.from(knownNames.values()).slice(nrKeyed).forEach(name => namesByKey.set(nameKey(name), name));
	nrKeyed = knownNames.size;
	return namesByKey.get(key);
}

export const ANYWHERE = "*";

/**
 * The frames from the root to the one that is zoomed to. The path may have been made with other switches,
 * and is followed as far as it still can be. Each frame comes with the path that leads to it.
 * @type {(sources: Source[], zoom: string, isBpfOnly: boolean, showsLines: boolean) => {frame: Frame, zoom: string}[]}
 */
export function followZoom(sources, zoom, isBpfOnly, showsLines) {
	const root = frameOf(sources[0].tree.names[0], sources.map(source => ({ source, node: 0 })));
	const path = [{ frame: root, zoom: "" }];
	const keys = zoom.split("."), names = keys.map(key => (key && key !== ANYWHERE ? nameOfKey(key) : undefined));

	// A graph of BPF alone lacks the frames outside the programs.
	const start = isBpfOnly && keys[0] !== ANYWHERE ? names.findIndex(name => name?.kind === "bpf") : 0;

	for (let i = Math.max(start, 0); i < keys.length; i++) {
		const name = names[i], outer = path[path.length - 1].frame;

		if (!name || (name.kind === "line" && !showsLines))
			continue;

		const child = keys[i - 1] === ANYWHERE ? undefined :
			childrenOf(outer, name.kind === "line").find(each => each.name === name);
		const frame = child ??
			(outer === root && (keys[0] === ANYWHERE || name.kind === "bpf") ? frameAnywhere(sources, name) : null);

		if (!frame?.members.length)
			break;
		path.push({ frame, zoom: keys.slice(0, i + 1).join(".") });
	}
	return path;
}

/** @type {(sources: Source[], names: Set<Name>) => {value: number, before: number, each: [Name, number][]}} */
export function searchSources(sources, names) {
	/** @type {Map<Name, number>} */
	const all = new Map();
	const sums = { value: 0, before: 0 };

	for (const { tree, totals, factor, isOld } of sources) {
		const { any, each } = weighNames(tree, totals, names);

		sums[isOld ? "before" : "value"] += any * factor;
		each.forEach((weight, name) => all.set(name, (all.get(name) ?? 0) + (isOld ? 0 : weight * factor)));
	}
	return { ...sums, each: Array.from(all).sort((a, b) => b[1] - a[1]) };
}

/** @type {(frame: Frame, flags: Uint8Array) => boolean} Whether it has one of those names, or a frame under it has. */
export const hasAnyOf = ({ members }, flags) => members.some(({ source: { tree, totals }, node: top }) => {
	for (let node = top; node < tree.ends[top]; node++) {
		if (totals[node] && flags[tree.names[node].id])
			return true;
	}
	return false;
});

/** @type {(frame: Frame, source: Source) => number[]} Its part of each slice of time. */
export function seriesOf({ members }, { recording, tree }) {
	const series = recording.edges.slice(1).map(() => 0), factor = weightFactor(recording);

	for (const { node } of members) {
		for (let i = tree.firstWeights[node]; i < tree.firstWeights[tree.ends[node]]; i++) {
			if (tree.slices[i] >= 0)
				series[tree.slices[i]] += tree.weights[i] * factor;
		}
	}
	return series;
}

/** @type {(member: Member) => number} From a BPF function or stage, down its costliest way to a line. */
function hottestBelow({ source: { tree, totals }, node }) {
	while (tree.names[node].kind === "bpf" && tree.ends[node] > node + 1) {
		let best = node + 1;

		for (let child = best; child < tree.ends[node]; child = tree.ends[child])
			best = totals[child] > totals[best] ? child : best;
		node = best;
	}
	return node;
}

/**
 * The code to show for a frame, in the member's own recording: its own, or that of the BPF line that called it.
 * @type {(member: Member) => Spot | null}
 */
export function spotOfMember(member) {
	const { recording, tree: { names, parents } } = member.source, { kind, text } = names[member.node];
	/** @type {Name[]} Innermost first. */
	const stack = [];

	for (let node = hottestBelow(member); node >= 0; node = parents[node])
		stack.push(names[node]);

	/** @type {(name: Name) => import("./model.js").Code[]} */
	const codesOf = name => recording.codes.filter(code => name.kind === "bpf" && !code.object &&
		(code.symbol === name.text || name.text === `bpf:${code.name}`));
	const depth = stack.findIndex(name => codesOf(name).length);

	if (depth < 0) {
		const native = recording.codes.find(({ object, symbol, insns }) => object && insns.length &&
			(kind === "user" || kind === "kernel") && (symbol === text || symbol.startsWith(`${text}(`)));

		return native ? hottestOfCode(native) : null;
	}

	// Programs may have a subprogram in common, so the caller says which program it is.
	const callers = stack.slice(depth + 1).flatMap(codesOf), codes = codesOf(stack[depth]);
	const code = codes.find(each => callers.some(caller => caller.program === each.program)) ?? codes[0];
	const line = stack.slice(0, depth).reverse().find(name => name.kind === "line");
	const row = line && code.source.filter(([rowKind, , , place, source]) => rowKind === "line" &&
		(line.text === source.trim() || `${line.text} `.startsWith(`${place} `))).sort((a, b) => b[1] - a[1])[0];

	if (stack[depth] === names[member.node] && code.program?.cells.name === code.name)
		return hottestOf(code.program);
	return row ? { code, place: row[3] } : hottestOfCode(code);
}
