/** A pet's diary, and the chart of its needs. An entry leads to that moment. */

import { json, path } from "../service/api.js";
import { onChange } from "../service/feed.js";
import { coalesced } from "../tasks.js";
import { panel } from "../ui/controls.js";
import { arrange, fill, h, svg } from "../ui/dom.js";
import { label, number } from "../ui/format.js";

/** @import {Json, Visit} from "../types.js" */

const NEEDS = ["hunger", "waste", "boredom"];
const MOST_ENTRIES = 300;

/**
 * @param {Visit} visit
 * @param {(version: number) => void} goTo
 */
export function diary({ state, uid, signal }, goTo) {
  const [chart, list] = [h("div"), h("ol", "diary")];
  /** @type {Map<string, HTMLElement>} */
  let rows = new Map();
  const load = coalesced(
    async () => {
      const found = await json(path`pets/${state.name}/diary`, { signal });
      /** @type {Json[]} */
      const entries = found.entries.slice(-MOST_ENTRIES).reverse();
      rows = new Map(
        entries.map((entry) => {
          const key = `${entry.version} ${entry.text}`;
          return [key, rows.get(key) ?? row(entry, goTo)];
        }),
      );
      arrange(list, [...rows.values()]);
      fill(chart, found.needs.length > 1 && needsChart(found.needs, Number(found.max_need)));
    },
    signal,
    (took) => 200 + 3 * took,
  );
  onChange((record) => record.uid === uid && record.version !== null, load, signal);
  load();
  return panel("Diary", chart, list);
}

/**
 * @param {Json} entry
 * @param {(version: number) => void} goTo
 */
function row({ age, version, time, text }, goTo) {
  const attributes = {
    type: "button",
    title: new Date(time).toLocaleString(),
    onclick: () => goTo(version),
  };
  return h(
    "li",
    {},
    h("button", attributes, h("span", "age", `turn ${number(age)}`), h("span", {}, text)),
  );
}

/**
 * @param {Json[]} samples
 * @param {number} most
 */
function needsChart(samples, most) {
  const lines = NEEDS.map((need) => {
    const points = samples.map(
      (each, at) =>
        `${(100 * at) / (samples.length - 1)},${100 - (100 * Number(each[need])) / most}`,
    );
    return svg("polyline", { class: need, points: points.join(" ") });
  });
  const box = { viewBox: "0 -2 100 104", preserveAspectRatio: "none" };
  const picture = svg(
    "svg",
    { ...box, role: "img", "aria-label": "Its needs over its life" },
    ...lines,
  );
  const legend = NEEDS.map((need) => h("span", need, label(need)));
  return h("figure", "needs", picture, h("figcaption", {}, ...legend));
}
