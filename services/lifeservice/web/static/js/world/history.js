/** What a world's timeline shows: its steps and edits that still stand, and its population. */

import { ApiError, json, lines, path } from "../service/api.js";
import { records } from "../service/feed.js";
import { Channel, coalesced } from "../tasks.js";

/** @import {Json} from "../types.js" */
/** @import {Player} from "./player.js" */

/** @typedef {{generation: bigint, population: number}} Sample */

const TYPES = ["Created", "StepFinished", "EditFinished", "Undone"];
const SAMPLES = 400;
/** Past this many cells times generations, only the populations in the events are shown. */
const MOST_CELL_UPDATES = 2e10;

export class History {
  /** @type {(Sample & {type: string})[]} */
  marks = [];
  /** @type {Sample[]} Computed by the server, and then added to from the frames that are played. */
  #samples = [];
  #version = 0;
  /** @type {Channel<void>} */
  changes = new Channel();

  /**
   * @param {Player} player
   * @param {string} uid
   */
  constructor(player, uid) {
    const { view } = player;
    const { name, signal } = view;
    const sample = coalesced(
      () => this.#sample(player),
      signal,
      (took) => 1000 + 4 * took,
    );
    /** @type {Json[] | null} The records that come before the stored ones have been read. */
    let early = [];
    records.listen((record) => {
      if (record.uid !== uid || !TYPES.includes(record.type)) return;
      if (early) early.push(record);
      else this.#add(record);
      sample();
    }, signal);
    lines(path`entities/${name}/events`, { query: { type: TYPES }, signal }).then((stored) => {
      for (const event of [...stored, ...(early ?? [])]) this.#add(event);
      early = null;
      sample();
    });
    view.frames.listen(({ generation, latest, facts }) => {
      const last = this.#samples.at(-1)?.generation ?? -1n;
      if (generation < latest || generation <= last) return;
      this.#samples.push({ generation, population: Number(facts.population) });
      if (this.#samples.length > 4 * SAMPLES) this.#samples = thinned(this.#samples);
    }, signal);
  }

  /** The population over time, in order. */
  get curve() {
    const all = [...this.#samples, ...this.marks];
    return all.sort((one, other) => Number(one.generation - other.generation));
  }

  /** @param {Json} event */
  #add({ type, version, data }) {
    if (version <= this.#version) return;
    this.#version = version;
    const generation = BigInt(data.generation);
    const isEmptyStep = type === "StepFinished" && generation === this.marks.at(-1)?.generation;
    if (type === "Undone") this.marks.pop();
    else if (!isEmptyStep)
      this.marks.push({ type, generation, population: Number(data.population) });
    if (type !== "StepFinished") {
      this.#samples = this.#samples.filter((each) => each.generation < generation);
    }
    this.changes.tell();
  }

  /** @param {Player} player */
  async #sample({ isPlaying, view: { name, frame, signal } }) {
    const { grid, first, facts } = frame;
    const [version, last] = [this.#version, this.marks.at(-1)?.generation ?? first];
    const cells = Math.max(Number(grid.width * grid.height), Number(facts.population));
    if (isPlaying || last === first || cells * Number(last - first) > MOST_CELL_UPDATES) return;
    try {
      const query = { samples: SAMPLES, last };
      /** @type {Json[]} */
      const found = await json(path`worlds/${name}/populations`, { query, signal });
      if (version !== this.#version) return;
      this.#samples = found.map((each) => ({
        generation: BigInt(each.generation),
        population: Number(each.population),
      }));
      this.changes.tell();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error; // The events' own populations will do.
    }
  }
}

/**
 * Keeps one sample for each equal stretch of generations.
 * @param {Sample[]} samples
 */
function thinned(samples) {
  const stretch =
    (samples[samples.length - 1].generation - samples[0].generation) / BigInt(SAMPLES) + 1n;
  return samples.filter(
    ({ generation }, at) => !at || generation / stretch !== samples[at - 1].generation / stretch,
  );
}
