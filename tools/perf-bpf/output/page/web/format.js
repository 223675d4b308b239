// SPDX-License-Identifier: GPL-2.0-only
// How figures read. They round as the commands' text does, and what is unknown is a dash.

/** @typedef {number | null | undefined} Figure */

export const UNKNOWN = "-";

/** @type {(format: (value: number) => string) => (value: Figure) => string} */
const ifKnown = format => value => (typeof value === "number" && isFinite(value) ? format(value) : UNKNOWN);

export const percent = ifKnown(value => (value > 0 && value < 0.05 ? "<0.1%" : `${value.toFixed(1)}%`));
export const signedPercent = ifKnown(value => `${value < 0 ? "" : "+"}${value.toFixed(1)}%`);

/** @type {(digits: string) => string} */
export const grouped = digits => digits.replace(/\B(?=(\d{3})+\b)/g, ",");

export const decimal = ifKnown(value => grouped(value.toFixed(1)));
export const count = ifKnown(value => grouped(value.toFixed(0)));

export const bytes = ifKnown(value => {
	const power = [1, 2, 3].filter(each => value >= 1024 ** each).length, scaled = value / 1024 ** power;

	return `${scaled.toFixed(scaled < 9.95 && scaled % 1 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][power]}`;
});

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(seconds: number) => string} */
export const moment = seconds =>
	`${new Date(Math.min(seconds, 2 ** 37) * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** @type {(path: string) => string} */
export const baseName = path => path.slice(path.lastIndexOf("/") + 1);
