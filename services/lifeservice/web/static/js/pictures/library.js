/** The built-in patterns, to search and choose from. */

import { json } from "../service/api.js";
import { h } from "../ui/dom.js";
import { patternThumbnail } from "./thumbnail.js";

/** @import {Json} from "../types.js" */

const LIVELIEST_FIRST = ["gun", "methuselah", "spaceship", "puffer", "unknown", "oscillator"];

/** @param {Json} pattern */
function rank(pattern) {
  return LIVELIEST_FIRST.indexOf(pattern.class) + 1 || LIVELIEST_FIRST.length + 1;
}

/**
 * @param {(pattern: Json) => void} onChoose
 * @param {AbortSignal} signal
 */
export function libraryPicker(onChoose, signal) {
  const list = h("div", "library");
  const about = h("p", "muted about");
  const search = h("input", {
    type: "search",
    placeholder: "Search: gun, spaceship, period 3",
    "aria-label": "Search the library",
  });

  /** @type {Promise<{tile: HTMLElement, name: string, text: string}[]>} */
  const loading = json("patterns", { signal }).then((/** @type {Json[]} */ patterns) =>
    patterns
      .sort((one, other) => rank(one) - rank(other))
      .map((pattern) => {
        const { name, description } = pattern;
        const picture = patternThumbnail({ pattern: name }, signal);
        const attributes = { type: "button", class: "tile", title: description, tabindex: -1 };
        const tile = h("button", attributes, picture, h("span", {}, name));
        tile.addEventListener("click", () => {
          for (const each of list.children) each.ariaPressed = `${each === tile}`;
          about.textContent = description;
          onChoose(pattern);
        });
        list.append(tile);
        return { tile, name, text: Object.values(pattern).join(" ").toLowerCase() };
      }),
  );

  /** Hides the patterns that lack a typed word, and returns the rest. */
  async function filter() {
    const entries = await loading;
    const words = search.value.toLowerCase().split(/\s+/);
    for (const { tile, text } of entries) tile.hidden = !words.every((word) => text.includes(word));
    const shown = entries.filter(({ tile }) => !tile.hidden);
    about.textContent = shown.length ? "" : "No pattern has those words.";
    setTabStop(shown[0]?.tile);
    return shown;
  }

  /**
   * Tab reaches one tile and then leaves the list. The arrows reach the others.
   * @param {EventTarget | null} [tile]
   */
  function setTabStop(tile) {
    for (const each of list.querySelectorAll("button")) each.tabIndex = each === tile ? 0 : -1;
  }

  filter();
  list.addEventListener("focusin", ({ target }) => target !== list && setTabStop(target));
  list.addEventListener("keydown", (event) => moveInGrid(list, event));
  search.addEventListener("input", filter);
  search.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    const shown = await filter();
    (shown.find(({ name }) => name === search.value.trim()) ?? shown[0])?.tile.click();
  });
  return h("div", "stack", search, list, about);
}

/**
 * Moves the focus among a grid's buttons, if the key is an arrow.
 * @param {HTMLElement} grid
 * @param {KeyboardEvent} event
 */
function moveInGrid(grid, event) {
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step || !(event.target instanceof HTMLButtonElement)) return;
  event.preventDefault();
  const tiles = [...grid.querySelectorAll("button")].filter((tile) => !tile.hidden);
  tiles[tiles.indexOf(event.target) + step]?.focus();
}
