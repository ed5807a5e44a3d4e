/** The page of a plug-in's entity: its state, its commands and its events. */

import { json, path, send } from "../service/api.js";
import { onChange } from "../service/feed.js";
import { stringify } from "../service/json.js";
import { coalesced } from "../tasks.js";
import { facts, field, panel } from "../ui/controls.js";
import { valuesOf } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { entityHeading } from "../ui/entity-actions.js";
import { label } from "../ui/format.js";
import { versionSlider } from "../ui/past.js";
import { recordRow } from "./records.js";

/** @import {Json, Visit} from "../types.js" */

/** @param {Visit} visit */
export function plainPage(visit) {
  const { state, uid, signal } = visit;
  const [view, commands, events] = [h("div"), h("div", "stack"), h("div", "records own")];
  const slider = versionSlider(visit, ({ state: { name, kind, version, ...rest }, isPast }) => {
    fill(view, facts(Object.entries(rest).map(([key, value]) => [label(key), shown(value)])));
    commands.inert = isPast;
  });

  json("kinds", { signal }).then((/** @type {Json[]} */ kinds) => {
    /** @type {Json[]} */
    const known = kinds.find(({ kind }) => kind === state.kind)?.commands ?? [];
    const forms = known.filter(({ name }) => name !== "new").map((each) => form(state.name, each));
    fill(commands, ...forms, !forms.length && h("p", "muted", "This server knows of none."));
  });

  const loadEvents = coalesced(
    async () => {
      const route = path`entities/${state.name}/snapshot`;
      const found = await json(route, { query: { events: 50 }, signal });
      fill(events, ...found.events.reverse().map(recordRow));
    },
    signal,
    () => 200,
  );
  onChange((record) => record.uid === uid && record.version !== null, loadEvents, signal);
  loadEvents();

  const left = h(
    "div",
    "stack",
    panel("State", view, slider.element),
    h("section", "panel flush", events),
  );
  const body = h("div", "with-aside", left, panel("Commands", commands));
  return h("div", "page", entityHeading(visit, state.kind), body);
}

/**
 * Returns a part of a state: an object as a list of its members, and anything else as text.
 * @param {unknown} value
 * @returns {Node | string}
 */
function shown(value) {
  if (typeof value === "string" && value) return value;
  if (!value || typeof value !== "object" || Array.isArray(value)) return stringify(value);
  const members = Object.entries(value);
  return members.length ? facts(members.map(([key, each]) => [key, shown(each)])) : "none";
}

/**
 * @param {string} entity
 * @param {Json} command
 */
function form(entity, { name, fields, help }) {
  const inputs = fields.map((/** @type {string} */ each) => field(label(each), each));
  const element = h("form", "command", ...inputs, h("button", "button", label(name)));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    send(entity, name, valuesOf(element));
  });
  return h("div", "stack plain-command", h("p", {}, help), element);
}
