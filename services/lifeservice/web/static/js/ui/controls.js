/** Buttons, menus, fields and the other small parts that pages are made of. */

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import {Json} from "../types.js" */
/** @import {Child} from "./dom.js" */
/** @import {IconName} from "./icons.js" */

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {{icon?: IconName, class?: string, key?: string}} [options]
 */
export function button(text, onclick, options = {}) {
  const title = options.key && `${text} (${options.key})`;
  return h(
    "button",
    { type: "button", class: `button ${options.class ?? ""}`, title, onclick: () => onclick() },
    options.icon && icon(options.icon),
    h("span", "text", text),
  );
}

/**
 * @param {IconName} name
 * @param {string} text Read out, and shown on hover.
 * @param {() => unknown} onclick
 * @param {string} [key]
 */
export function iconButton(name, text, onclick, key) {
  const title = key ? `${text} (${key})` : text;
  const attributes = { type: "button", class: "icon-button", "aria-label": text, title };
  return h("button", { ...attributes, onclick: () => onclick() }, icon(name));
}

/** @typedef {[IconName, string, () => unknown]} MenuItem */

/**
 * Returns a button that opens a list of actions.
 * @param {IconName} name
 * @param {string} text
 * @param {MenuItem[]} items
 */
export function menu(name, text, items) {
  const list = h("div", { class: "menu", popover: true, onclick: () => list.hidePopover() });
  list.append(...items.map(([icon, text, act]) => button(text, act, { icon, class: "quiet" })));
  const opener = iconButton(name, text, () => {
    const { right, bottom } = opener.getBoundingClientRect();
    list.style.right = `${document.documentElement.clientWidth - right}px`;
    list.style.top = `${bottom + 10}px`;
  });
  opener.popoverTargetElement = list;
  return h("div", {}, opener, list);
}

/**
 * @param {string} text
 * @param {HTMLElement} control
 * @param {string} [note]
 */
export function labelled(text, control, note) {
  return h("div", "field", h("label", {}, text, control), note && h("small", {}, note));
}

/**
 * @param {string} text
 * @param {string} name
 * @param {Json & {note?: string}} [attributes]
 */
export function field(text, name, { note, ...attributes } = {}) {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return labelled(text, h("input", { name, ...plain, ...attributes }), note);
}

/**
 * @param {string} text
 * @param {string} name
 * @param {string[]} options
 */
export function choice(text, name, options) {
  const select = h("select", { name, "aria-label": text });
  select.append(...options.map((option) => new Option(option)));
  return labelled(text, select);
}

/**
 * Returns a row of radio buttons, and chooses the one at `first`.
 * @param {string} text
 * @param {string[]} options
 * @param {(option: string) => void} onChoose
 * @param {string} [first]
 */
export function segments(text, options, onChoose, first = options[0]) {
  const radios = options.map((option) => {
    const attributes = { type: "radio", name: `:${text}`, checked: option === first };
    return h("label", {}, h("input", { ...attributes, onchange: () => onChoose(option) }), option);
  });
  onChoose(first);
  return h("div", { class: "segments", role: "radiogroup", "aria-label": text }, ...radios);
}

/**
 * @param {[string, Child][]} pairs Those with no value are left out.
 * @param {string} [style]
 */
export function facts(pairs, style = "facts") {
  const shown = pairs.filter(([, value]) => value);
  const rows = shown.map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value)));
  return h("dl", style, ...rows);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function panel(title, ...children) {
  return h("section", "panel", h("h2", {}, title), ...children);
}

/**
 * Returns a bar that is filled to a share from 0 to 1.
 * @param {number} share
 * @param {string} [style]
 */
export function bar(share, style = "") {
  const element = h("div", `bar ${style}`);
  element.style.setProperty("--share", `${Math.min(share, 1)}`);
  return element;
}
