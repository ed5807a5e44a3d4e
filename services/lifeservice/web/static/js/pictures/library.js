/** The built-in patterns, to search and choose from. */

import { json } from "../service/api.js";
import { h } from "../ui/dom.js";
import { patternThumbnail } from "./thumbnail.js";

/** @import {Json} from "../types.js" */

/**
 * @param {(pattern: Json) => void} onChoose
 * @param {AbortSignal} signal
 */
export function libraryPicker(onChoose, signal) {
  const list = h("div", "library");
  const about = h("p", "muted about");
  const search = h("input", {
    type: "search",
    placeholder: "Search the library: gun, spaceship, period 3",
    "aria-label": "Search the library",
  });

  json("patterns", { signal }).then((/** @type {Json[]} */ patterns) => {
    const tiles = patterns.map((pattern) => {
      const picture = patternThumbnail({ pattern: pattern.name }, signal);
      const attributes = { type: "button", class: "tile", title: pattern.description };
      const tile = h("button", attributes, picture, h("span", {}, pattern.name));
      tile.addEventListener("click", () => {
        for (const each of tiles) each.ariaPressed = `${each === tile}`;
        about.textContent = pattern.description;
        onChoose(pattern);
      });
      return tile;
    });
    function filter() {
      const words = search.value.toLowerCase().split(/\s+/);
      patterns.forEach((pattern, index) => {
        const text = Object.values(pattern).join(" ").toLowerCase();
        tiles[index].hidden = !words.every((word) => text.includes(word));
      });
      about.textContent = tiles.every((tile) => tile.hidden) ? "No pattern has those words." : "";
    }
    search.addEventListener("input", filter);
    search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      const exact = tiles.find((tile) => tile.textContent === search.value.trim());
      (exact ?? tiles.find((tile) => !tile.hidden))?.click();
    });
    list.append(...tiles);
    filter();
  });
  return h("div", "stack", search, list, about);
}
