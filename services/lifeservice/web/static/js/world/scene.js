/** Draws the held frame, the drafts and the selection. It never waits for the server. */

import { colour } from "../ui/theme.js";
import { clamp } from "./camera.js";
import { stampBox } from "./editor.js";

/** @import {Box} from "../types.js" */
/** @import {Camera} from "./camera.js" */
/** @import {Editor, Stamp} from "./editor.js" */

const LEAST_LINED_CELL = 6;
const SPECK = 6; // Live cells within so few pixels get a ring, or they could not be found.

/**
 * Keeps a canvas drawn, at most once for each refresh of the screen.
 * @param {HTMLCanvasElement} canvas
 * @param {Editor} editor
 */
export function keepDrawn(canvas, editor) {
  const { view } = editor;
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { alpha: false })
  );
  let isAsked = false;
  function ask() {
    if (isAsked) return;
    isAsked = true;
    requestAnimationFrame(() => {
      isAsked = false;
      draw(context, editor);
    });
  }
  let drawn = view.frame;
  view.frames.listen((frame) => {
    if (frame !== drawn) ask();
    drawn = frame;
  }, view.signal);
  for (const channel of [view.camera.changes, editor.changes]) channel.listen(ask, view.signal);
  const observer = new ResizeObserver(() => {
    if (canvas.clientWidth) view.camera.resize(canvas.clientWidth, canvas.clientHeight);
  });
  observer.observe(canvas);
  view.signal.addEventListener("abort", () => observer.disconnect());
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Editor} editor
 */
function draw(context, editor) {
  const { camera, frame } = editor.view;
  const { canvas } = context;
  const ratio = devicePixelRatio;
  const [width, height] = [Math.round(camera.width * ratio), Math.round(camera.height * ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.imageSmoothingEnabled = false;

  const grid = gridOnScreen(camera, frame.grid);
  if (
    grid[0] > 0 ||
    grid[1] > 0 ||
    grid[0] + grid[2] < camera.width ||
    grid[1] + grid[3] < camera.height
  ) {
    context.fillStyle = colour("void");
    context.fillRect(0, 0, camera.width, camera.height);
    context.strokeStyle = colour("line");
    context.lineWidth = 2;
    context.strokeRect(...grid);
  }
  context.fillStyle = frame.colours[0];
  context.fillRect(...grid);

  const place = camera.onScreen(frame.box);
  // An uneven scale would give pixels of two sizes, which shimmer.
  const pixel = camera.cellSize * Number(frame.scale) * ratio;
  context.imageSmoothingEnabled = pixel < 3 && !Number.isInteger(pixel);
  if (Math.max(place[2], place[3]) < 1e7) context.drawImage(frame.image, ...place);
  context.imageSmoothingEnabled = false;
  drawDrafts(context, editor);
  if (camera.cellSize >= LEAST_LINED_CELL) drawLines(context, camera, grid);
  drawSpeck(context, camera, frame.bounds);
  drawTool(context, editor);
}

/**
 * @param {Camera} camera
 * @param {Box} grid
 */
function gridOnScreen(camera, grid) {
  const [left, top, width, height] = clipped(camera, grid);
  /** @type {[number, number, number, number]} */
  const whole = [-4, -4, camera.width + 8, camera.height + 8];
  if (grid.width) [whole[0], whole[2]] = [left, width];
  if (grid.height) [whole[1], whole[3]] = [top, height];
  return whole;
}

/**
 * Returns a box on the screen, cut off just past the edges: a canvas is inexact far beyond them.
 * @param {Camera} camera
 * @param {Box} box
 * @returns {[number, number, number, number]}
 */
function clipped(camera, box) {
  const [x, y] = camera.onScreen(box);
  const [farX, farY] = camera.onScreen({
    ...box,
    left: box.left + box.width,
    top: box.top + box.height,
  });
  const [left, right] = [x, farX].map((each) => clamp(each, -4, camera.width + 4));
  const [top, bottom] = [y, farY].map((each) => clamp(each, -4, camera.height + 4));
  return [left, top, right - left, bottom - top];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {number[]} grid
 */
function drawLines(context, camera, [left, top, width, height]) {
  const { x, y } = camera.cellAt(left, top);
  const [firstX, firstY, size] = camera.onScreen({ left: x, top: y, width: 1n, height: 1n });
  const snap = (/** @type {number} */ at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
  context.fillStyle = colour("grid");
  context.globalAlpha = Math.min((size - LEAST_LINED_CELL + 2) / 8, 1);
  for (let at = firstX; at < left + width; at += size) {
    if (at > left) context.fillRect(snap(at), top, 1, height);
  }
  for (let at = firstY; at < top + height; at += size) {
    if (at > top) context.fillRect(left, snap(at), width, 1);
  }
  context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Box} bounds
 */
function drawSpeck(context, camera, bounds) {
  const [x, y, width, height] = camera.onScreen(bounds);
  if (!bounds.width || camera.zoom > 0 || Math.max(width, height) > SPECK) return;
  context.strokeStyle = colour("accent");
  context.lineWidth = 1.5;
  context.beginPath();
  context.arc(x + width / 2, y + height / 2, 2 * SPECK, 0, 2 * Math.PI);
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Editor} editor
 */
function drawDrafts(context, { drafts, view: { camera, frame } }) {
  for (const { stroke, stamp, box } of drafts) {
    context.fillStyle = frame.colours[stroke?.state ?? 0];
    if (stamp && box) drawStamp(context, camera, stamp, box);
    else if (box) context.fillRect(...clipped(camera, box));
    for (const { x, y } of stroke?.cells.values() ?? []) {
      context.fillRect(...camera.onScreen({ left: x, top: y, width: 1n, height: 1n }));
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Editor} editor
 */
function drawTool(context, { tool, pointer, stamp, selection, view: { camera } }) {
  context.strokeStyle = context.fillStyle = colour("mark");
  context.lineWidth = 1.5;
  if (selection) {
    context.globalAlpha = 0.14;
    context.fillRect(...clipped(camera, selection));
    context.globalAlpha = 1;
    context.strokeRect(...clipped(camera, selection));
  }
  if (!pointer || tool === "pan") return;
  if (tool === "stamp" && stamp) {
    context.globalAlpha = 0.55;
    drawStamp(context, camera, stamp, stampBox(stamp, pointer));
    context.globalAlpha = 1;
    context.strokeRect(...clipped(camera, stampBox(stamp, pointer)));
  } else {
    const cell = { left: pointer.x, top: pointer.y, width: 1n, height: 1n };
    const [x, y, size] = camera.onScreen(cell);
    const side = Math.max(size, 4);
    context.strokeRect(x + (size - side) / 2, y + (size - side) / 2, side, side);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Stamp} stamp
 * @param {Box} box
 */
function drawStamp(context, camera, { frame, turns, isFlipped }, box) {
  const [x, y, width, height] = camera.onScreen(box);
  const [across, down] = turns % 2 ? [height, width] : [width, height];
  context.save();
  context.translate(x + width / 2, y + height / 2);
  context.rotate((turns * Math.PI) / 2);
  context.scale(isFlipped ? -1 : 1, 1);
  context.drawImage(frame.image, -across / 2, -down / 2, across, down);
  context.restore();
}
