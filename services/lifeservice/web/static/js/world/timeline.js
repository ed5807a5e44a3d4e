/** The timeline: a chart of the population, marks for steps and edits, and a slider over them. */

import { coalesced } from "../tasks.js";
import { h, svg } from "../ui/dom.js";
import { number } from "../ui/format.js";

/** @import {History} from "./history.js" */
/** @import {Player} from "./player.js" */

const [WIDTH, HEIGHT] = [1000, 40];
const MOST_STOPS = 100_000n;

/**
 * @param {Player} player
 * @param {History} history
 */
export function timeline(player, history) {
  const { view } = player;
  const [area, line, steps, edits] = ["area", "line", "steps", "edits"].map((part) =>
    svg("path", part),
  );
  const box = {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  };
  const slider = h("input", { type: "range", min: 0, "aria-label": "Timeline" });

  function extent() {
    const { first, latest } = view.frame;
    const span = (player.generation > latest ? player.generation : latest) - first;
    return { first, span, stops: span < MOST_STOPS ? span : MOST_STOPS };
  }

  function place() {
    const { first, span, stops } = extent();
    slider.max = `${stops || 1}`;
    slider.value = `${span ? ((player.generation - first) * stops) / span : 1}`;
    slider.ariaValueText = `Generation ${number(player.generation)}`;
  }

  const draw = coalesced(
    async () => {
      const { first, span } = extent();
      const x = (/** @type {bigint} */ generation) =>
        ((WIDTH * Number(generation - first)) / Number(span || 1n)).toFixed(1);
      const curve = history.curve.filter(({ generation }) => generation <= first + span);
      const most = curve.reduce((most, { population }) => Math.max(most, population), 1);
      const y = (/** @type {number} */ population) => (34 - (30 * population) / most).toFixed(1);
      const points = curve.map((each) => `${x(each.generation)} ${y(each.population)}`);
      const outline = `M${points.join("L") || "0 34"}H${WIDTH}`;
      line.setAttribute("d", span ? outline : `M0 34H${WIDTH}`);
      area.setAttribute("d", span ? `${outline}V34H0z` : "");
      const marks = (/** @type {string} */ type, /** @type {string} */ shape) => {
        const places = history.marks
          .filter((mark) => mark.type === type)
          .map((mark) => x(mark.generation));
        return [...new Set(places)].map((at) => `M${at} ${shape}`).join("");
      };
      steps.setAttribute("d", marks("StepFinished", "36v4"));
      edits.setAttribute("d", marks("EditFinished", "38v.01"));
    },
    view.signal,
    () => 200,
  );

  slider.addEventListener("input", () => {
    const { first, span, stops } = extent();
    if (span) player.goTo(first + (BigInt(slider.value) * span) / stops);
  });
  for (const channel of [view.frames, player.changes]) channel.listen(place);
  for (const channel of [view.frames, history.changes]) channel.listen(draw);
  const title = "The population. Ticks are steps, and dots are edits.";
  return h("div", { class: "timeline", title }, svg("svg", box, area, line, steps, edits), slider);
}
