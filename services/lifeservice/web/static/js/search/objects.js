/** The objects that a census or a search has counted. */

import { patternThumbnail } from "../pictures/thumbnail.js";
import { h } from "../ui/dom.js";
import { brief } from "../ui/format.js";

/** @import {Json, State} from "../types.js" */

/** @type {Record<string, string>} */
const CLASSES = { xs: "still life", xp: "oscillator", xq: "spaceship", yl: "linear growth" };

/**
 * Whether an apgcode holds the object's cells. Those of growth and of giants do not.
 * @param {string} apgcode
 */
export function hasCells(apgcode) {
  return /^x[spq]\d+_/.test(apgcode);
}

/** @param {string} apgcode */
export function classOf(apgcode) {
  return CLASSES[apgcode.slice(0, 2)] ?? "other";
}

/** @param {State} search */
export function commonestObjects({ objects }) {
  const codes = Object.keys(objects).filter(hasCells);
  return codes.sort((one, other) => objects[other] - objects[one]);
}

/**
 * @param {string} apgcode
 * @param {AbortSignal} signal
 */
export function objectPicture(apgcode, signal) {
  if (hasCells(apgcode)) return patternThumbnail({ pattern: apgcode }, signal);
  return h("div", "thumbnail unavailable", classOf(apgcode));
}

/**
 * @param {Json} object Its `apgcode`, `common_name` and `count`.
 * @param {AbortSignal} signal
 * @param {() => void} [onclick]
 */
export function objectTile({ apgcode, common_name, count }, signal, onclick) {
  const counter = h("small", "muted");
  const parts = [objectPicture(apgcode, signal), h("span", {}, common_name ?? apgcode), counter];
  const attributes = { class: "tile", title: common_name ? `${common_name}: ${apgcode}` : apgcode };
  const element = onclick
    ? h("button", { ...attributes, type: "button", onclick }, ...parts)
    : h("div", attributes, ...parts);
  /** @param {number} count */
  function setCount(count) {
    counter.textContent = `× ${brief(count)}`;
  }
  setCount(count);
  return { element, setCount };
}
