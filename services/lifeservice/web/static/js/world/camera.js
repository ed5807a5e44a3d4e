/** Which part of a world is on the screen. Places are bigints, so a cell is exact even at 2^62. */

import { Channel } from "../tasks.js";

/** @import {Box, Cell} from "../types.js" */

const PARTS = 1024; // The centre is kept in these fractions of a cell.
const UNIT = BigInt(PARTS);
const FARTHEST = 1n << 74n;
const [LEAST_ZOOM, MOST_ZOOM, MOST_FITTED_ZOOM] = [-64, 6, 4];
const MARGIN = 1.4; // A frame is this much larger than the screen, to pan into.
const MOST_PIXELS = 1 << 22;

export class Camera {
  #x = 0n;
  #y = 0n;
  /** A cell is 2^zoom CSS pixels wide. */
  zoom = 3;
  width = 1;
  height = 1;
  isFollowing = false;
  /** @type {Channel<void>} */
  changes = new Channel();

  get cellSize() {
    return 2 ** this.zoom;
  }

  get centre() {
    return this.cellAt(this.width / 2, this.height / 2);
  }

  /**
   * @param {number} left In CSS pixels.
   * @param {number} top
   * @returns {Cell}
   */
  cellAt(left, top) {
    const x = this.#x + this.#toParts(left - this.width / 2);
    const y = this.#y + this.#toParts(top - this.height / 2);
    return { x: x >> 10n, y: y >> 10n };
  }

  /**
   * Returns a box's left, top, width and height on the screen.
   * @param {Box} box
   * @returns {[number, number, number, number]}
   */
  onScreen({ left, top, width, height }) {
    const size = this.cellSize;
    const x = (Number(left * UNIT - this.#x) / PARTS) * size + this.width / 2;
    const y = (Number(top * UNIT - this.#y) / PARTS) * size + this.height / 2;
    return [x, y, Number(width) * size, Number(height) * size];
  }

  /** Returns the window to ask a frame of: the screen and a margin, at a pixel or two a value. */
  window() {
    let level = Math.max(Math.ceil(-this.zoom), 0);
    const side = (/** @type {number} */ length) =>
      Math.ceil((MARGIN * length) / 2 ** (this.zoom + level)) + 2;
    while (side(this.width) * side(this.height) > MOST_PIXELS) level++;
    const [columns, rows, scale] = [side(this.width), side(this.height), 1n << BigInt(level)];
    const { x, y } = this.centre;
    const [left, top] = [x - BigInt(columns >> 1) * scale, y - BigInt(rows >> 1) * scale];
    return { left, top, columns, rows, scale };
  }

  /**
   * Whether a frame of that window still fills the screen, in enough detail.
   * @param {ReturnType<Camera["window"]>} held
   */
  isServedBy({ left, top, columns, rows, scale }) {
    const [width, height] = [BigInt(columns) * scale, BigInt(rows) * scale];
    const [x, y, across, down] = this.onScreen({ left, top, width, height });
    const slack = 0.1 * Math.min(this.width, this.height); // Ask before the edge shows.
    const covers = Math.max(x, y, this.width - x - across, this.height - y - down) < -slack;
    return covers && scale === this.window().scale;
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    Object.assign(this, { width, height });
    this.changes.tell();
  }

  /**
   * Moves the world with the hand, by CSS pixels.
   * @param {number} right
   * @param {number} down
   */
  drag(right, down) {
    this.isFollowing = false;
    this.#moveTo(this.#x - this.#toParts(right), this.#y - this.#toParts(down));
  }

  /**
   * Zooms in by doublings, about a point of the screen that stays put.
   * @param {number} doublings
   */
  zoomBy(doublings, left = this.width / 2, top = this.height / 2) {
    const [dx, dy] = this.isFollowing ? [0, 0] : [left - this.width / 2, top - this.height / 2];
    const [x, y] = [this.#x + this.#toParts(dx), this.#y + this.#toParts(dy)];
    this.zoom = clamp(this.zoom + doublings, LEAST_ZOOM, MOST_ZOOM);
    this.#moveTo(x - this.#toParts(dx), y - this.#toParts(dy));
  }

  /**
   * @param {Cell} cell
   * @param {number} zoom
   */
  goTo({ x, y }, zoom) {
    this.zoom = clamp(zoom, LEAST_ZOOM, MOST_ZOOM);
    this.#moveTo(x * UNIT + UNIT / 2n, y * UNIT + UNIT / 2n);
  }

  /**
   * Centres a box, no nearer than shows all of it.
   * @param {Box} box
   */
  fit({ left, top, width, height }, nearest = MOST_FITTED_ZOOM) {
    // The panels cover the edges of the screen.
    const [across, down] = [0.88 * this.width, Math.max(this.height - 250, this.height / 2)];
    const size = Math.min(across / Number(width), down / Number(height));
    const zoom = Math.log2(size >= 2 ? Math.floor(size) : size);
    this.zoom = clamp(Math.min(zoom, nearest), LEAST_ZOOM, MOST_ZOOM);
    const lift = this.#toParts(30);
    this.#moveTo(left * UNIT + (width * UNIT) / 2n, top * UNIT + (height * UNIT) / 2n + lift);
  }

  /** @param {number} pixels */
  #toParts(pixels) {
    return BigInt(Math.round((pixels / this.cellSize) * PARTS));
  }

  /**
   * @param {bigint} x
   * @param {bigint} y
   */
  #moveTo(x, y) {
    this.#x = clamp(x, -FARTHEST, FARTHEST);
    this.#y = clamp(y, -FARTHEST, FARTHEST);
    this.changes.tell();
  }
}

/**
 * @template T
 * @param {T} value
 * @param {T} least
 * @param {T} most
 * @returns {T}
 */
export function clamp(value, least, most) {
  return value < least ? least : value > most ? most : value;
}
