/** A pet's picture: its body, a face for its mood, its mess, and what it has just done. */

import { svg } from "../ui/dom.js";
import { BODIES, CRACK, EGG, FLOWERS, GRAVE } from "./bodies.js";
import { describePet, worstNeed } from "./words.js";

/** @import {State} from "../types.js" */

// A face is drawn about its middle.
const EYES = {
  open: "M-22 0a5 6 0 1 0 10 0 5 6 0 1 0-10 0M12 0a5 6 0 1 0 10 0 5 6 0 1 0-10 0",
  happy: "M-23 2q6-9 12 0M11 2q6-9 12 0",
  shut: "M-23 0q6 6 12 0M11 0q6 6 12 0",
  flat: "M-23-1h12M11-1h12M-15-1v3M19-1v3",
  tight: "M-22-5l9 5-9 5M22-5l-9 5 9 5",
};
const MOUTHS = {
  smile: "M-6 11q6 6 12 0",
  wide: "M-8 10h16a8 8 0 0 1-16 0z",
  round: "M-4 14a4 4.5 0 1 0 8 0 4 4.5 0 1 0-8 0",
  flat: "M-5 13h10",
  wavy: "M-9 14q3-4 6 0t6 0 6 0",
  sad: "M-7 16q7-8 14 0",
};
/** @type {Record<string, [keyof typeof EYES, keyof typeof MOUTHS]>} */
const FACES = {
  content: ["open", "smile"],
  happy: ["happy", "wide"],
  asleep: ["shut", "round"],
  desperate: ["tight", "sad"],
  hunger: ["open", "round"],
  waste: ["open", "wavy"],
  boredom: ["flat", "flat"],
  energy: ["shut", "flat"],
};
/** @type {Record<string, [string, string]>} What appears for a moment after an event. */
const PROPS = {
  Fed: ["apple", "M38 120c5-4 13-2 13 7 0 8-6 14-13 12-7 2-13-4-13-12 0-9 8-11 13-7l3-8"],
  Played: ["ball", "M24 128a12 12 0 1 0 24 0 12 12 0 1 0-24 0"],
  Cleaned: [
    "bubbles",
    "M40 100a9 9 0 1 0 18 0 9 9 0 1 0-18 0M138 78a11 11 0 1 0 22 0 11 11 0 1 0-22 0M60 60a6 6 0 1 0 12 0 6 6 0 1 0-12 0M146 116a6 6 0 1 0 12 0 6 6 0 1 0-12 0",
  ],
  Hatched: ["sparks", "M44 50l3 8 8 3-8 3-3 8-3-8-8-3 8-3zM156 40l3 8 8 3-8 3-3 8-3-8-8-3 8-3z"],
};
PROPS.Evolved = PROPS.Hatched;
const MESS = "M-9 0c-2-5 1-7 4-7-1-4 3-5 5-9 4 3 5 6 5 9 3 0 6 2 4 7z";
const MESS_PLACES = [168, 30, 186];

/**
 * @param {State} pet
 * @param {string} [event] The type of what has just happened.
 */
export function creature(pet, event = "") {
  const mood = moodOf(pet, event);
  const form = pet.stage === "adult" ? pet.species : pet.stage;
  const prop = pet.stage === "adult" && PROPS[event];
  const heaps =
    pet.stage === "adult" ? Math.floor((3.9 * Number(pet.waste)) / Number(pet.max_need)) : 0;
  const attributes = {
    class: `creature ${form} ${mood}`,
    "data-event": event,
    viewBox: "0 0 200 160",
    ...(pet.name ? { role: "img", "aria-label": `${pet.name}: ${describePet(pet)}` } : {}),
  };
  return svg(
    "svg",
    attributes,
    svg("ellipse", { class: "shadow", cx: 100, cy: 143, rx: 50, ry: 6 }),
    ...MESS_PLACES.slice(0, heaps).map((x) =>
      svg("path", { class: "mess", d: MESS, transform: `translate(${x} 145)` }),
    ),
    svg("g", "reaction", svg("g", "body", ...body(pet, mood))),
    prop && svg("path", { class: `prop ${prop[0]}`, d: prop[1] }),
    mood === "asleep" &&
      svg("path", { class: "snore", d: "M140 52h9l-9 10h9M155 32h12l-12 14h12" }),
  );
}

/**
 * @param {State} pet
 * @param {string} event
 */
function moodOf(pet, event) {
  if (pet.stage !== "adult") return "content";
  if (pet.asleep) return "asleep";
  const worst = worstNeed(pet);
  if (worst?.level === "critical") return "desperate";
  return event in PROPS ? "happy" : (worst?.need ?? "content");
}

/**
 * @param {State} pet
 * @param {string} mood
 */
function body(pet, mood) {
  if (pet.stage === "dead") return paths(pet.cause === "old_age" ? [...FLOWERS, ...GRAVE] : GRAVE);
  if (pet.stage === "egg") {
    const isCracked = pet.age > 0 && pet.age >= pet.hatch_age - 1;
    return paths(isCracked ? [...EGG, ["line", CRACK]] : EGG);
  }
  const { face, parts } = BODIES[pet.species];
  const [eyes, mouth] = FACES[mood];
  const features = paths([
    ["cheeks", "M-35 10a6 4 0 1 0 12 0 6 4 0 1 0-12 0M23 10a6 4 0 1 0 12 0 6 4 0 1 0-12 0"],
    [eyes === "open" ? "ink eyes" : "line", EYES[eyes]],
    [mouth === "wide" || mouth === "round" ? "ink" : "line", MOUTHS[mouth]],
  ]);
  return [...paths(parts), svg("g", { transform: `translate(100 ${face})` }, ...features)];
}

/** @param {[string, string][]} parts */
function paths(parts) {
  return parts.map(([style, d]) => svg("path", { class: style, d }));
}
