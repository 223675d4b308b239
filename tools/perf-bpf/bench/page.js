// SPDX-License-Identifier: GPL-2.0-only
// page.js CHROMIUM PAGE: times opening the page of export.sh, and clicks in it. Each line of the output has
// "open" or "click", the milliseconds until the next frame and those of the page's thread, and what was done.
"use strict";
const { pause } = require("../tests/page/browser.js");
const { Reader } = require("../tests/page/reader.js");

const ROUNDS = 5;

const CLICKS = [
	["open a program", "#programs td a"],
	["open another line", "aside li:not([aria-current]) a"],
	["show a whole function", "label", /All lines/],
	["open the graph", "nav a", /Flame graph/],
	["show all stacks", "label", /BPF only/],
	["zoom", ".frame", /^cc1/],
	["zoom out", "a", /Zoom out/],
	["select a time", "#timeline"],
	["select all the time", "a", /Show all/],
	["list native code", "nav a", /Native code/],
	["sort", "th a", /^Total/],
];

const median = values => values.sort((a, b) => a - b)[values.length >> 1].toFixed(1);

// In the page: from the press of a button or key until the frame after the change of address.
function startWatch() {
	window.lap = new Promise(resolve => {
		let start;

		for (const type of ["pointerup", "keydown"])
			addEventListener(type, event => (start = event.timeStamp), { capture: true, once: true });
		addEventListener("hashchange", () =>
			requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start))), { once: true });
	});
}

async function main(command, file) {
	const reader = await Reader.start(command), { browser } = reader, results = new Map();

	const time = async (kind, what, action) => {
		const before = await browser.cpuTime(), wall = await action(), after = await browser.cpuTime();

		// A page that gets a new process starts from 0.
		results.set(what, [...(results.get(what) ?? []),
			{ kind, wall, cpu: 1000 * (after < before ? after : after - before) }]);
	};
	const open = async hash => {
		await reader.open(file, hash);
		return reader.run(() =>
			new Promise(resolve => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))));
	};
	const answer = async action => {
		await reader.run(startWatch);
		await action();
		return reader.run(() => window.lap);
	};

	await reader.resize(1366, 768);
	for (let round = 0; round < ROUNDS; round++) {
		await time("open", "open on all stacks", () => open("#view=graph&graph=all"));
		await reader.press("/");
		await time("click", "search", () => answer(() => browser.press("e")));
		await time("open", "open", () => open(""));

		await pause(500); // the reader reads the answer
		for (const [what, selector, pattern] of CLICKS) {
			const point = await reader.box(selector, pattern);

			await time("click", what, () => answer(() => browser.drag(point, point)));
		}
	}
	await browser.close();

	for (const [what, laps] of results)
		console.log(laps[0].kind, median(laps.map(({ wall }) => wall)), median(laps.map(({ cpu }) => cpu)), what);
}

main(...process.argv.slice(2));
