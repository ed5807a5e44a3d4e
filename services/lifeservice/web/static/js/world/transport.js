/** The dock at the foot of a world: play, step and speed, the figures, and the timeline. */

import { button, field, iconButton, segments } from "../ui/controls.js";
import { openForm } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { brief, number } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { History } from "./history.js";
import { SPEEDS } from "./player.js";
import { timeline } from "./timeline.js";

/** @import {Player} from "./player.js" */

/**
 * @param {Player} player
 * @param {string} uid
 */
export function transport(player, uid) {
  const { view } = player;
  const play = iconButton("play", "Play", () => player.toggle(), "Space");
  play.classList.add("play");
  const speed = h("select", {
    "aria-label": "Generations a second",
    title: "Generations a second",
  });
  speed.append(
    ...SPEEDS.map((each) => new Option(`${each < 1000 ? each : `${each / 1000}k`}/s`, `${each}`)),
  );
  speed.addEventListener("change", () => {
    player.speed = Number(speed.value);
  });
  const cancel = button("Stop the step", () => player.cancel(), { icon: "stop", class: "small" });
  const generation = h("button", { type: "button", class: "figure", title: "Go to a generation" });
  generation.addEventListener("click", () => askForGeneration(player));
  const population = h("div", "figure");
  const [shownGeneration, shownPopulation] = [
    h("b", { id: "generation" }),
    h("b", { id: "population" }),
  ];
  fill(generation, h("small", {}, "Generation"), shownGeneration);
  fill(population, h("small", {}, "Population"), shownPopulation);

  let idleAt = performance.now();
  function update() {
    const { frame } = view;
    const verb = player.isPlaying ? "Pause" : "Play";
    if (play.ariaLabel !== verb) {
      Object.assign(play, { ariaLabel: verb, title: `${verb} (Space)` });
      fill(play, icon(player.isPlaying ? "pause" : "play"));
    }
    if (speed.value !== `${player.speed}`) speed.value = `${player.speed}`;
    if (!frame.facts.running) idleAt = performance.now();
    cancel.hidden = performance.now() < idleAt + 700; // Most steps end before it could be pressed.
    shownGeneration.textContent = brief(frame.generation);
    shownGeneration.title = number(frame.generation);
    shownPopulation.textContent = brief(frame.facts.population);
    shownPopulation.title = number(frame.facts.population);
  }
  for (const channel of [view.frames, player.changes]) channel.listen(update);
  update();

  const controls = h(
    "div",
    "controls",
    play,
    iconButton("previous", "One generation back", () => player.goTo(player.generation - 1n), ","),
    iconButton("next", "One generation on", () => player.next(), "."),
    iconButton("forward", "Step on the workers", () => askToStep(player)),
    speed,
  );
  const figures = h("div", "figures", generation, population);
  return h(
    "div",
    "float dock",
    controls,
    timeline(player, new History(player, uid)),
    figures,
    cancel,
  );
}

/** @param {Player} player */
function askToStep(player) {
  let options = {};
  const ends = segments("Stop early", ["Exactly", "Until stable", "Until settled"], (option) => {
    options = option === "Exactly" ? {} : { [option.toLowerCase().replace(" ", "_")]: true };
  });
  const attributes = {
    value: "1000",
    required: true,
    autofocus: true,
    note: "Such as 1000, 1e6 or 2^40.",
  };
  const parts = [field("Generations", "generations", attributes), ends];
  openForm("Step on the workers", "Step", parts, ({ generations }) =>
    player.step(generations, options),
  );
}

/** @param {Player} player */
function askForGeneration(player) {
  const { first, latest } = player.view.frame;
  const note = `From ${number(first)} to ${number(latest)}.`;
  const digits = { pattern: "[0-9][0-9,]*", inputmode: "numeric", required: true, autofocus: true };
  const parts = [field("Generation", "generation", { value: player.generation, note, ...digits })];
  openForm("Go to a generation", "Go", parts, async ({ generation }) =>
    player.goTo(BigInt(generation.replaceAll(",", ""))),
  );
}
