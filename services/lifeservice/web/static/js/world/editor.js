/** The tools. An edit shows at once as a draft, until a frame comes that has it. */

import { patternFrame } from "../pictures/frames.js";
import { send } from "../service/api.js";
import { Channel } from "../tasks.js";
import { toast } from "../ui/dialogs.js";
import { askToFork } from "../ui/entity-actions.js";

/** @import {Frame} from "../pictures/frames.js" */
/** @import {Box, Cell, Json} from "../types.js" */
/** @import {Player} from "./player.js" */

/**
 * @typedef {"pan" | "draw" | "erase" | "select" | "stamp"} Tool
 * @typedef {{pattern: unknown, frame: Frame, turns: number, isFlipped: boolean}} Stamp
 * @typedef {{cells: Map<string, Cell>, state: number, last: Cell}} Stroke
 * @typedef {{stroke?: Stroke, stamp?: Stamp, box?: Box, version?: number}} Draft
 */

const MOST_CELLS = 10_000;

export class Editor {
  /** @type {Tool} */
  tool = "pan";
  /** The state that is drawn. */
  state = 1;
  /** @type {Cell | null} */
  pointer = null;
  /** @type {Box | null} */
  selection = null;
  /** @type {Stamp | null} */
  stamp = null;
  /** @type {Set<Draft>} */
  drafts = new Set();
  /** @type {Channel<void>} */
  changes = new Channel();
  /** @type {{start: Cell, isRefused: boolean, draft?: Draft} | null} */
  #press = null;
  #editsUnderWay = 0;
  #playsAfter = false;

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.view = player.view;
    this.view.frames.listen(() => this.#dropDrafts(), this.view.signal);
  }

  get isPressed() {
    return this.#press !== null;
  }

  /** @param {Tool} tool */
  choose(tool) {
    this.abandon();
    this.tool = tool;
    if (tool !== "select" && tool !== "pan") this.selection = null;
    this.changes.tell();
  }

  /** @param {Box | null} box */
  select(box) {
    this.selection = box;
    this.changes.tell();
  }

  /** @param {unknown} pattern A name, or a file's field. */
  async pickUp(pattern) {
    const frame = await patternFrame({ pattern }, 1024, this.view.signal);
    this.stamp = { pattern, frame, turns: 0, isFlipped: false };
    this.choose("stamp");
  }

  rotate() {
    if (this.stamp) this.stamp = { ...this.stamp, turns: (this.stamp.turns + 1) % 4 };
    this.changes.tell();
  }

  /** Swaps the stamp's left and right as it is seen. A paste flips before it turns. */
  flip() {
    const { stamp } = this;
    if (stamp) this.stamp = { ...stamp, turns: (4 - stamp.turns) % 4, isFlipped: !stamp.isFlipped };
    this.changes.tell();
  }

  /** @param {Cell} cell */
  press(cell) {
    const isDrawing = this.tool === "draw" || this.tool === "erase";
    if (isDrawing && this.view.camera.zoom < 0) return toast("Zoom in to draw single cells.");
    if (this.tool === "pan") return;
    const isRefused = this.tool !== "select" && this.player.isInThePast;
    this.#press = { start: cell, isRefused };
    if (isDrawing && !isRefused) {
      const state =
        this.tool === "draw" ? Math.min(this.state, this.view.frame.facts.states - 1) : 0;
      this.#press.draft = { stroke: { cells: new Map(), state, last: cell } };
      this.drafts.add(this.#press.draft);
    }
    this.move(cell);
  }

  /** @param {Cell | null} cell */
  move(cell) {
    this.pointer = cell;
    const stroke = this.#press?.draft?.stroke;
    if (cell && stroke) extend(stroke, cell, this.view.frame.grid);
    if (cell && this.#press && this.tool === "select")
      this.selection = span(this.#press.start, cell);
    this.changes.tell();
  }

  release() {
    const [press, { stamp, pointer, selection }] = [this.#press, this];
    this.#press = null;
    if (press?.isRefused) {
      // Only once the click is over: its end would count as one outside the dialog, and close it.
      setTimeout(() => this.#isPresent());
    } else if (press?.draft?.stroke?.cells.size) {
      const { cells, state } = press.draft.stroke;
      this.#edit("set", { xy: [...cells.keys()].join(" "), state }, press.draft);
    } else if (press?.draft) {
      this.drafts.delete(press.draft);
    } else if (press && this.tool === "stamp" && stamp && pointer) {
      const box = stampBox(stamp, pointer);
      const turn = { rotate: 90 * stamp.turns, flip: stamp.isFlipped ? "x" : undefined };
      const fields = { pattern: stamp.pattern, xy: `${box.left},${box.top}`, ...turn };
      this.#edit("paste", fields, { stamp, box });
    } else if (press && selection && selection.width * selection.height === 1n) {
      this.selection = null;
    }
    this.changes.tell();
  }

  /** Forgets the stroke or the selection that is being made. */
  abandon() {
    if (this.#press?.draft) this.drafts.delete(this.#press.draft);
    if (this.#press && this.tool === "select") this.selection = null;
    this.#press = null;
    this.changes.tell();
  }

  /** @param {boolean} outside */
  clear(outside) {
    const box = this.selection;
    if (!box || !this.#isPresent()) return;
    return this.#edit("clear", { box: boxText(box), outside }, outside ? {} : { box });
  }

  /** @param {string} rule */
  async setRule(rule) {
    if (this.#isPresent()) await this.#edit("rule", { rule }, {});
  }

  async undo() {
    this.player.goTo(null);
    await send(this.view.name, "undo");
  }

  #isPresent() {
    const { isInThePast, generation } = this.player;
    if (!isInThePast) return true;
    askToFork(this.view.name, { generation }, "The past cannot be edited. ");
    return false;
  }

  /**
   * Sends an edit at the generation that is shown. Playing stops for it, and then goes on.
   * @param {string} command
   * @param {Json} fields
   * @param {Draft} draft
   */
  async #edit(command, fields, draft) {
    const { player } = this;
    this.drafts.add(draft);
    this.#playsAfter ||= player.isPlaying;
    this.#editsUnderWay++;
    try {
      player.pause(); // Its last step takes its turn before the edit.
      draft.version = (await send(this.view.name, command, fields)).version;
    } finally {
      draft.version ??= 0;
      this.#dropDrafts();
      if (--this.#editsUnderWay === 0 && this.#playsAfter) {
        this.#playsAfter = false;
        player.play();
      }
    }
  }

  #dropDrafts() {
    const shown = this.view.frame.facts.version;
    const done = [...this.drafts].filter(
      ({ version }) => version !== undefined && version <= shown,
    );
    for (const draft of done) this.drafts.delete(draft);
    if (done.length) this.changes.tell();
  }
}

/**
 * Returns the cells that a stamp covers when it is held by its middle.
 * @param {Stamp} stamp
 * @param {Cell} cell
 * @returns {Box}
 */
export function stampBox({ frame: { bounds }, turns }, { x, y }) {
  const [width, height] = turns % 2 ? [bounds.height, bounds.width] : [bounds.width, bounds.height];
  return { left: x - width / 2n, top: y - height / 2n, width, height };
}

/** @param {Box} box */
export function boxText({ left, top, width, height }) {
  return `${left},${top},${width},${height}`;
}

/**
 * Adds the line from a stroke's last cell to this one, leaving out what is off a finite grid.
 * @param {Stroke} stroke
 * @param {Cell} to
 * @param {Box} grid
 */
function extend(stroke, to, { left, top, width, height }) {
  const from = stroke.last;
  const [dx, dy] = [Number(to.x - from.x), Number(to.y - from.y)];
  const length = Math.max(Math.abs(dx), Math.abs(dy), 1);
  for (let at = 0; at <= Math.min(length, MOST_CELLS) && stroke.cells.size < MOST_CELLS; at++) {
    const x = from.x + BigInt(Math.round((dx * at) / length));
    const y = from.y + BigInt(Math.round((dy * at) / length));
    const isOff =
      (width && (x < left || x >= left + width)) || (height && (y < top || y >= top + height));
    if (!isOff) stroke.cells.set(`${x},${y}`, { x, y });
  }
  stroke.last = to;
}

/**
 * @param {Cell} one
 * @param {Cell} other
 * @returns {Box}
 */
function span(one, other) {
  const [left, right] = one.x < other.x ? [one.x, other.x] : [other.x, one.x];
  const [top, bottom] = one.y < other.y ? [one.y, other.y] : [other.y, one.y];
  return { left, top, width: right - left + 1n, height: bottom - top + 1n };
}
