/** Making elements. Text is only ever added as text nodes, so no name or note can become markup. */

/** @import {Json} from "../types.js" */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Json | string} [attributes] Text is the class. A function under `onclick` is a listener.
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Json | string} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * Makes these the element's children, moving only those out of place, so that focus stays.
 * @param {Element} element
 * @param {Element[]} children
 */
export function arrange(element, children) {
  const wanted = new Set(children);
  for (const child of [...element.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    const present = element.children[index] ?? null;
    if (present !== child) element.insertBefore(child, present);
  });
}

/**
 * Whether a key is meant for a field, a dialog or a menu, and not for the page's shortcuts.
 * @param {Event} event
 */
export function isTyping({ target }) {
  const field =
    target instanceof Element && target.closest("input:not([type=range], [type=radio]), textarea");
  return Boolean(field || document.querySelector("dialog[open], .menu:popover-open"));
}

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Json | string | undefined} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  const given = typeof attributes === "string" ? { class: attributes } : (attributes ?? {});
  for (const [name, value] of Object.entries(given)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}
