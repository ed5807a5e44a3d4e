/** The panels of tools: the tools themselves, their options, and the camera's. */

import { pastedPattern } from "../home/create.js";
import { libraryPicker } from "../pictures/library.js";
import { button, iconButton, labelled } from "../ui/controls.js";
import { openDialog, toast } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { askToFork } from "../ui/entity-actions.js";
import { brief } from "../ui/format.js";
import { showCensus, showIdentity } from "./analysis.js";
import { copySelection } from "./exporting.js";

/** @import {Editor} from "./editor.js" */
/** @import {View} from "./view.js" */

/** @param {Editor} editor */
export function toolRail(editor) {
  const tools = {
    pan: iconButton("pan", "Pan", () => editor.choose("pan"), "V"),
    draw: iconButton("draw", "Draw", () => editor.choose("draw"), "D"),
    erase: iconButton("erase", "Erase", () => editor.choose("erase"), "E"),
    select: iconButton("select", "Select", () => editor.choose("select"), "S"),
    stamp: iconButton("stamp", "Stamp a pattern", () => chooseStamp(editor), "P"),
  };
  function update() {
    for (const [tool, each] of Object.entries(tools)) each.ariaPressed = `${tool === editor.tool}`;
  }
  editor.changes.listen(update);
  update();
  const undo = iconButton("undo", "Undo", () => editor.undo(), "Ctrl+Z");
  const attributes = { class: "float tools", role: "group", "aria-label": "Tools" };
  return h("div", attributes, ...Object.values(tools), h("hr"), undo);
}

/** @param {View} view */
export function cameraRail(view) {
  const { camera } = view;
  const follow = iconButton("follow", "Follow the live cells", () => toggleFollowing(view), "F");
  camera.changes.listen(() => {
    follow.ariaPressed = `${camera.isFollowing}`;
  });
  return h(
    "div",
    { class: "float camera", role: "group", "aria-label": "View" },
    iconButton("plus", "Zoom in", () => camera.zoomBy(1), "+"),
    iconButton("minus", "Zoom out", () => camera.zoomBy(-1), "-"),
    iconButton("fit", "Fit", () => view.fit(), "0"),
    follow,
  );
}

/** @param {View} view */
export function toggleFollowing({ camera, refresh }) {
  camera.isFollowing = !camera.isFollowing;
  camera.changes.tell();
  refresh();
}

/**
 * Returns the bar that offers what suits the moment: for a selection, a stamp, a state or the past.
 * @param {Editor} editor
 */
export function optionsBar(editor) {
  const { view, player } = editor;
  const bar = h("div", "float options");
  const size = h("span", "muted size");
  const fork = () => askToFork(view.name, { generation: player.generation });
  const contents = {
    selection: () => [
      size,
      button("Identify", () => showIdentity(editor), { icon: "search", class: "quiet", key: "I" }),
      button("Count", () => showCensus(editor), { icon: "census", class: "quiet", key: "C" }),
      button("Copy", () => copySelection(editor), { icon: "copy", class: "quiet", key: "Ctrl+C" }),
      button("Crop", () => editor.clear(true), { icon: "crop", class: "quiet" }),
      button("Clear", () => editor.clear(false), { icon: "trash", class: "quiet", key: "Delete" }),
    ],
    past: () => [
      h("span", "muted size", "This is the past"),
      button("Fork from here", fork, { icon: "fork", class: "quiet keep" }),
      button("Now", () => player.goTo(null), { class: "primary small keep", key: "End" }),
    ],
    stamp: () => [
      button("Rotate", () => editor.rotate(), { icon: "rotate", class: "quiet keep", key: "R" }),
      button("Flip", () => editor.flip(), { icon: "flip", class: "quiet keep", key: "X" }),
      button("Done", () => editor.choose("pan"), { class: "quiet keep", key: "Escape" }),
    ],
    states: () => view.frame.colours.slice(1).map((colour, at) => swatch(editor, colour, at + 1)),
    none: () => [],
  };
  let shown = "";
  function update() {
    const mode = modeOf(editor);
    const key = mode === "states" ? `${view.frame.colours}` : mode;
    if (key !== shown) fill(bar, ...contents[mode]());
    shown = key;
    const { selection } = editor;
    if (selection) size.textContent = `${brief(selection.width)} × ${brief(selection.height)}`;
  }
  for (const channel of [editor.changes, player.changes, view.frames]) channel.listen(update);
  return bar;
}

/** @param {Editor} editor */
function modeOf({ selection, tool, view, player }) {
  if (selection) return "selection";
  if (player.isInThePast) return "past";
  if (tool === "stamp") return "stamp";
  return tool === "draw" && view.frame.colours.length > 2 ? "states" : "none";
}

/**
 * @param {Editor} editor
 * @param {string} colour
 * @param {number} state
 */
function swatch(editor, colour, state) {
  const onchange = () => Object.assign(editor, { state });
  const [title, checked] = [`State ${state}`, state === editor.state];
  const attributes = { type: "radio", name: "state", title, "aria-label": title, checked };
  const radio = h("input", { ...attributes, class: "swatch", onchange });
  radio.style.background = colour;
  return radio;
}

/** @param {Editor} editor */
export function chooseStamp(editor) {
  const body = h("div", "body");
  const { element, close, signal } = openDialog("Stamp a pattern", body);
  /** @param {unknown} pattern */
  async function pickUp(pattern) {
    await editor.pickUp(pattern);
    close();
    editor.move(editor.view.camera.centre);
    document.querySelector("canvas")?.focus();
    toast("Click or tap to put it down.");
  }
  const text = h("textarea", { rows: 2, placeholder: "bo$2bo$3o!" });
  const use = button("Use this", async () => pickUp(await pastedPattern(text.value)));
  const picker = libraryPicker(({ name }) => pickUp(name), signal);
  fill(body, picker, h("div", "command", labelled("Or paste RLE", text), use));
  element.classList.add("wide");
  picker.querySelector("input")?.focus();
}
