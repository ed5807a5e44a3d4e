/** A pet in words. */

import { counted, duration } from "../ui/format.js";

/** @import {State} from "../types.js" */

/** @type {Record<string, Record<string, string>>} */
const COMPLAINTS = {
  hunger: { warning: "hungry", critical: "starving" },
  waste: { warning: "dirty", critical: "filthy" },
  boredom: { warning: "bored", critical: "bored stiff" },
  energy: { warning: "tired" },
};

/** @param {State} pet */
export function describePet(pet) {
  const age = pet.turn_seconds ? duration(pet.age * pet.turn_seconds) : counted(pet.age, "turn");
  if (pet.stage === "dead") return `died of ${pet.cause.replace("_", " ")} after ${age}`;
  const flags = ["asleep", "paused"].filter((flag) => pet[flag]);
  return [pet.stage === "egg" ? "egg" : pet.species, `${age} old`, ...flags].join(" · ");
}

/**
 * Returns the need that most wants care, if any does.
 * @param {State} pet
 */
export function worstNeed(pet) {
  const urgency = (/** @type {string} */ need) => (need === "energy" ? -1 : Number(pet[need]));
  const [need] = Object.keys(pet.warnings).sort((one, other) => urgency(other) - urgency(one));
  if (!need || pet.stage === "dead") return null;
  const level = pet.warnings[need];
  return { need, level, word: COMPLAINTS[need][level] };
}
