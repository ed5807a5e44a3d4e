/** A pet's page: its picture, meters, care, hint and diary, at any moment of its life. */

import { ApiError, json, path, send } from "../service/api.js";
import { coalesced } from "../tasks.js";
import { bar, button } from "../ui/controls.js";
import { arrange, fill, h, isTyping } from "../ui/dom.js";
import { entityHeading } from "../ui/entity-actions.js";
import { counted, label, number } from "../ui/format.js";
import { versionSlider } from "../ui/past.js";
import { creature } from "./creature.js";
import { diary } from "./diary.js";
import { describePet, worstNeed } from "./words.js";

/** @import {State, Visit} from "../types.js" */
/** @import {IconName} from "../ui/icons.js" */

/** @type {[string, IconName, string?][]} Each action, its icon and its key. */
const ACTIONS = [
  ["feed", "meal", "F"],
  ["clean", "drop", "C"],
  ["play", "ball", "P"],
  ["sleep", "moon", "S"],
  ["wait", "clock", "W"],
  ["pause", "pause"],
  ["resume", "play"],
  ["rebirth", "egg"],
];
const REACTION_MS = 1800;
/** @type {Record<string, string>} */
const OUTLOOKS = {
  old_age: "It can still live to old age.",
  safe: "It will be safe for a good while.",
  unknown: "That begins the longest life found.",
};
const DOOMED = "No care can take it to old age any more.";

/** @param {Visit} visit */
export function petPage(visit) {
  const { state, signal } = visit;
  const [subtitle, stage, meters, care] = [
    h("span"),
    h("div", "stage"),
    h("div", "meters"),
    h("div", "care"),
  ];
  const advice = h("div", "advice");
  const buttons = new Map(
    ACTIONS.map(([action, icon, key]) => [
      action,
      button(action === "rebirth" ? "A new egg" : label(action), () => send(state.name, action), {
        icon,
        key,
      }),
    ]),
  );
  let [shown, timer] = [state, 0];

  const hint = button("Hint", () => showHint(), { icon: "bulb", class: "small", key: "H" });
  const said = h("p", { class: "muted", role: "status" });
  const showHint = coalesced(async () => {
    try {
      const route = path`pets/${state.name}/hint`;
      const { action, outlook, turns, version } = await json(route, { signal });
      if (version !== shown.version) return;
      said.textContent = action
        ? `Best now: ${action}. ${OUTLOOKS[outlook]}`
        : `${DOOMED} It has at most ${counted(turns, "turn")} left.`;
      suggest(action);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      said.textContent = error.message;
    }
  }, signal);
  fill(advice, said, hint);

  /** @param {string | null} best */
  function suggest(best) {
    for (const [action, each] of buttons) each.classList.toggle("primary", action === best);
  }

  const slider = versionSlider(visit, ({ state: pet, events, isPast }) => {
    const event = pet.version === shown.version ? "" : events.at(-1)?.type;
    shown = pet;
    fill(stage, creature(pet, event));
    stage.classList.toggle("night", pet.asleep && pet.stage !== "dead");
    clearTimeout(timer);
    if (event) timer = setTimeout(() => fill(stage, creature(pet)), REACTION_MS);
    subtitle.textContent =
      describePet(pet) + (pet.generation > 1 ? ` · life ${pet.generation}` : "");
    fill(meters, ...["hunger", "waste", "boredom", "energy"].map((stat) => meter(pet, stat)));
    arrange(
      care,
      [...buttons].flatMap(([action, each]) => (suits(pet, action) ? [each] : [])),
    );
    care.inert = isPast;
    hint.hidden = isPast || pet.stage === "dead";
    said.textContent = feeling(pet);
    const remedy = pet.outlook === "doomed" ? null : pet.remedy;
    suggest(pet.stage === "dead" ? "rebirth" : remedy);
  });

  addEventListener(
    "keydown",
    (event) => {
      if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
      const key = event.key.toUpperCase();
      const target =
        key === "H" ? hint : buttons.get(ACTIONS.find((each) => each[2] === key)?.[0] ?? "");
      if (target?.isConnected && !target.hidden && !care.inert) target.click();
    },
    { signal },
  );

  const home = h("section", "panel pet", stage, meters, care, advice, slider.element);
  const body = h("div", "with-aside wide", home, diary(visit, slider.goTo));
  return h("div", "page", entityHeading(visit, subtitle), body);
}

/**
 * @param {State} pet
 * @param {string} action
 */
function suits(pet, action) {
  if (pet.stage === "dead" || action === "rebirth")
    return pet.stage === "dead" && action === "rebirth";
  if (action === "pause") return pet.turn_seconds > 0 && !pet.paused;
  return action !== "resume" || pet.paused;
}

/** @param {State} pet */
function feeling(pet) {
  if (pet.stage === "dead") {
    return pet.cause === "old_age"
      ? "A long life, and well looked after."
      : "Slide back, and fork a better ending.";
  }
  if (pet.stage === "egg") return "Any care warms the egg, and it will soon hatch.";
  const word = worstNeed(pet)?.word ?? (pet.asleep ? "asleep" : "content");
  const feels = `${pet.name} is ${word}.`;
  if (pet.outlook === "doomed") return `${feels} ${DOOMED}`;
  return pet.asleep && !pet.care_wakes ? `${feels} It ignores all care until it wakes.` : feels;
}

/**
 * @param {State} pet
 * @param {string} stat
 */
function meter(pet, stat) {
  const [value, most] = [pet[stat], stat === "energy" ? pet.max_energy : pet.max_need];
  const attributes = {
    role: "meter",
    "aria-label": label(stat),
    "aria-valuenow": value,
    "aria-valuemin": 0,
    "aria-valuemax": most,
  };
  const figure = h("span", "muted", `${number(value)}/${number(most)}`);
  const filled = bar(
    Number(value) / Number(most),
    pet.stage === "dead" ? "spent" : pet.warnings[stat],
  );
  return h("div", attributes, h("div", "row spread", label(stat), figure), filled);
}
