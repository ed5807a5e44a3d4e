/** Numbers and times in words. */

/** @import {Integer} from "../types.js" */

const GROUPED = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** @param {Integer} value */
export function number(value) {
  return GROUPED.format(value);
}

/**
 * Returns a number in a few characters: 12,345, 1.2M or 1.2e18.
 * @param {Integer} value
 */
export function brief(value) {
  const size = Math.abs(Number(value));
  if (size < 1e6) return number(value);
  return size < 1e15 ? COMPACT.format(value) : Number(value).toExponential(1).replace("+", "");
}

/**
 * @param {Integer} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${brief(count)}\u00a0${noun}${Number(count) === 1 ? "" : "s"}`;
}

/**
 * Returns a length of time in its largest unit.
 * @param {number} seconds
 */
export function duration(seconds) {
  /** @type {[string, number][]} */
  const units = [
    ["day", 86400],
    ["hour", 3600],
    ["minute", 60],
  ];
  const [unit, size] = units.find(([, each]) => seconds >= each) ?? ["second", 1];
  return counted(Math.floor(seconds / size), unit);
}

/** @param {string | number} time */
export function clock(time) {
  return new Date(time).toLocaleTimeString("en-GB");
}

/** @param {number} count */
export function bytes(count) {
  const isLarge = count >= 2 ** 20;
  return `${(count / 2 ** (isLarge ? 20 : 10)).toFixed(1)} ${isLarge ? "MiB" : "KiB"}`;
}

/**
 * Returns a field's name as a label: `old_age` as "Old age".
 * @param {string} name
 */
export function label(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}
