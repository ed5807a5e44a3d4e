/** The workers and their work, live. */

import { linkTo } from "../address.js";
import { json } from "../service/api.js";
import { coalesced, every } from "../tasks.js";
import { bar, facts, panel } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { brief, bytes, counted, number } from "../ui/format.js";

/** @import {Json} from "../types.js" */

/** @param {AbortSignal} signal */
export function workersColumn(signal) {
  const column = h("aside", "stack");
  const refresh = coalesced(async () => {
    const status = await json("status", { signal });
    const { workers, steps, obstacle, projections, subscriptions, position } = status;
    const readers = [
      ...projections.map((/** @type {Json} */ each) => [each.name, each.error ? null : each.lag]),
      ...Object.entries(subscriptions).map(([name, at]) => [name, Math.max(position - at, 0)]),
    ];
    fill(
      column,
      panel(
        "Workers",
        obstacle && h("p", "problem", obstacle),
        h("ul", "plain", ...workers.map(worker)),
        !workers.length && h("p", "muted", "None is running. Start some with: lifectl worker"),
      ),
      steps.length > 0 && panel("Under way", ...steps.slice(0, 12).map(work)),
      panel("Log", logFacts(status)),
      readers.length > 0 &&
        panel("Readers", facts(readers.map(([name, lag]) => [name, behind(lag)]))),
    );
  }, signal);
  every(1000, () => column.contains(document.activeElement) || refresh(), signal);
  refresh();
  return column;
}

/** @param {Json} worker */
function worker({ queues, pid, host, state, jobs_done }) {
  const role = queues[0] === "commands" ? "Command worker" : "Step worker";
  const about = h("small", "muted", `${host} · pid ${pid} · ${counted(jobs_done, "job")}`);
  const badge = h("span", `badge ${state === "idle" ? "" : "busy"}`, state);
  return h("li", "row spread", h("div", {}, h("div", {}, role), about), badge);
}

/** @param {Json} step */
function work({ name, done, total }) {
  const link = h("a", { href: linkTo({ kind: "entity", name }) }, name);
  const extent = h("small", "muted", total ? `${brief(done)} of ${brief(total)}` : "begun");
  return h(
    "div",
    "work",
    h("div", "row spread", link, extent),
    bar(Number(done) / Number(total) || 0),
  );
}

/** @param {Json} status */
function logFacts({ position, pending, storage }) {
  return facts([
    ["Position", position !== null && number(position)],
    ["Waiting", counted(pending, "request")],
    ["In memory", storage?.memory_bytes && bytes(storage.memory_bytes)],
    ["On disk", storage?.disk_bytes && bytes(storage.disk_bytes)],
  ]);
}

/** @param {number | null} lag */
function behind(lag) {
  return lag === null ? "stopped" : lag ? `${number(lag)} behind` : "up to date";
}
