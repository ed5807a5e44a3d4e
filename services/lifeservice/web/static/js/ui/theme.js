/** Light or dark: as the system prefers, unless the user has chosen the other. */

import { Channel } from "../tasks.js";
import { iconButton } from "./controls.js";

const KEY = "lifectl.theme";
const system = matchMedia("(prefers-color-scheme: dark)");

/** @type {Channel<string>} */
export const themeChanges = new Channel();

export function theme() {
  return localStorage.getItem(KEY) ?? systemTheme();
}

export function toggleTheme() {
  const other = theme() === "dark" ? "light" : "dark";
  if (other === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, other);
  apply();
}

export function themeButton() {
  return iconButton("theme", "Switch light and dark", toggleTheme);
}

export function followTheme() {
  system.addEventListener("change", apply);
  addEventListener("storage", ({ key }) => key === KEY && apply());
  apply();
}

/** @type {Map<string, string>} */
const colours = new Map();

/**
 * Returns one of the style sheet's colours, for a canvas.
 * @param {string} name
 */
export function colour(name) {
  const value = colours.get(name) ?? getComputedStyle(document.body).getPropertyValue(`--${name}`);
  colours.set(name, value);
  return value;
}

function systemTheme() {
  return system.matches ? "dark" : "light";
}

function apply() {
  document.documentElement.dataset.theme = theme();
  colours.clear();
  themeChanges.tell(theme());
}
