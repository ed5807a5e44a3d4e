/** The home page: every entity, live. */

import { json } from "../service/api.js";
import { onChange } from "../service/feed.js";
import { coalesced } from "../tasks.js";
import { button } from "../ui/controls.js";
import { arrange, h } from "../ui/dom.js";
import { label, number } from "../ui/format.js";
import { card } from "./cards.js";
import { askForOther, askForPet, askForSearch, askForWorld } from "./create.js";
import { welcome } from "./welcome.js";

/** @import {Json, State} from "../types.js" */

const CARDS_AT_A_TIME = 24;
const TITLES = new Map([
  ["world", "Worlds"],
  ["pet", "Pets"],
  ["search", "Searches"],
]);

/** @param {AbortSignal} signal */
export function homePage(signal) {
  const [title, subtitle, content] = [h("h1"), h("p", "muted"), h("div", "sections")];
  const search = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter",
  });
  const actions = h(
    "div",
    "row wrap",
    search,
    button("New world", () => askForWorld(), { icon: "plus", class: "primary" }),
    button("New pet", askForPet),
    button("New search", askForSearch),
  );
  json("kinds", { signal }).then((/** @type {Json[]} */ kinds) => {
    const others = kinds.filter(({ kind, error }) => !TITLES.has(kind) && !error);
    actions.append(...others.map((each) => button(`New ${each.kind}`, () => askForOther(each))));
  });

  const firstSteps = welcome(signal);
  const nothing = h("p", "muted", "No name has that in it.");
  const sections = new Map([...TITLES.keys()].map((kind) => [kind, section(kind, signal)]));
  /** @type {State[]} */
  let states = [];

  function show() {
    const isEmpty = states.length === 0;
    title.textContent = isEmpty ? "Start something" : "Your simulations";
    subtitle.textContent = "Each change is an event, so any moment can be seen again, or forked.";
    search.hidden = states.length <= CARDS_AT_A_TIME / 2 && !search.value;
    const wanted = states.filter(({ name }) =>
      name.toLowerCase().includes(search.value.toLowerCase()),
    );
    for (const { kind } of wanted)
      if (!sections.has(kind)) sections.set(kind, section(kind, signal));
    const filled = [...sections].flatMap(([kind, each]) =>
      each.show(wanted.filter((state) => state.kind === kind)),
    );
    arrange(content, isEmpty ? [firstSteps] : filled.length ? filled : [nothing]);
  }

  const refresh = coalesced(
    async () => {
      states = await json("entities", { signal });
      show();
    },
    signal,
    (took) => Math.max(100, 3 * took),
  );
  search.hidden = true;
  search.addEventListener("input", show);
  onChange(() => true, refresh, signal);
  refresh();
  return h(
    "div",
    "page",
    h("header", "heading wrap", h("div", {}, title, subtitle), actions),
    content,
  );
}

/**
 * @param {string} kind
 * @param {AbortSignal} signal
 */
function section(kind, signal) {
  /** @type {Map<string, ReturnType<typeof card>>} */
  const cards = new Map();
  /** @type {State[]} */
  let all = [];
  let most = CARDS_AT_A_TIME;
  const [count, grid] = [h("span", "count"), h("div", "cards")];
  const more = button("Show more", () => {
    most += 4 * CARDS_AT_A_TIME;
    show(all);
  });
  const element = h("section", {}, h("h2", {}, TITLES.get(kind) ?? label(kind), count), grid, more);

  /** @param {State[]} states */
  function show(states) {
    all = states;
    const shown = new Map(states.slice(0, most).map((state) => [state.name, state]));
    for (const [name, each] of cards) {
      if (shown.has(name)) continue;
      each.dispose();
      cards.delete(name);
    }
    const elements = [...shown].map(([name, state]) => {
      const each = cards.get(name) ?? card(state);
      cards.set(name, each);
      each.update(state);
      return each.element;
    });
    arrange(grid, elements);
    count.textContent = number(states.length);
    more.hidden = states.length <= most;
    return states.length ? [element] : [];
  }
  signal.addEventListener("abort", () => show([]));
  return { show };
}
