/** The keyboard, and the dialog that lists it. The tools act at the middle of the screen. */

import { pastedPattern } from "../home/create.js";
import { openDialog } from "../ui/dialogs.js";
import { h, isTyping } from "../ui/dom.js";
import { showCensus, showIdentity } from "./analysis.js";
import { copySelection } from "./exporting.js";
import { SPEEDS } from "./player.js";
import { chooseStamp, toggleFollowing } from "./toolbar.js";

/** @import {Editor} from "./editor.js" */

/** @typedef {[keys: string[], help: string, act: (index: number, isShifted: boolean) => unknown]} Binding */

const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
const TOOLS = /** @type {const} */ (["pan", "draw", "erase", "select"]);
const NAMES = new Map([
  [" ", "Space"],
  ...ARROWS.map((key, at) => /** @type {const} */ ([key, "←→↑↓"[at]])),
]);

/**
 * @param {Editor} editor
 * @returns {Binding[]}
 */
function bindings(editor) {
  const { player, view } = editor;
  return [
    [[" "], "Play or pause", () => player.toggle()],
    [
      [",", "."],
      "One generation back, or on",
      (on) => (on ? player.next() : player.goTo(player.generation - 1n)),
    ],
    [["[", "]"], "Slower, faster", (faster) => changeSpeed(editor, faster ? 1 : -1)],
    [
      ["Home", "End"],
      "The first generation, the present",
      (end) => player.goTo(end ? null : view.frame.first),
    ],
    [
      ARROWS,
      "Pan; with a tool, by a cell unless Shift is held",
      (way, isShifted) => pan(editor, way, isShifted),
    ],
    [["-", "+"], "Zoom out, in", (nearer) => view.camera.zoomBy(nearer ? 0.5 : -0.5)],
    [
      ["PageDown", "PageUp"],
      "Zoom out, in, by 16 times",
      (nearer) => view.camera.zoomBy(nearer ? 4 : -4),
    ],
    [["0"], "Fit", () => view.fit()],
    [["f"], "Follow the live cells", () => toggleFollowing(view)],
    [["v", "d", "e", "s"], "Pan, draw, erase, select", (index) => editor.choose(TOOLS[index])],
    [["p"], "Stamp a pattern", () => chooseStamp(editor)],
    [["r", "x"], "Rotate, flip the stamp", (flip) => (flip ? editor.flip() : editor.rotate())],
    [["Enter"], "Put the tool down mid-screen, and lift it", () => useTool(editor)],
    [
      ["Ctrl+a"],
      "Select all",
      () => editor.select(view.frame.bounds.width ? view.frame.bounds : null),
    ],
    [
      ["Ctrl+c", "Ctrl+x"],
      "Copy, cut as RLE; Ctrl+V pastes",
      async (cut) => {
        await copySelection(editor);
        if (cut) editor.clear(false);
      },
    ],
    [["Delete"], "Clear the selection", () => editor.clear(false)],
    [["Ctrl+z"], "Undo", () => editor.undo()],
    [
      ["i", "c"],
      "Identify, count the objects",
      (count) => (count ? showCensus : showIdentity)(editor),
    ],
    [
      ["Escape"],
      "Drop the selection or the tool",
      () => (editor.selection ? editor.select(null) : editor.choose("pan")),
    ],
    [["?"], "This list", () => showKeys(editor)],
  ];
}

/** @param {Editor} editor */
export function listenToKeys(editor) {
  const { signal } = editor.view;
  const all = bindings(editor);
  const aliases = new Map([
    ["=", "+"],
    ["Backspace", "Delete"],
  ]);

  addEventListener(
    "keydown",
    (event) => {
      const plain = event.key.length === 1 ? event.key.toLowerCase() : event.key;
      const key = event.ctrlKey || event.metaKey ? `Ctrl+${plain}` : (aliases.get(plain) ?? plain);
      if (event.altKey || isTyping(event) || isForControl(event)) return;
      const [keys, , act] = all.find(([keys]) => keys.includes(key)) ?? [];
      if (!keys || !act) return;
      event.preventDefault();
      act(keys.indexOf(key), event.shiftKey);
    },
    { signal },
  );
  addEventListener(
    "paste",
    async (event) => {
      const text = event.clipboardData?.getData("text/plain");
      if (text && !isTyping(event)) await editor.pickUp(await pastedPattern(text));
    },
    { signal },
  );
}

/** @param {Editor} editor */
export function showKeys(editor) {
  const rows = bindings(editor).map(([keys, help]) => {
    const caps = keys.map(
      (key) => NAMES.get(key) ?? key.replace(/\b[a-z]$/, (c) => c.toUpperCase()),
    );
    return h("div", {}, h("dt", {}, help), h("dd", {}, ...caps.map((cap) => h("kbd", {}, cap))));
  });
  openDialog("Keys", h("dl", "body facts keys", ...rows)).element.classList.add("wide");
}

/**
 * Whether the control that has the focus needs this key itself.
 * @param {KeyboardEvent} event
 */
function isForControl({ target, key }) {
  if (!(target instanceof Element)) return false;
  const moves = [...ARROWS, "Home", "End", "PageUp", "PageDown"].includes(key);
  const presses = key === " " || key === "Enter";
  return (
    (moves && target.matches("input, select")) || (presses && target.matches("a, button, select"))
  );
}

/**
 * @param {Editor} editor
 * @param {number} change
 */
function changeSpeed({ player }, change) {
  player.speed = SPEEDS[SPEEDS.indexOf(player.speed) + change] ?? player.speed;
  player.changes.tell();
}

/**
 * @param {Editor} editor
 * @param {number} way
 * @param {boolean} isShifted
 */
function pan(editor, way, isShifted) {
  const { camera } = editor.view;
  const isFine = editor.tool !== "pan" && !isShifted;
  const length = isFine ? Math.max(camera.cellSize, 1) : isShifted ? 240 : 80;
  camera.drag([length, -length, 0, 0][way], [0, 0, length, -length][way]);
  editor.move(camera.centre);
}

/**
 * A stamp is put down at once. Other tools are pressed by one Enter, and released by the next.
 * @param {Editor} editor
 */
function useTool(editor) {
  if (editor.isPressed) return editor.release();
  editor.press(editor.view.camera.centre);
  if (editor.tool === "stamp") editor.release();
}
