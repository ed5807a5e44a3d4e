/** The dialog of an object or a soup, from which a soup is opened as a world. */

import { createAndOpen, freeName } from "../home/create.js";
import { patternThumbnail } from "../pictures/thumbnail.js";
import { facts } from "../ui/controls.js";
import { openDialog } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { label, number } from "../ui/format.js";
import { classOf, hasCells, objectPicture } from "./objects.js";

/** @import {Json, State} from "../types.js" */

/**
 * @param {State} search
 * @param {Json} object
 */
export function showObject(search, { apgcode, common_name, count, samples }) {
  const body = h("div", "body");
  const { signal } = openDialog(label(common_name ?? classOf(apgcode)), body);
  const perSoup = Number(count) / Number(search.soups);
  const rarity =
    perSoup >= 1 ? `${perSoup.toFixed(1)} a soup` : `1 in ${number(Math.round(1 / perSoup))} soups`;
  const picture = objectPicture(apgcode, signal);
  const open = () => openAsWorld(common_name ?? apgcode, { pattern: apgcode, rule: search.rule });
  fill(
    body,
    hasCells(apgcode)
      ? h("button", { class: "tile portrait", title: "Open it as a world", onclick: open }, picture)
      : null,
    facts([
      ["apgcode", h("code", {}, apgcode)],
      ["Found", number(count)],
      ["Frequency", rarity],
    ]),
    h("h3", {}, search.patterns ? "Patterns that make it" : "Open a soup that makes it"),
    h(
      "div",
      "gallery",
      ...samples.map((/** @type {string} */ seed) => soupTile(search, seed, signal)),
    ),
  );
}

/**
 * Returns a soup's picture, which opens it. A search of a file's patterns has only their names.
 * @param {State} search
 * @param {string} seed
 * @param {AbortSignal} signal
 * @param {string} [note]
 */
export function soupTile({ patterns, root, rule, symmetry }, seed, signal, note) {
  const name = patterns ? seed : `soup ${seed.slice(root.length)}`; // Every seed starts alike.
  const caption = [h("span", {}, name), note && h("small", "muted", note)];
  if (patterns) return h("div", { class: "tile named", title: seed }, ...caption);
  const soup = { pattern: `soup:${seed}`, rule, symmetry };
  const attributes = {
    type: "button",
    class: "tile",
    title: seed,
    onclick: () => openAsWorld(seed, soup),
  };
  return h("button", attributes, patternThumbnail(soup, signal), ...caption);
}

/**
 * @param {string} name
 * @param {Json} fields
 */
async function openAsWorld(name, fields) {
  await createAndOpen("world", await freeName(name), fields);
}
