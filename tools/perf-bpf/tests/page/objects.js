// SPDX-License-Identifier: GPL-2.0-only
// Checks of the pages of bench and verify, which test_of_bench_and_verify() in e2e/output/page.sh writes.
"use strict";
const assert = require("assert/strict");
const fs = require("fs");

const json = file => JSON.parse(fs.readFileSync(file));
const digits = text => text.replace(/,(?=\d)/g, "");

exports["bench has the times that it printed, and both objects' code"] = async reader => {
	const [change] = json("bench.json").changes;

	await reader.open("bench.html");
	const [row] = await reader.see("#changes tbody tr");

	assert.ok(digits(row).endsWith(` ${change.old_ns_per_run.toFixed(1)} ${change.new_ns_per_run.toFixed(1)}`), row);
	assert.ok(row.includes(change.verdict), row);
	await reader.box("#times tr", /^balance xdp new XDP_TX /);
	await reader.click("#changes a", /^balance$/);
	await reader.box("#new-source [aria-current]", /hash >> 29/);
	await reader.box("#new-insns .insn");
};

exports["verify has the counts of both objects, line by line"] = async reader => {
	const { programs, changes } = json("verify.json"), change = changes.find(({ prog }) => prog === "balance");
	const [line] = programs.find(({ name }) => name === "balance").lines;

	await reader.open("verify.html");
	assert.ok(digits((await reader.see(".answer h2"))[0])
		.startsWith(`balance is ▲ worse: the verifier's work went from ${change.old_verified_insns} to ${change.new_verified_insns} `));
	await reader.click("a", /Go to the line/);
	assert.deepEqual((await reader.see("#new-source [aria-current] .amount")).map(digits), [`${line.verified_insns}`]);
	assert.ok(Number(digits((await reader.see("#old-source [aria-current] .amount"))[0])) < line.verified_insns / 5);
	await reader.click("nav a", /Flame graph/);
	await reader.box(".frame", /^▲ balance/);
};

exports["a refusal leads to its line, also on a phone"] = async reader => {
	const { refusal, refusal_line } = json("refused.json").programs.find(({ name }) => name === "balance");

	await reader.resize(390, 844);
	await reader.open("refused.html");
	assert.deepEqual(await reader.see(".answer h2"),
		[`balance is refused at balancer.bpf.c:${refusal_line}: ${refusal}`]);
	assert.deepEqual(await reader.run(page => page.cutOff()), []);
	await reader.click(".answer a", /^balance$/);
	await reader.box(".pane [aria-current]", /backend->address/);
};
