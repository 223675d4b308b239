// SPDX-License-Identifier: GPL-2.0-only
// Checks of the pages and SVGs that make_pages() in e2e/output/page.sh writes.
"use strict";
const assert = require("assert/strict");
const { execFileSync } = require("child_process");
const fs = require("fs");

const json = file => JSON.parse(fs.readFileSync(file));
const lb = json("lb.json"), [balance, uprobe] = lb.programs;
const percent = value => `${value.toFixed(1)}%`;
const BILL = percent(balance.bill_percent), HOT_TEXT = /return \(hash \^ hash >> 29\)/;
const CHOSEN_LINE = ".pane [aria-current]";

const command = (...args) =>
	execFileSync("perf-bpf", [...args, "-i", `${process.env.FIXTURES}/lb.data`, "--symfs", "."],
		{ encoding: "utf8", stdio: "pipe" });

exports["it opens with the answer"] = async reader => {
	await reader.open("lb.html");
	const [answer] = await reader.see(".answer");

	assert.ok(answer.startsWith(`balance costs the most: ${BILL} of one CPU.`), answer);
	assert.ok(answer.includes(`${balance.hottest_line}, in the stage ${balance.hottest_stage}`), answer);
	assert.match(answer, HOT_TEXT);
	assert.match(answer, /Map flows: full, so it refuses new entries. To do: /);
	assert.deepEqual(await reader.see("tfoot tr"), [`All BPF ${percent(lb.all_percent)}`]);
	assert.equal(await reader.run(() => performance.getEntriesByType("resource").length), 0);
};

exports["it explains itself"] = async reader => {
	await reader.open("lb.html");
	await reader.box(".note", /A dash means/);
	await reader.poke("summary", /What the columns mean/);
	await reader.box("details dd");
	assert.match((await reader.read("details dd")).join(), /if the program were detached/);
	assert.match((await reader.read("footer"))[0],
		/^Made by perf bpf export \(version [\d.]+\) on 2023-11-14 22:13 UTC/);
	await reader.visit("#view=about");
	await reader.box("dd", /^Linux 6\.12/);
};

exports["a click on a program shows its hottest line, in a subprogram, beside its instructions"] = async reader => {
	const { lines, insns } = JSON.parse(command("annotate", "pick_backend", "--format", "json")).functions[0];
	const line = lines.find(({ text }) => HOT_TEXT.test(text));

	await reader.open("lb.html");
	await reader.click("#programs a", /^balance$/);
	assert.deepEqual(await reader.see(CHOSEN_LINE),
		[`${percent((100 * line.total) / balance.total)} ${percent((line.total / balance.total) * balance.total_percent)} ${line.line} ${line.text}`]);
	assert.deepEqual(await reader.see("#insns .insn .text"),
		insns.filter(insn => insn.line === line.line).map(({ text }) => text));

	// Up to the caller by its stage, and down again by the link under its call.
	await reader.click("aside a", /^balance$/);
	await reader.box("h3", /^balance lb\.bpf\.c/);
	await reader.click("#source a", /in pick_backend/);
	await reader.box(CHOSEN_LINE, HOT_TEXT);
	await reader.click("#source tr", /best = points/);
	await reader.box(CHOSEN_LINE, /best = points/);
	await reader.click("label", /Bytecode/);
	await reader.box("#insns .bytecode");
};

exports["a program has one figure in the table, the graph and the source"] = async reader => {
	await reader.open("lb.html");
	await reader.box("#programs tr", new RegExp(`^balance .* ${BILL} ${BILL} `));
	await reader.click("nav a", /Flame graph/);
	await reader.box(".frame", new RegExp(`^balance · ${BILL}$`));
	await reader.box(".frame", new RegExp(`^\\[hook of on_uprobe\\] · ${percent(uprobe.hook_percent)}$`));
	await reader.box(".status", new RegExp(`^${percent(lb.all_percent)} of one CPU`));
	await reader.click("nav a", /Program/);
	await reader.box("strong", new RegExp(`^${BILL} of one CPU$`));
	assert.deepEqual((await reader.see("#source th")).slice(0, 2), ["% of program", "% of one CPU"]);

	await reader.open("samples.html", "#view=graph");
	await reader.box(".frame", new RegExp(`^balance · ${percent((100 * balance.total) / lb.samples)}$`));
	await reader.box(".status", /% of all samples/);
};

exports["it shows the hook, the payers, the maps and native code"] = async reader => {
	await reader.open("lb.html", "#program=on_uprobe");
	const parts = await reader.read(".card li");

	for (const { name, hook_percent } of uprobe.hook_parts)
		assert.ok(parts.includes(`${percent(hook_percent)} ${name}`), `${name} in ${parts}`);
	assert.ok(parts.includes(`${percent(uprobe.payers[0].bill_percent)} /webapp.service`), `${parts}`);
	await reader.box(".warning", /each hit is a trap/);
	await reader.click("nav a", /Maps \(1 in trouble\)/);
	await reader.box("#maps tr", /^flows .* 100\.0% 256 256 .* balance .* full, so it refuses/);

	await reader.click("nav a", /Native code/);
	await reader.click("#natives td a");
	const [name] = (await reader.see("h2"))[0].split(" ");
	const { insns } = JSON.parse(command("annotate", name, "--format", "json")).functions[0];

	assert.deepEqual(await reader.see("#insns .hottest .text"),
		[insns.reduce((a, b) => (b.total > a.total ? b : a)).text]);
};

exports["Back, Forward and a copied address bring back the view"] = async reader => {
	const view = async () => [await reader.see("h2"), await reader.see(CHOSEN_LINE), await reader.see("#insns .insn")];

	await reader.open("lb.html");
	await reader.click("#programs td", /hooked:stepped/);
	const first = await view();

	await reader.visit("#program=balance&function=balance&line=lb.bpf.c:51&insns=all");
	const second = await view(), address = await reader.address();

	assert.match(`${first}`, /^on_uprobe .*for \(/);
	assert.match(`${second}`, /^balance .*bpf_map_update_elem.*call htab_map_update_elem/);
	await reader.history(-1);
	assert.deepEqual(await view(), first);
	await reader.history(1);
	assert.deepEqual(await view(), second);
	await reader.open("lb.html", address);
	assert.deepEqual(await view(), second);

	await reader.visit("#program=nothing&line=%&time=x-y&sort=z&zoom=*");
	await reader.box("h2", /No program “nothing”/);
};

exports["a column's head sorts"] = async reader => {
	const names = () => reader.see("#programs td:first-child a");

	await reader.open("lb.html");
	await reader.click("th a", /^Time/);
	assert.deepEqual(await names(), ["balance", "on_uprobe", "perf_bpf_clock"]);
	await reader.click("th a", /^Time/);
	assert.deepEqual(await names(), ["on_uprobe", "balance", "perf_bpf_clock"], "the unknown stays last");
	await reader.open("lb.html", await reader.address());
	await reader.box("th", /^Time ▴/);
	assert.equal((await names())[0], "on_uprobe");
};

exports["a range of time has the samples that --time gives it"] = async reader => {
	await reader.open("lb.html");
	const { left, width, y } = await reader.box("#timeline");

	await reader.browser.drag({ x: left + 0.45 * width, y }, { x: left + 0.65 * width, y });
	await reader.settle("");

	const edges = await reader.run(() => JSON.parse(document.getElementById("data").textContent).recordings[0].edges);
	const [from, to] = (await reader.address()).match(/time=(.*)-(.*)/).slice(1)
		.map(time => edges.find(edge => Math.abs(edge - time) < 0.051));
	const start = parseFloat(command("script", "--ns", "-F", "time", "-G").trim());
	const folded = command("export", "--bpf-only", "--weight", "period", "--time",
		`${(start + from).toFixed(9)},${(start + to).toFixed(9)}`);
	const share = pattern => percent(folded.split("\n").filter(line => pattern.test(line))
		.reduce((sum, line) => sum + Number(line.split(" ").pop()), 0) / 1e7 / (to - from));

	await reader.box(".answer h2", new RegExp(`^on_uprobe costs the most from .* s: ${share(/on_uprobe/)} of one CPU`));
	await reader.click("nav a", /Flame graph/);
	await reader.box(".frame", new RegExp(`^balance · ${share(/_balance|_pick_backend/)}$`));
	await reader.click("a", /Show all/);
	await reader.box(".frame", new RegExp(`^balance · ${BILL}$`));
};

exports["what does not follow a range says so, and leads out of it"] = async reader => {
	const NOTE = /of the whole recording, not of the range from [34]\.\d s to [78]\.\d s/;

	await reader.open("lb.html", "#time=4-8");
	await reader.box(".warning", /^! Map flows, over the whole recording: full/);
	await reader.click("#programs a", /^on_uprobe$/);
	await reader.box(".whole-time", NOTE);
	assert.match((await reader.read(".whole-time"))[1], /payers are of the whole recording/);
	for (const [selector, text] of [["nav a", /Maps/], ["nav a", /Native/], ["#natives td a", /./]]) {
		await reader.click(selector, text);
		await reader.box(".whole-time", NOTE);
	}
	await reader.click("a", /Clear the range/);
	assert.deepEqual(await reader.read(".whole-time"), []);
};

exports["a name of digits is not taken for an id, and times round as in progs"] = async reader => {
	await reader.open("digits.html");
	await reader.box("#programs tr", /^balance .* 1,132 /);
	await reader.click("#programs a", new RegExp(`^${balance.id}$`));
	await reader.box("h2", new RegExp(`^${balance.id} .* id ${uprobe.id} `));
};

exports["the maps of a program without samples have no share, rather than one of zero"] = async reader => {
	await reader.open("unsampled.html", "#program=balance");
	assert.match((await reader.read(".card li")).join("\n"), /^- flows /m);
};

exports["the zoom stays when a switch changes"] = async reader => {
	const isZoomed = async () =>
		assert.equal((await reader.box(".frame", /^pick_backend/)).width, (await reader.box(".frame", /^all/)).width);

	await reader.open("lb.html", "#view=graph");
	await reader.click(".frame", /^pick_backend/);
	await isZoomed();
	await reader.box("#frame-source tr", HOT_TEXT);
	for (const label of [/Source lines/, /BPF only/, /Source lines/, /BPF only/]) {
		await reader.click("label", label);
		await isZoomed();
	}
	await reader.click("a", /Zoom out/);
	await reader.click("label", /BPF only/);
	await reader.click(".frame", /^htab_map/);
	await reader.click("label", /BPF only/);
	await reader.box("#status", /htab_map_update_elem/);
	await reader.box(CHOSEN_LINE, /bpf_map_update_elem/);
};

exports["a search says how many and how much, or none"] = async reader => {
	await reader.open("thin.html", "#view=graph");
	await reader.press("/", ..."NEE");
	await reader.box("output", /^1 name matches, in 5\.5% of all .*: needle 5\.5%$/);
	await reader.box(".found", /^need/);
	await reader.press("x");
	await reader.box("output", /^No frame matches “NEEx”/);
	await reader.open("thin.html", "#view=graph&search=needle");
	await reader.click("output a", /needle/);
	await reader.box("#status", /^5\.5% .*needle/);
};

exports["it works by keyboard"] = async reader => {
	const focused = () => reader.run(page => document.activeElement.id || page.textOf(document.activeElement));
	const tabTo = async pattern => {
		for (let left = 30; !pattern.test(await focused()); await reader.press("Tab"))
			assert.ok(left--, `Tab does not reach ${pattern}`);
	};

	await reader.open("lb.html");
	await tabTo(/^timeline/);
	await reader.press("ArrowRight", "ArrowRight", "Shift+ArrowRight");
	await reader.box("#range", /^Selected: from 0\.\d s to /);
	await reader.press("Escape");
	await tabTo(/^balance/);
	await reader.press("Enter");
	await reader.box("#source");
	await tabTo(/^source/);
	await reader.press("ArrowUp");
	await reader.box(CHOSEN_LINE, /hash = \(seed/);

	await reader.visit("#view=graph");
	await tabTo(/^frames/);
	await reader.press("ArrowDown", "ArrowLeft");
	await reader.box("#status", /_on_uprobe/);
	await reader.press("Enter", "ArrowDown");
	await reader.box("#status", /work \(inlined\)/);
	assert.deepEqual(await reader.see(".frame", /balance/), []);
	await reader.press("Escape");
	await reader.box(".frame", /^balance/);
};

exports["with several recordings, a frame opens its own host's code"] = async reader => {
	const seen = [];

	// The two kernels give the program different tags, so each has a frame.
	await reader.open("hosts.html", "#view=graph");
	for (const label of await reader.see(".frame", /^heavy/)) {
		await reader.visit("#view=graph");
		await reader.click(".frame", new RegExp(`^${label}$`));
		await reader.click(".opener a");
		const [recording] = (await reader.see("h3", /^heavy/))[0].match(/hot-\w+/);

		await reader.box("#insns .insn", recording === "hot-amd64" ? /%r/ : /\b[wx]\d/);
		seen.push(recording);
	}
	assert.deepEqual(seen.sort(), ["hot-amd64", "hot-arm64"]);

	// These have one program in common, whose frame offers both.
	for (const recording of ["staged-old", "staged-new"]) {
		await reader.open("builds.html", "#view=graph");
		await reader.click(".frame", /^last_stage/);
		await reader.click(".opener a", new RegExp(recording));
		await reader.box("h2", new RegExp(`^last_stage .* in ${recording}`));
	}
	await reader.open("hosts.html");
	await reader.click("#programs tr", /^tail_stage .*hot-arm64/);
	await reader.box("h2", /^tail_stage .* in hot-arm64/);
};

exports["a recording without BPF says so"] = async reader => {
	await reader.open("thin.html");
	await reader.box("h2", /^No BPF program was seen to run in this recording/);
	await reader.click("a", /See where the time went/);
	await reader.box(".frame", /^busy/);
};

exports["a diff has its verdict, and old and new side by side"] = async reader => {
	const [change] = json("diff.json").changes;

	await reader.open("diff.html");
	await reader.box(".answer h2", new RegExp(`^two_maps is ▲ worse: .*\\(\\+${percent(change.change_percent)}\\)`));
	await reader.click("a", /Go to the line/);
	await reader.box("#old-source [aria-current]", / 40 .* once/);
	await reader.box("#new-source [aria-current]", / 43 .* once/);
	await reader.click("#old-source tr", /< ROUNDS/);
	await reader.box("#new-source [aria-current]", /< MORE_ROUNDS/);
	await reader.click("nav a", /Flame graph/);
	await reader.box(".frame", /^▲ .* once/);
	await reader.box(".frame", /^▼ .* thrice/);
};

exports["a comparison counts only the new side's maps"] = async reader => {
	await reader.open("same.html");
	await reader.click("nav a", /^Maps \(1 in trouble\)$/);
	await reader.box("h2", /^1 of \d+ maps? on the new side is in trouble/);
};

exports["text from a recording stays text"] = async reader => {
	await reader.open("hostile.html");
	await reader.box("code", /document\.title=7\*6<\/script>/);
	for (const address of ["#program=7", "#view=graph&graph=all&lines=1&search=<", "#view=graph&recording=comm.data",
		"#program=</script><b>", "#view=graph&search=</script><b>&zoom=__proto__&sort=constructor"]) {
		await reader.visit(address);
		await reader.box("main *", /<\/script>/);
		assert.deepEqual(await reader.run(() =>
			[document.title.slice(0, 11), document.querySelectorAll("b, script").length]), ["</title><b>", 2]);
	}
};

exports["it fits a laptop, a small window and a phone, with the hottest line on the screen"] = async reader => {
	const views = {
		"lb.html": ["#program=balance", "#program=on_uprobe&time=4-8", "#time=4-8", "#view=graph&search=a", "#view=maps",
			"#view=native", "#view=about"],
		"long.html": ["#program=7", "#", "#view=graph", "#view=about"],
		"diff.html": ["#program=two_maps", "#"],
	};

	for (const [file, addresses] of Object.entries(views)) {
		await reader.open(file);
		for (const [width, height] of [[1366, 768], [1024, 768], [390, 844]]) {
			await reader.resize(width, height);
			for (const address of addresses) {
				await reader.visit(address);
				assert.deepEqual(await reader.run(page => page.cutOff()), [], `${file}${address} at ${width}`);
				if (address.startsWith("#program"))
					await reader.box(CHOSEN_LINE, /hash >> 29|for \(|bpf_map_update_elem|document\.title/);
			}
		}
	}
};

exports["all text has enough contrast, in light and dark"] = async reader => {
	for (const scheme of ["dark", "light"]) {
		await reader.browser.scheme(scheme);
		for (const [file, ...addresses] of [["lb.html", "#", "#program=balance", "#view=graph&graph=all&lines=1"],
			["diff.html", "#", "#view=graph"]]) {
			await reader.open(file);
			for (const address of addresses) {
				await reader.visit(address);
				assert.ok(await reader.run(page => page.leastContrast()) >= 4.5, `${file}${address} in ${scheme}`);
			}
		}
		assert.equal(await reader.run(() => getComputedStyle(document.body).backgroundColor === "rgb(255, 255, 255)"),
			scheme === "light");
	}
};

exports["the SVG opens on its graph, zooms, and counts thin frames in a search"] = async reader => {
	const search = async text => {
		await reader.run((_, answer) => void (window.prompt = () => answer), text);
		await reader.press("/");
		return (await reader.see("#search"))[0];
	};

	await reader.open("thin.svg");
	assert.ok(await reader.run(() => document.documentElement.height.baseVal.value) > 2000);
	await reader.box("#frames svg", /^all \(20000 samples/);
	assert.equal(await search("NEEDLE"), "NEEDLE: 1 name, 5.5%");
	await reader.box("#frames .found", /^needle \(920 samples, 4\.60%\)/);
	assert.equal(await search("hay"), "hay: no frame matches");

	await reader.open("hot.svg");
	await reader.poke("#frames text", /^heavy$/);
	assert.deepEqual(await reader.see("#frames text", /^(heavy|htab_map_update_elem)$/), ["heavy"]);
	await reader.press("Escape");
	await reader.box("#frames text", /^htab_map_update_elem$/);
};
