/** A search's page: its progress, and a gallery of the objects that it has found. */

import { json, outcome, path, start } from "../service/api.js";
import { onChange } from "../service/feed.js";
import { coalesced, every } from "../tasks.js";
import { bar, button, facts, field, panel, segments } from "../ui/controls.js";
import { valuesOf } from "../ui/dialogs.js";
import { arrange, fill, h } from "../ui/dom.js";
import { entityHeading } from "../ui/entity-actions.js";
import { brief, counted, number } from "../ui/format.js";
import { classOf, objectTile } from "./objects.js";
import { showObject, soupTile } from "./soups.js";

/** @import {Json, State, Visit} from "../types.js" */

const TILES_AT_A_TIME = 96;
const RATE_MS = 10_000;

/** @param {Visit} visit */
export function searchPage(visit) {
  const { state, uid, signal } = visit;
  const [progress, objects, longest] = [progressPanel(visit), gallery(signal), h("div", "gallery")];
  const longestPanel = panel("Longest lived", longest);
  let shownSoups = "";

  const refresh = coalesced(async () => {
    const [search, found] = await Promise.all([
      json(path`entities/${state.name}`, { signal }),
      json(path`searches/${state.name}/objects`, { signal }),
    ]);
    objects.show(search, found);
    /** @type {Json[]} */
    const soups = search.longest.slice(0, 6);
    longestPanel.hidden = soups.length === 0;
    if (shownSoups === `${soups.map((each) => each.seed)}`) return;
    shownSoups = `${soups.map((each) => each.seed)}`;
    const tiles = soups.map(({ seed, lifespan }) =>
      soupTile(search, seed, signal, `lasts ${brief(lifespan)}`),
    );
    fill(longest, ...tiles);
  }, signal);
  onChange((record) => record.uid === uid && record.version !== null, refresh, signal);
  refresh();

  const source = state.patterns
    ? counted(state.patterns, "pattern")
    : `${state.symmetry} · root ${state.root}`;
  const body = h("div", "search", progress, objects.element, longestPanel);
  return h("div", "page", entityHeading(visit, `${state.rule} · ${source}`), body);
}

/** @param {Visit} visit */
function progressPanel({ state: { name }, uid, signal }) {
  const [figures, run] = [h("div"), h("div")];
  const soups = field("More soups", "soups", { value: "100000", required: true });
  const form = h("form", "command", soups, h("button", "button primary", "Run"));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    outcome(await start(name, "run", valuesOf(form)), signal);
  });
  const stop = button("Stop", () => start(name, "cancel"), { icon: "stop" });
  /** @type {{at: number, done: number}[]} */
  let seen = [];

  const refresh = coalesced(async () => {
    const { state, progress } = await json(path`entities/${name}/status`, { signal });
    const total = Object.values(state.objects).reduce((sum, count) => sum + count, 0);
    const kinds = Object.keys(state.objects).length;
    fill(
      figures,
      facts([
        ["Soups", number(state.soups)],
        ["Objects", number(total)],
        ["Kinds", number(kinds)],
      ]),
    );
    [form.hidden, stop.hidden, run.hidden] = [state.running, !state.running, !state.running];
    const now = { at: performance.now(), done: progress?.done ?? 0 };
    seen = state.running ? [...seen.filter(({ at }) => at > now.at - RATE_MS), now] : [];
    const rate = (1000 * (now.done - seen[0]?.done)) / (now.at - seen[0]?.at);
    const extent = progress ? `${brief(progress.done)} of ${brief(progress.total)}` : "Starting";
    const pace = rate > 0 ? `${number(Math.round(rate))} a second` : "";
    const caption = h("small", "row spread muted", h("span", {}, extent), pace);
    fill(run, caption, bar(progress ? progress.done / progress.total : 0));
  }, signal);
  onChange((record) => record.uid === uid && record.version !== null, refresh, signal);
  every(500, () => stop.hidden || refresh(), signal);
  stop.hidden = true;
  refresh();
  return panel("Progress", figures, run, form, stop);
}

/** @param {AbortSignal} signal */
function gallery(signal) {
  /** @type {Map<string, ReturnType<typeof objectTile>>} */
  const tiles = new Map();
  /** @type {{search: State, found: Json[]} | null} Commonest first. */
  let latest = null;
  let [order, most] = ["", TILES_AT_A_TIME];
  const grid = h("div", "gallery");
  const empty = h("p", "empty muted", "No objects to show.");
  const filter = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter objects",
  });
  filter.addEventListener("input", draw);
  const more = button("Show more", () => {
    most += TILES_AT_A_TIME;
    draw();
  });

  /** @param {Json} object */
  function tile(object) {
    const open = () => {
      const now = latest?.found.find(({ apgcode }) => apgcode === object.apgcode);
      if (latest && now) showObject(latest.search, now);
    };
    const made = tiles.get(object.apgcode) ?? objectTile(object, signal, open);
    tiles.set(object.apgcode, made);
    made.setCount(object.count);
    return made.element;
  }

  function draw() {
    const text = filter.value.trim().toLowerCase();
    const wanted = (latest?.found ?? []).filter(({ apgcode, common_name }) =>
      `${apgcode} ${common_name ?? ""} ${classOf(apgcode)}`.toLowerCase().includes(text),
    );
    if (order === "Rarest") wanted.reverse();
    arrange(grid, wanted.slice(0, most).map(tile));
    [empty.hidden, more.hidden] = [wanted.length > 0, wanted.length <= most];
  }

  const orders = segments("Order", ["Commonest", "Rarest"], (option) => {
    order = option;
    draw();
  });
  return {
    element: h(
      "section",
      "panel objects",
      h("div", "row spread", orders, filter),
      grid,
      empty,
      more,
    ),
    /**
     * @param {State} search
     * @param {Json[]} found
     */
    show(search, found) {
      latest = { search, found };
      draw();
    },
  };
}
