/** The dialogs that say what the selection is, and which objects it settles into. */

import { objectTile } from "../search/objects.js";
import { ApiError, json, path } from "../service/api.js";
import { facts } from "../ui/controls.js";
import { openDialog } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { counted, label, number } from "../ui/format.js";
import { boxText } from "./editor.js";

/** @import {Json} from "../types.js" */
/** @import {Child} from "../ui/dom.js" */
/** @import {Editor} from "./editor.js" */

/**
 * Pauses, and returns the query for the selection, or else the world, as it is shown.
 * @param {Editor} editor
 */
export async function shownCells({ player, selection }) {
  await player.pause();
  return { generation: player.generation, box: selection && boxText(selection) };
}

/** @param {Editor} editor */
export function showIdentity(editor) {
  return analyse(editor, "What it is", "identity", (found) => {
    const known = (/** @type {string} */ key) => found[key] != null && `${number(found[key])}`;
    return [
      h("p", "verdict", label(found.common_name ?? found.class)),
      found.class === "unknown" &&
        h("p", "muted", "It did not repeat or settle in the generations tried."),
      facts([
        ["Class", found.common_name && found.class],
        ["Period", known("period")],
        ["Speed", found.speed],
        ["Moves by", (found.dx || found.dy) && `${found.dx}, ${found.dy}`],
        ["Lifespan", known("lifespan")],
        ["Heat", known("heat")],
        ["apgcode", found.apgcode && h("code", {}, found.apgcode)],
      ]),
    ];
  });
}

/** @param {Editor} editor */
export function showCensus(editor) {
  return analyse(editor, "What it leaves", "census", (found, signal) => {
    const { lifespan, population, objects, names } = found;
    const tiles = Object.entries(objects).map(
      ([apgcode, count]) =>
        objectTile({ apgcode, count, common_name: names[apgcode] }, signal).element,
    );
    const verdict = lifespan === null ? "Not settled" : `Settles at generation ${number(lifespan)}`;
    const total = Object.values(objects).reduce((sum, count) => sum + count, 0);
    const about =
      lifespan === null
        ? `At generation ${number(found.generation)} it had ${counted(found.other_cells, "cell")} besides these objects.`
        : `${counted(total, "object")} of ${counted(population, "cell")} in all.`;
    return [h("p", "verdict", verdict), h("p", "muted", about), h("div", "gallery", ...tiles)];
  });
}

/**
 * @param {Editor} editor
 * @param {string} title
 * @param {string} route
 * @param {(found: Json, signal: AbortSignal) => Child[]} describe
 */
async function analyse(editor, title, route, describe) {
  const body = h("div", { class: "body", role: "status" }, h("p", "muted working", "Running it…"));
  const { signal } = openDialog(title, body);
  try {
    const query = await shownCells(editor);
    const found = await json(path`worlds/${editor.view.name}/${route}`, { query, signal });
    fill(body, ...describe(found, signal));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    fill(body, h("p", "problem", error.message));
  }
}
