/** An entity's card on the home page. */

import { linkTo } from "../address.js";
import { creature } from "../pet/creature.js";
import { describePet, worstNeed } from "../pet/words.js";

import { patternThumbnail, worldThumbnail } from "../pictures/thumbnail.js";
import { commonestObjects } from "../search/objects.js";
import { stringify } from "../service/json.js";
import { every } from "../tasks.js";
import { facts } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { brief, counted, label } from "../ui/format.js";

/** @import {State} from "../types.js" */

/**
 * A kind's part of a card: it fills `picture`, and returns what shows a state and describes it.
 * @typedef {(first: State, picture: HTMLElement, signal: AbortSignal) => Describe} Face
 * @typedef {(state: State) => {text: string, badge?: string | false, tone?: string}} Describe
 */

/** @type {Face} */
function worldFace({ name }, picture, signal) {
  const { canvas, refresh } = worldThumbnail(name, signal);
  let isRunning = false;
  every(1000, () => isRunning && refresh(), signal);
  picture.append(canvas);
  return (state) => {
    isRunning = state.running;
    refresh();
    const text = `generation ${brief(state.generation)} · ${counted(state.population, "cell")}`;
    return state.running ? { text, badge: "stepping", tone: "busy" } : { text, badge: state.rule };
  };
}

/** @type {Face} */
function petFace(_, picture) {
  return (state) => {
    fill(picture, creature(state));
    const need = worstNeed(state);
    return { text: describePet(state), badge: need?.word, tone: need?.level };
  };
}

/** @type {Face} */
function searchFace(_, picture, signal) {
  let shown = "";
  picture.classList.add("mosaic");
  return (state) => {
    const codes = commonestObjects(state).slice(0, 8);
    if (shown !== `${codes}`) {
      fill(picture, ...codes.map((pattern) => patternThumbnail({ pattern }, signal)));
      shown = `${codes}`;
    }
    const kinds = counted(Object.keys(state.objects).length, "kind");
    const text = `${counted(state.soups, "soup")} · ${kinds} of object`;
    return state.running ? { text, badge: "searching", tone: "busy" } : { text, badge: state.rule };
  };
}

/** @type {Face} */
function plainFace(_, picture) {
  return ({ name, kind, version, ...rest }) => {
    const shown = Object.entries(rest).slice(0, 4);
    fill(picture, facts(shown.map(([key, value]) => [label(key), stringify(value)])));
    return { text: counted(version, "event"), badge: kind };
  };
}

const FACES = new Map([
  ["world", worldFace],
  ["pet", petFace],
  ["search", searchFace],
]);

/** @param {State} first */
export function card(first) {
  const life = new AbortController();
  const [picture, text, badge] = [h("div", "picture"), h("p", "muted"), h("span")];
  const title = h("div", "row spread", h("h3", {}, first.name), badge);
  const element = h("a", { class: "card", href: linkTo(first) }, picture, title, text);
  const describe = (FACES.get(first.kind) ?? plainFace)(first, picture, life.signal);
  let shown = "";
  return {
    element,
    dispose: () => life.abort(),
    /** @param {State} state */
    update(state) {
      if (shown === stringify(state)) return;
      shown = stringify(state);
      const about = describe(state);
      text.textContent = about.text;
      badge.textContent = about.badge || "";
      badge.className = `badge ${about.tone ?? ""}`;
    },
  };
}
