/** Frames: the pixels that the server sends of a world or a pattern, and their colours. */

import { json, path, request } from "../service/api.js";
import { parse } from "../service/json.js";
import { theme } from "../ui/theme.js";

/** @import {Box, Json} from "../types.js" */

/**
 * @typedef {object} Frame
 * @property {HTMLCanvasElement} image One pixel for each `scale` by `scale` cells.
 * @property {Box} box The cells that the image covers.
 * @property {bigint} scale
 * @property {Box} bounds Around all the live cells.
 * @property {Box} grid A side of 0 is unbounded.
 * @property {bigint} generation
 * @property {bigint} first
 * @property {bigint} latest
 * @property {string[]} colours By state.
 * @property {string | null} tag
 * @property {Json} facts The rest of the frame's header.
 */

/** @typedef {{states: number[][], densities: number[][]}} Palette */

const BRIGHT_LEVEL = 40;

/** @type {Map<string, Promise<Record<string, Palette>>>} */
const palettes = new Map();

/**
 * @param {string} name
 * @param {Json} query
 * @param {AbortSignal} [signal]
 * @param {Frame} [held] Returned again if the server would send the same.
 */
export async function worldFrame(name, query, signal, held) {
  const headers = { "If-None-Match": held?.tag ?? '""' };
  const answer = await request(path`worlds/${name}/frame`, { query, headers, signal });
  if (held && answer.headers.get("ETag") === held.tag) return held;
  return decode(answer, (facts) => {
    const generation = facts.generation < facts.latest ? facts.generation : null;
    return json(path`worlds/${name}/palette`, { query: { generation } });
  });
}

/**
 * @param {Json} body The `pattern`, and maybe its `rule`.
 * @param {number} side The most pixels across and down.
 * @param {AbortSignal} [signal]
 */
export async function patternFrame(body, side, signal) {
  const query = { columns: side, rows: side };
  const answer = await request("patterns/frame", { body, query, signal });
  return decode(answer, () => json("patterns/palette", { body }));
}

/**
 * @param {{headers: Headers, bytes: ArrayBuffer}} answer
 * @param {(facts: Json) => Promise<Record<string, Palette>>} loadPalettes
 * @returns {Promise<Frame>}
 */
async function decode({ headers, bytes }, loadPalettes) {
  const facts = parse(headers.get("Lifectl-Frame") ?? "");
  const key = `${facts.rule} ${facts.states}`;
  const loading = palettes.get(key) ?? loadPalettes(facts);
  palettes.set(key, loading);
  loading.catch(() => palettes.delete(key));
  const palette = (await loading)[theme()];
  const scale = BigInt(facts.scale);
  const sides = [facts.columns, facts.rows].map((side) => BigInt(side) * scale);
  return {
    image: paint(facts, new Uint8Array(bytes), palette),
    box: toBox([facts.left, facts.top, ...sides]),
    scale,
    bounds: toBox(facts.bounds),
    grid: toBox(facts.grid),
    generation: BigInt(facts.generation),
    first: BigInt(facts.first ?? 0),
    latest: BigInt(facts.latest ?? 0),
    colours: palette.states.map((each) => `rgb(${each})`),
    tag: headers.get("ETag"),
    facts,
  };
}

/**
 * @param {Json} facts
 * @param {Uint8Array} bytes
 * @param {Palette} palette
 */
function paint({ columns, rows, encoding }, bytes, palette) {
  const image = new ImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  const table = packed(encoding === "densities" ? brightened(palette, bytes) : palette.states);
  if (encoding === "bits") {
    const stride = Math.ceil(columns / 8);
    for (let y = 0, at = 0; y < rows; y++) {
      for (let x = 0; x < columns; x++) {
        pixels[at++] = table[(bytes[y * stride + (x >> 3)] >> (7 - (x & 7))) & 1];
      }
    }
  } else {
    for (let at = 0; at < pixels.length; at++) pixels[at] = table[bytes[at]];
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/**
 * Returns the colours of densities, raised so that the fullest pixel of a sparse frame is bright.
 * @param {Palette} palette
 * @param {Uint8Array} levels
 */
function brightened({ densities }, levels) {
  let most = 1;
  for (let at = 0; at < levels.length; at++) if (levels[at] > most) most = levels[at];
  const gain = 2 ** Math.max(Math.round(Math.log2(BRIGHT_LEVEL / most)), 0);
  return densities.map((_, level) => densities[Math.min(level * gain, 255)]);
}

/**
 * Returns colours as an image stores them. The first, the background, is clear.
 * @param {number[][]} colours
 */
function packed(colours) {
  const channels = new Uint8Array(1024);
  channels.set(colours.flatMap((colour, index) => [...colour, index ? 255 : 0]));
  return new Uint32Array(channels.buffer);
}

/**
 * @param {(number | bigint)[]} sides
 * @returns {Box}
 */
function toBox(sides) {
  const [left, top, width, height] = sides.map(BigInt);
  return { left, top, width, height };
}
