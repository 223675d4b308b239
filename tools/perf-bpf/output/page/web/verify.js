// SPDX-License-Identifier: GPL-2.0-only
// What verify found: its summary, and one program's figures.
import { answer, hottestSentence, nameLink, quotedLine } from "./answer.js";
import { changeSentence, changedProgramColumn, mostChanged, verdictColumn } from "./changes.js";
import { el, warning } from "./dom.js";
import { UNKNOWN, baseName, count, decimal, percent, signedPercent } from "./format.js";
import { toSpot } from "./links.js";
import { findProgram, lineAt, page, recordings } from "./model.js";
import { numberColumn, table } from "./table.js";

/** @typedef {import("./model.js").Spot} Spot */
/** @typedef {import("./state.js").State} State */

const verified = [...page.verify?.programs ?? []].sort((a, b) => (b.verified_insns ?? 0) - (a.verified_insns ?? 0));
const verifyChanges = page.verify?.changes;

/** @type {(name: string) => Spot | null} */
export function refusedSpot(name) {
	const { refusal_file, refusal_line } = verified.find(each => each.name === name) ?? {};
	const place = `${baseName(refusal_file ?? "")}:${refusal_line}`;
	const code = findProgram(recordings.slice(-1), name)?.codes.find(each => lineAt({ code: each, place }));

	return code ? { code, place } : null;
}

/** @type {(change: VerifyChange) => Content} */
const workSentence = change =>
	(change.change_percent === null && change.verdict === "better" ? " was refused, and is now accepted." :
	changeSentence(change, "the verifier's work", count(change.old_verified_insns),
		`${count(change.new_verified_insns)} instructions`));

/** @type {(program: Verified) => string} */
const limitSentence = program =>
	` takes the verifier through ${count(program.verified_insns)} instructions, ${percent(program.limit_percent)} of its limit.`;

/** @type {(program: Verified) => string} */
const refusalSentence = ({ refusal, refusal_file, refusal_line }) =>
	` is refused${refusal_file ? ` at ${baseName(refusal_file)}:${refusal_line}` : ""}: ${refusal}`;

/** @type {(program: Verified) => Content} */
const partialWarning = ({ name, is_partial }) =>
	is_partial && warning(`The profile of ${name} is partial, since the verifier's log was too long.`);

/** @type {(name: string) => Content} */
export function verifyOfProgram(name) {
	const program = verified.find(each => each.name === name),
		change = verifyChanges?.find(({ prog }) => prog === name);

	if (program?.refusal)
		return warning("It", refusalSentence(program));
	return [el("p", program && ["It", limitSentence(program), " "],
		change && (change.verdict === "same" ? "So did the old one." : ["It", workSentence(change)])),
		el("div", program && partialWarning(program))];
}

/** @type {(state: State) => HTMLElement} */
function verifyAnswer(state) {
	const refused = verified.find(({ refusal }) => refusal), changed = verifyChanges && mostChanged(verifyChanges);
	const [largest] = verified;

	if (refused) {
		const spot = refusedSpot(refused.name);

		return answer([nameLink(state, refused.name), refusalSentence(refused)],
			spot && quotedLine(lineAt(spot)?.[4], toSpot(state, spot)));
	}
	if (!largest)
		return answer("No program was verified.");

	const program = findProgram(recordings.slice(-1), changed?.prog ?? largest.name);

	return answer(changed ? [nameLink(state, changed.prog), workSentence(changed)] :
		[nameLink(state, largest.name), limitSentence(largest)],
		verifyChanges && !changed && el("p", "No program that both objects have takes more or less work than before."),
		program && hottestSentence(state, program, "The line that the verifier visits most is"),
			...verified.map(partialWarning));
}

/** @type {(state: State) => Content} */
export const verifySummary = state => [
	verifyAnswer(state),
	verifyChanges && [el("h3", "Changes"), table(state, "changes", [
		changedProgramColumn(state),
		verdictColumn("The counts are exact, so any change is better or worse. So is a refusal that comes or goes."),
		numberColumn("Change", "", "The change in the instructions that the verifier visited.",
			change => change.change_percent, signedPercent),
		numberColumn("Old", "instructions", "Those that it visited in the old object.",
			change => change.old_verified_insns, count),
		numberColumn("New", "instructions", "Those that it visited in the new object.",
			change => change.new_verified_insns, count),
	], verifyChanges)],
	el("h3", verifyChanges ? "Programs of the new object" : "Programs"),
	table(state, "programs", [
		{ title: "Program", help: "Its name and type.", value: program => program.name,
			show: program => [nameLink(state, program.name), el("small", program.type)] },
		{ ...numberColumn("Verified", "instructions",
			"The instructions that the verifier visited, counting every visit. Other kernels may differ a hundredfold.",
			(/** @type {Verified} */ program) => program.verified_insns, count), hasBar: true },
		numberColumn("Of limit", "", "Their share of the million at which the verifier gives up.",
			program => program.limit_percent, percent),
		numberColumn("States", "", "The states that the verifier saved.", program => program.states, count),
		numberColumn("Time", "ms", "The time that verifying took.", program => program.time_ms, decimal),
		numberColumn("Stack", "bytes", "The stack of the program's deepest function.", program => program.stack_depth,
			count),
		{ title: "Hottest line", help: "The line with the most visits, or why the program is refused.",
			value: program => program.hottest_line,
			show: program =>
				(program.refusal ? warning(`Refused: ${program.refusal}`) : program.hottest_line ?? UNKNOWN) },
	], verified, { sortedBy: "Verified" }),
];
