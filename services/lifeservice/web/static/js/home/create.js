/** The dialogs that make entities. */

import { linkTo } from "../address.js";
import { libraryPicker } from "../pictures/library.js";
import { ApiError, create, fileField, json, start } from "../service/api.js";
import { choice, field, labelled, segments } from "../ui/controls.js";
import { openForm } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { nameField } from "../ui/entity-actions.js";
import { label } from "../ui/format.js";

/** @import {Json} from "../types.js" */

const TOPOLOGIES = ["torus", "bounded", "plane", "klein", "cross-surface", "sphere"];
const SYMMETRIES =
  "C1 C2_1 C2_2 C2_4 C4_1 C4_4 D2_+1 D2_+2 D2_x D4_+1 D4_+2 D4_+4 D4_x1 D4_x4 D8_1 D8_4";
const PRESETS = {
  Easy: "Room for mistakes, and care wakes it. A turn passes when you act.",
  Classic: "A puzzle of 80 turns. Caring for the worst need each turn is not enough.",
  Companion: "Lives in real time for three weeks, and wants a visit a day.",
};

/**
 * Makes an entity, and opens its page.
 * @param {string} kind
 * @param {string} name
 * @param {Json} fields
 */
export async function createAndOpen(kind, name, fields) {
  location.hash = linkTo(await create(kind, name, fields));
}

/**
 * Returns a name like `wish` that no entity has.
 * @param {string} wish
 */
export async function freeName(wish) {
  const stem =
    wish
      .replace(/[^\p{L}\p{N}_.-]+/gu, "-")
      .replace(/^[_.-]+|-+$/g, "")
      .slice(0, 56) || "new";
  const taken = new Set(await json("names", { query: { prefix: stem } }));
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`;
  return name;
}

/**
 * Returns a name field, and a way to suggest a name that leaves a typed one alone.
 * @param {string} first
 */
function suggestedName(first) {
  const element = nameField(first);
  const input = element.getElementsByTagName("input")[0];
  let [isTyped, latest] = [false, first];
  input.addEventListener("input", () => {
    isTyped = true;
  });
  /** @param {string} wish */
  async function suggest(wish) {
    latest = wish;
    const name = await freeName(wish);
    if (isTyped || latest !== wish || input.value === name) return;
    input.value = name;
    if (document.activeElement === input) input.select();
  }
  suggest(first);
  return { element, suggest };
}

/** @param {File} [dropped] */
export function askForWorld(dropped) {
  const stem = (/** @type {File} */ file) => file.name.split(".")[0];
  const name = suggestedName(dropped ? stem(dropped) : "world");
  const closing = new AbortController();
  const chosen = h("input", { type: "hidden", name: "pattern" });
  const file = h("input", { type: "file", required: true });
  file.addEventListener("change", () => file.files?.[0] && name.suggest(stem(file.files[0])));
  if (dropped) {
    const transfer = new DataTransfer();
    transfer.items.add(dropped);
    file.files = transfer.files;
  }
  const library = libraryPicker((pattern) => {
    chosen.value = pattern.name;
    name.suggest(pattern.name);
  }, closing.signal);
  const example = "x = 3, y = 3\nbo$2bo$3o!";
  const text = h("textarea", { name: "pattern", rows: 9, required: true, placeholder: example });
  const soup = [
    field("Size", "size", { value: "256x256" }),
    field("Density", "random", { value: "35%" }),
    choice("Topology", "topology", TOPOLOGIES),
    field("Seed", "seed", { placeholder: "any" }),
  ];
  /** @type {Record<string, Node[]>} */
  const sources = {
    Library: [library, chosen],
    Soup: [h("div", "columns", ...soup)],
    Text: [
      labelled("Pattern", text, "RLE, plaintext, macrocell, Life 1.05 or 1.06, or an apgcode."),
    ],
    File: [labelled("File", file, "You can also drop a pattern file anywhere on the page.")],
    Empty: [h("p", "muted", "An empty plane, to draw on.")],
  };
  let source = "";
  const body = h("div", "stack");
  const rule = field("Rule", "rule");
  const choose = (/** @type {string} */ option) => {
    source = option;
    const hasPattern = option !== "Soup" && option !== "Empty";
    rule.getElementsByTagName("input")[0].placeholder = hasPattern ? "its own" : "B3/S23";
    fill(body, ...sources[option]);
  };
  const tabs = segments("Start from", Object.keys(sources), choose, dropped ? "File" : "Library");
  const parts = [tabs, body, h("div", "columns", name.element, rule)];

  const dialog = openForm("New world", "Create", parts, async ({ name, ...values }) => {
    /** @type {Json} */
    const fields = values;
    if (source === "Library" && !fields.pattern) {
      throw new ApiError({ code: "bad_input", message: "Choose a pattern first." });
    }
    if (source === "Text") fields.pattern = await pastedPattern(text.value);
    if (source === "File" && file.files) fields.pattern = await fileField(file.files[0]);
    if (source === "Empty") fields.empty = true;
    await createAndOpen("world", name, fields);
  });
  dialog.element.classList.add("wide");
  dialog.signal.addEventListener("abort", () => closing.abort());
}

/**
 * Returns pasted text as a field: a word as it is, and anything longer as a file.
 * @param {string} text
 */
export async function pastedPattern(text) {
  return /^[a-z][\w:-]+$/i.test(text.trim()) ? text.trim() : fileField(new Blob([text]));
}

export function askForPet() {
  const about = h("p", "muted");
  let preset = "";
  const presets = segments("Preset", Object.keys(PRESETS), (option) => {
    preset = option.toLowerCase();
    about.textContent = PRESETS[/** @type {keyof typeof PRESETS} */ (option)];
  });
  const parts = [suggestedName("mochi").element, presets, about];
  openForm("New pet", "Lay an egg", parts, ({ name }) => createAndOpen("pet", name, { preset }));
}

export function askForSearch() {
  const fields = [
    suggestedName("search").element,
    field("Rule", "rule", { placeholder: "B3/S23" }),
    choice("Symmetry", "symmetry", SYMMETRIES.split(" ")),
    field("Soups to start with", "soups", { value: "10000" }),
  ];
  const about = h(
    "p",
    "muted",
    "Runs random soups on the workers, and counts what they settle into.",
  );
  const parts = [about, h("div", "columns", ...fields)];
  openForm("New search", "Start", parts, async ({ name, soups, ...fields }) => {
    await createAndOpen("search", name, fields);
    if (soups) start(name, "run", { soups });
  });
}

/** @param {Json} kind A plug-in's line from `kinds`. */
export function askForOther({ kind, commands }) {
  /** @type {string[]} */
  const names = commands.find((/** @type {Json} */ each) => each.name === "new")?.fields ?? [];
  const fields = names.map((name) => field(label(name), `field ${name}`));
  openForm(`New ${kind}`, "Create", [suggestedName(kind).element, ...fields], (values) => {
    const given = names.map((name) => [name, values[`field ${name}`]]);
    return createAndOpen(kind, values.name, Object.fromEntries(given));
  });
}

export function acceptDroppedFiles() {
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    askForWorld(file);
  });
}
