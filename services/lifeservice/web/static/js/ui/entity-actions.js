/** What can be done to an entity of any kind, and the heading that offers it. */

import { linkTo } from "../address.js";
import { outcome, path, request, store } from "../service/api.js";
import { field, menu } from "./controls.js";
import { openForm } from "./dialogs.js";
import { h } from "./dom.js";

/** @import {Json, Visit} from "../types.js" */
/** @import {MenuItem} from "./controls.js" */

/**
 * @param {string} name
 * @param {Json} [point] A version as `at`, or a `generation`. By default, the present.
 */
export function askToFork(name, point = {}, reason = "") {
  const [key, value] = Object.entries(point)[0] ?? [];
  const where = key ? `${key === "at" ? "version" : key} ${value}` : "now";
  const body = [
    h(
      "p",
      "muted",
      `${reason}A fork has the same history up to ${where}, and then goes its own way.`,
    ),
    nameField(`${name.slice(0, 59)}-fork`),
  ];
  openForm(`Fork ${name}`, "Fork", body, async (values) => {
    const id = await store(path`entities/${name}/forks`, { name: values.name, ...point });
    location.hash = linkTo(await outcome(id));
  });
}

/** @param {string} value */
export function nameField(value) {
  return field("Name", "name", { value, required: true, maxlength: 64, autofocus: true });
}

/**
 * @param {{name: string, kind: string}} entity
 * @returns {MenuItem[]}
 */
export function entityActions({ name, kind }) {
  const route = path`entities/${name}`;
  const warning = "Its whole history goes with it. This cannot be undone.";
  const rename = () =>
    openForm(`Rename ${name}`, "Rename", [nameField(name)], async (body) => {
      await request(route, { method: "PATCH", body });
      location.replace(linkTo({ kind, name: body.name }));
    });
  const remove = () =>
    openForm(`Delete ${name}?`, "Delete", [h("p", "muted", warning)], async () => {
      await request(route, { method: "DELETE" });
      location.hash = "#/";
    });
  return [
    ["feed", "Show its events", () => location.assign(`#/feed?name=${encodeURIComponent(name)}`)],
    ["draw", "Rename", rename],
    ["trash", "Delete", remove],
  ];
}

/**
 * @param {Visit} visit
 * @param {Node | string} subtitle
 */
export function entityHeading({ state, parent }, subtitle) {
  const origin = parent && h("a", { href: linkTo({ kind: state.kind, name: parent }) }, parent);
  const about = h("p", "muted", subtitle, origin && " · forked from ", origin);
  /** @type {MenuItem} */
  const fork = ["fork", "Fork", () => askToFork(state.name)];
  const actions = menu("more", "More", [fork, ...entityActions(state)]);
  return h("header", "heading", h("div", {}, h("h1", {}, state.name), about), actions);
}
