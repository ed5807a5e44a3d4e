/** Small pictures of worlds and patterns. Each is fetched when it comes into view, in turn. */

import { ApiError } from "../service/api.js";
import { Queue } from "../tasks.js";
import { h } from "../ui/dom.js";
import { themeChanges } from "../ui/theme.js";
import { patternFrame, worldFrame } from "./frames.js";

/** @import {Json} from "../types.js" */
/** @import {Frame} from "./frames.js" */

const LARGEST_CELL = 14;
// Two at a time, which leaves the browser's other connections to the rest of the page.
const queues = [new Queue(), new Queue()];
let turn = 0;

/**
 * @param {() => Promise<Frame>} load
 * @param {AbortSignal} signal
 */
function thumbnail(load, signal) {
  const canvas = h("canvas", { class: "thumbnail", "aria-hidden": "true" });
  let [isVisible, isStale, isQueued] = [false, true, false];

  async function update() {
    if (!isVisible || !isStale || isQueued) return;
    isQueued = true;
    await queues[turn++ % queues.length].run(async () => {
      if (!isVisible || signal.aborted) return;
      isStale = false;
      try {
        draw(canvas, await load());
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        canvas.classList.add("unavailable");
      }
    });
    isQueued = false;
    if (!signal.aborted) update();
  }

  function refresh() {
    isStale = true;
    update();
  }

  const observer = new IntersectionObserver((entries) => {
    isVisible = entries.at(-1)?.isIntersecting ?? false;
    update();
  });
  observer.observe(canvas);
  signal.addEventListener("abort", () => observer.disconnect());
  themeChanges.listen(refresh, signal);
  return { canvas, refresh };
}

/**
 * @param {string} name
 * @param {AbortSignal} signal
 */
export function worldThumbnail(name, signal) {
  return thumbnail(async () => {
    const whole = await worldFrame(name, { columns: 256, rows: 256 }, signal);
    const body = whole.grid.width || whole.grid.height ? null : mainBody(whole);
    return body ? worldFrame(name, body, signal) : whole;
  }, signal);
}

/**
 * Returns a window on most of the live cells, if a few that have escaped leave those a speck.
 * @param {Frame} frame
 */
function mainBody({ image, box, scale }) {
  const pixels = image.getContext("2d")?.getImageData(0, 0, image.width, image.height).data ?? [];
  const live = [...Array(pixels.length / 4).keys()].filter((at) => pixels[4 * at + 3]);
  const [[left, right], [top, bottom]] = [
    live.map((at) => at % image.width).sort((one, other) => one - other),
    live.map((at) => Math.floor(at / image.width)),
  ].map((places) => [
    places[Math.floor(0.15 * places.length)],
    places[Math.floor(0.85 * places.length)],
  ]);
  const side = 2 * Math.max(right - left, bottom - top, 8);
  if (!(2 * side <= Math.max(image.width, image.height))) return null;
  const zoom = Math.min(2 ** Math.floor(Math.log2(256 / side)), Number(scale));
  const corner = (/** @type {number} */ sum) => BigInt((sum - side) >> 1) * scale;
  const window = { columns: side * zoom, rows: side * zoom, scale: scale / BigInt(zoom) };
  return { ...window, left: box.left + corner(left + right), top: box.top + corner(top + bottom) };
}

/**
 * @param {Json} source The `pattern`, and maybe its `rule`.
 * @param {AbortSignal} signal
 */
export function patternThumbnail(source, signal) {
  return thumbnail(() => patternFrame(source, 160, signal), signal).canvas;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Frame} frame
 */
function draw(canvas, { image, scale, grid }) {
  const ratio = devicePixelRatio;
  const width = Math.round(canvas.clientWidth * ratio);
  const height = Math.round(canvas.clientHeight * ratio);
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) return;
  const [across, down] = [width / image.width, height / image.height];
  // A full grid fills the picture. Anything else is shown whole.
  const isFull = grid.width > 0n && grid.height > 0n && Math.min(image.width, image.height) >= 64;
  const fitting = Math.min(0.84 * across, 0.84 * down, LARGEST_CELL * ratio);
  const exact = isFull ? Math.max(across, down) : fitting;
  const size = isFull ? Math.ceil(exact) : exact < 2 ? exact : Math.floor(exact);
  const left = Math.round((width - size * image.width) / 2);
  const top = Math.round((height - size * image.height) / 2);
  context.imageSmoothingEnabled = size < 2 && !isFull;
  context.drawImage(image, left, top, size * image.width, size * image.height);
  if (scale > 1n || size < 4 * ratio) return;
  const gap = Math.round(ratio);
  for (let x = left; x < width; x += size) context.clearRect(x, 0, gap, height);
  for (let y = top; y < height; y += size) context.clearRect(0, y, width, gap);
}
