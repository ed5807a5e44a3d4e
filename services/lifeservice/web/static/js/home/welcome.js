/** What an empty store shows: three first steps, a click each. */

import { creature } from "../pet/creature.js";
import { patternThumbnail } from "../pictures/thumbnail.js";
import { h } from "../ui/dom.js";
import { createAndOpen } from "./create.js";

/** @param {AbortSignal} signal */
export function welcome(signal) {
  const egg = { name: "", kind: "pet", version: 0, stage: "egg", warnings: {} };
  const steps = [
    step(
      patternThumbnail({ pattern: "gosper-gun" }, signal),
      "Fire a glider gun",
      "Play it, draw in its way, and undo what you broke.",
      () => createAndOpen("world", "gun", { pattern: "gosper-gun" }),
    ),
    step(
      patternThumbnail({ size: "40x22" }, signal),
      "Stir a random soup",
      "Watch 65,536 cells settle, then slide back through time.",
      () => createAndOpen("world", "soup", { size: "256x256", topology: "torus" }),
    ),
    step(creature(egg), "Hatch a pet", "Feed it, play with it, and read its diary.", () =>
      createAndOpen("pet", "mochi", { preset: "easy" }),
    ),
  ];
  const hint = [
    "Or run ",
    h("code", {}, "lifectl pet feed"),
    " in a terminal. It shows here at once.",
  ];
  return h("div", "welcome", h("div", "cards", ...steps), h("p", "muted", ...hint));
}

/**
 * @param {Element} picture
 * @param {string} title
 * @param {string} text
 * @param {() => unknown} onclick
 */
function step(picture, title, text, onclick) {
  const parts = [h("div", "picture", picture), h("h3", {}, title), h("p", "muted", text)];
  return h("button", { type: "button", class: "card", onclick }, ...parts);
}
