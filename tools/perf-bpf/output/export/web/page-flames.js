// SPDX-License-Identifier: GPL-2.0-only
// The page's flame graph. Only frames that are wide enough to see become elements.
"use strict";

const ROW_HEIGHT = 19;
const LEAST_PIXELS = 1.5;
const LEAST_LABEL_PIXELS = 24;

/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) =>
	part > 0 && part < whole / 2000 ? "<0.1%" : `${((100 * part) / (whole || 1)).toFixed(1)}%`;

/**
 * Dropping frames brings equal names together, so this merges as it goes.
 * @param {ReportData} data
 * @param {{isBpfOnly: boolean, showsLines: boolean}} view
 * @returns {FlameNode}
 */
function buildTree({ nodes, names }, { isBpfOnly, showsLines }) {
	/** @type {FlameNode} */
	const root = { name: names[nodes[1]], total: isBpfOnly ? 0 : nodes[2], parent: null, children: [] };
	/** @type {Map<FlameNode, Map<FrameName, FlameNode>>} */
	const index = new Map();
	const path = [root];

	for (let i = 3; i < nodes.length; i += 3) {
		const depth = nodes[i], name = names[nodes[i + 1]], total = nodes[i + 2];
		const parent = path[depth - 1];
		const isOutside = isBpfOnly && parent === root;

		if ((isOutside && name.kind !== "bpf") || (!showsLines && name.kind === "line")) {
			path[depth] = parent;
			continue;
		}

		const siblings = index.get(parent) ?? new Map();
		const node = siblings.get(name) ?? { name, total: 0, parent, children: [] };

		if (!node.total)
			parent.children.push(node);
		index.set(parent, siblings.set(name, node));
		node.total += total;
		root.total += isOutside ? total : 0;
		path[depth] = node;
	}
	return root;
}

class FlameGraph {
	/**
	 * @param {HTMLElement} element
	 * @param {FlameNode} root
	 * @param {{point: (node: FlameNode) => void, zoom: (node: FlameNode) => void}} on
	 */
	constructor(element, root, on) {
		this.element = element;
		this.on = on;
		this.root = this.top = this.cursor = root;
		/** @type {Map<FlameNode, HTMLElement>} */
		this.buttons = new Map();
		/** @type {FlameNode[][]} */
		this.rows = [];
		this.sought = "";

		element.addEventListener("keydown", event => this.handleKey(event));
		addEventListener("resize", () => this.draw());
	}

	/** @param {FlameNode} root */
	setRoot(root) {
		this.root = root;
		this.zoom(root);
	}

	/** @param {FlameNode} node */
	zoom(node) {
		this.top = this.cursor = node;
		this.draw();
		this.on.zoom(node);
	}

	/** @param {FrameName} name */
	isFound(name) {
		return this.sought !== "" && name.text.toLowerCase().includes(this.sought);
	}

	/**
	 * The total of the stacks that have a frame which was found.
	 * @param {FlameNode} node
	 * @returns {number}
	 */
	totalFound(node = this.root) {
		if (this.isFound(node.name))
			return node.total;
		return node.children.reduce((sum, child) => sum + this.totalFound(child), 0);
	}

	/** @param {string} text */
	search(text) {
		this.sought = text.toLowerCase();
		for (const [node, button] of this.buttons)
			button.classList.toggle("found", this.isFound(node.name));
	}

	/**
	 * @param {FlameNode} node
	 * @param {number} depth
	 * @param {number} left
	 * @param {number} width
	 */
	addButton(node, depth, left, width) {
		const button = document.createElement("button");

		button.className = node.name.kind;
		button.classList.toggle("found", this.isFound(node.name));
		button.classList.toggle("outer", node.total > this.top.total);
		button.style.cssText = `top:${depth * ROW_HEIGHT}px;left:${left}px;width:${width}px`;
		button.tabIndex = node === this.cursor ? 0 : -1;
		button.title = node.name.text;
		button.textContent = width < LEAST_LABEL_PIXELS ? "" : node.name.label ?? node.name.text;
		button.onclick = () => this.zoom(node);
		button.onfocus = button.onmouseenter = () => this.on.point(node);

		this.buttons.set(node, button);
		(this.rows[depth] ??= []).push(node);
	}

	draw() {
		const hadFocus = this.element.contains(document.activeElement);
		const width = this.element.clientWidth, scale = width / (this.top.total || 1);
		const outer = [];

		/** @type {(node: FlameNode, depth: number, left: number) => void} */
		const addTree = (node, depth, left) => {
			this.addButton(node, depth, left, node === this.top ? width : node.total * scale);
			for (const child of node.children) {
				if (child.total * scale >= LEAST_PIXELS)
					addTree(child, depth + 1, left);
				left += child.total * scale;
			}
		};

		this.buttons.clear();
		this.rows = [];
		for (let node = this.top.parent; node; node = node.parent)
			outer.unshift(node);
		outer.forEach((node, depth) => this.addButton(node, depth, 0, width));
		addTree(this.top, outer.length, 0);

		this.element.replaceChildren(...this.buttons.values());
		this.element.style.height = `${this.rows.length * ROW_HEIGHT}px`;
		if (!this.buttons.has(this.cursor))
			this.moveTo(this.top, hadFocus);
		else if (hadFocus)
			this.moveTo(this.cursor, true);
	}

	/**
	 * @param {FlameNode} node
	 * @param {boolean} takesFocus
	 */
	moveTo(node, takesFocus) {
		this.buttons.get(this.cursor)?.setAttribute("tabindex", "-1");
		this.cursor = node;
		this.buttons.get(node)?.setAttribute("tabindex", "0");
		if (takesFocus)
			this.buttons.get(node)?.focus();
	}

	/** @param {KeyboardEvent} event */
	handleKey(event) {
		const row = this.rows.find(nodes => nodes.includes(this.cursor)) ?? [];
		const children = this.cursor.children.filter(child => this.buttons.has(child));
		/** @type {Record<string, FlameNode | null | undefined>} */
		const moves = {
			ArrowUp: this.cursor.parent,
			ArrowDown: children.sort((a, b) => b.total - a.total)[0],
			ArrowLeft: row[row.indexOf(this.cursor) - 1],
			ArrowRight: row[row.indexOf(this.cursor) + 1],
		};

		if (event.key in moves && !event.altKey) {
			event.preventDefault();
			this.moveTo(moves[event.key] ?? this.cursor, true);
		}
	}
}
