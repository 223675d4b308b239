// SPDX-License-Identifier: GPL-2.0-only
// Unpacks a flame graph's tree, and sums and searches it. The SVG's script uses this too.

/** @typedef {"root" | "process" | "user" | "kernel" | "bpf" | "line" | "thin"} Kind No node is thin: see frames.js. */

/**
 * @typedef {object} Name There is one for each kind and text, whichever trees have it.
 * @property {number} id From 0.
 * @property {Kind} kind
 * @property {string} text
 * @property {string} label
 */

/**
 * @typedef {object} Tree Nodes are numbered parents first, so a node's subtree follows it.
 * @property {Name[]} names
 * @property {Int32Array} parents
 * @property {Uint32Array} ends The first node after each one's subtree.
 * @property {Uint32Array} firstWeights Indexes into the next two, with one more for the end.
 * @property {number[]} slices -1 where the time is unknown.
 * @property {number[]} weights
 */

/** @typedef {{first: number, end: number}} Slices */

/** @type {Kind[]} */
const KINDS = ["root", "process", "user", "kernel", "bpf", "line"];
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** @type {Map<string, Name>} */
export const knownNames = new Map();

/** @type {(packed: PackedTree["names"][0]) => Name} */
function internName([kind, text, label = text.replace(/^bpf:/, "")]) {
	const name = knownNames.get(kind + text) ?? { id: knownNames.size, kind: KINDS[kind], text, label };

	knownNames.set(kind + text, name);
	return name;
}

/** @type {(text: string) => () => number} */
function numberReader(text) {
	const values = new Uint8Array(128);
	let at = 0;

	Array.from(DIGITS, (digit, value) => (values[digit.charCodeAt(0)] = value));
	return () => {
		for (let number = 0, unit = 1; ; unit *= 32) {
			const value = values[text.charCodeAt(at++)];

			number += (value & 31) * unit;
			if (!(value & 32))
				return number;
		}
	};
}

/** @type {(packed: PackedTree) => Tree} */
export function unpackTree(packed) {
	const size = packed.nr_nodes, names = packed.names.map(internName), next = numberReader(packed.nodes);
	/** @type {Tree} */
	const tree = {
		names: new Array(size),
		parents: new Int32Array(size),
		ends: new Uint32Array(size).fill(size),
		firstWeights: new Uint32Array(size + 1),
		slices: [],
		weights: [],
	};
	let weight = 0;

	for (let node = 0; node < size; node++) {
		let parent = node - 1;

		for (let levels = next(); levels; levels--) {
			tree.ends[parent] = node;
			parent = tree.parents[parent];
		}
		tree.parents[node] = parent;
		tree.names[node] = names[next()];
		for (let left = next(); left; left--) {
			tree.slices.push(next() - 1);
			tree.weights.push((weight = next() || weight));
		}
		tree.firstWeights[node + 1] = tree.weights.length;
	}
	return tree;
}

/**
 * Each node's weight with that of its subtree, in some slices of time or else in all.
 * @type {(tree: Tree, range: Slices | null) => Float64Array}
 */
export function sumTree({ parents, firstWeights, slices, weights }, range) {
	const totals = new Float64Array(parents.length);
	const first = range ? range.first : -1, end = range ? range.end : Infinity;

	for (let node = parents.length - 1; node >= 0; node--) {
		for (let i = firstWeights[node]; i < firstWeights[node + 1]; i++)
			totals[node] += slices[i] >= first && slices[i] < end ? weights[i] : 0;
		if (node)
			totals[parents[node]] += totals[node];
	}
	return totals;
}

/** @type {(text: string) => Set<Name>} */
export function namesWith(text) {
	const sought = text.toLowerCase();

	return new Set(Array.from(sought ? knownNames.values() : [])
		.filter(name => name.kind !== "root" && name.text.toLowerCase().includes(sought)));
}

/** @type {(names: Set<Name>) => Uint8Array} By id. A look-up in it is many times quicker than in the set. */
export function flagsOf(names) {
	const flags = new Uint8Array(knownNames.size);

	names.forEach(({ id }) => (flags[id] = 1));
	return flags;
}

/**
 * The weight of the stacks that have any of the names, and of those that have each. A stack counts once.
 * @type {(tree: Tree, totals: Float64Array, names: Set<Name>) => {any: number, each: Map<Name, number>}}
 */
export function weighNames({ names: nameOf, ends }, totals, names) {
	const isWanted = flagsOf(names), sums = new Float64Array(isWanted.length),
		countedUntil = new Uint32Array(isWanted.length);
	let any = 0, end = 0;

	for (let node = 0; names.size && node < totals.length; node++) {
		const { id } = nameOf[node];

		if (isWanted[id] && node >= end) {
			any += totals[node];
			end = ends[node];
		}
		if (isWanted[id] && node >= countedUntil[id]) {
			sums[id] += totals[node];
			countedUntil[id] = ends[node];
		}
	}
	return { any, each: new Map(Array.from(names).filter(({ id }) => sums[id]).map(name => [name, sums[name.id]])) };
}
