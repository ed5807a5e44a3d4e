/** A slider through an entity's versions, with the state that it points at kept up to date. */

import { linkTo, replaceAddress } from "../address.js";
import { json, path } from "../service/api.js";
import { onChange } from "../service/feed.js";
import { coalesced } from "../tasks.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { askToFork } from "./entity-actions.js";
import { number } from "./format.js";

/** @import {Json, State, Visit} from "../types.js" */

/** @typedef {{state: State, events: Json[], isPast: boolean}} Moment */

/**
 * @param {Visit} visit
 * @param {(moment: Moment) => void} show Called at once, and whenever the moment changes.
 */
export function versionSlider({ state, uid, query, signal }, show) {
  let latest = state.version;
  const wanted = Math.floor(Number(query.get("at")));
  /** @type {number | null} */
  let at = wanted >= 1 && wanted < latest ? wanted : null;

  const slider = h("input", { type: "range", min: 1, "aria-label": "Version" });
  const caption = h("span", "muted");
  const past = h(
    "span",
    "row",
    button("Fork from here", () => askToFork(state.name, { at }), { icon: "fork", class: "small" }),
    button("Now", () => goTo(latest), { class: "small primary" }),
  );
  slider.addEventListener("input", () => goTo(slider.valueAsNumber));

  const load = coalesced(
    async () => {
      const isPast = at !== null;
      const found = await json(path`entities/${state.name}/snapshot`, { query: { at }, signal });
      latest = Math.max(latest, found.state.version);
      place();
      show({ ...found, isPast });
    },
    signal,
    () => 30,
  );
  const remember = coalesced(
    async () => replaceAddress(linkTo(state, { at })),
    signal,
    () => 350,
  );

  function place() {
    slider.max = `${latest}`;
    slider.value = `${at ?? latest}`;
    caption.textContent = `Version ${number(at ?? latest)} of ${number(latest)}`;
    past.hidden = at === null;
  }

  /** @param {number} version */
  function goTo(version) {
    at = version < latest ? version : null;
    place();
    remember();
    load();
  }

  onChange(
    (record) => {
      if (record.uid !== uid || record.version === null) return false;
      latest = Math.max(latest, record.version);
      return true;
    },
    load,
    signal,
  );
  place();
  load();
  return { element: h("div", "versions", slider, h("div", "row spread", caption, past)), goTo };
}
