/**
 * Moves a view through time. A step's way through the log takes longer than a frame, so a small
 * world is shown ahead of its steps, and each second one step makes up the generations shown.
 */

import { ApiError, inTurn, json, outcome, path, start, store } from "../service/api.js";
import { onChange } from "../service/feed.js";
import { Channel, sleep } from "../tasks.js";
import { clamp } from "./camera.js";

/** @import {FeedRecord} from "../types.js" */
/** @import {View} from "./view.js" */

export const SPEEDS = [1, 5, 15, 30, 60, 250, 1000, 10_000, 100_000];

const SAVE_MS = 1000;
const FRAME_MS = 15;
const LARGE_STEPS_A_SECOND = 4;

export class Player {
  /** Generations a second. */
  speed = 30;
  /** @type {Channel<void>} */
  changes = new Channel();
  /** @type {{at: number, speed?: number, until?: bigint} | null} With `until`, it only watches. */
  #clock = null;
  #timer = 0;

  #unsaved = 0;
  #savedAt = 0;

  /**
   * @param {View} view
   * @param {string} uid
   */
  constructor(view, uid) {
    this.view = view;
    const { signal } = view;
    view.frames.listen(() => this.#afterFrame(), signal);
    view.failures.listen((error) => {
      this.#clock = null;
      this.#show(null);
      if (error.code !== "not_found") reportError(error);
    }, signal);
    onChange((record) => record.uid === uid && !this.#watch(record), view.refresh, signal);
    signal.addEventListener("abort", () => this.pause());
  }

  get isPlaying() {
    return this.#clock !== null && this.#clock.until === undefined;
  }

  /** Whether the user has gone back. Playing another tab's steps a moment late is not that. */
  get isInThePast() {
    return this.view.isPast && this.#clock?.until === undefined;
  }

  /** The generation that is shown, or is about to be. */
  get generation() {
    return this.view.generation ?? this.view.frame.generation;
  }

  play() {
    if (this.isPlaying || this.view.signal.aborted) return;
    this.#savedAt = performance.now();
    this.#clock = { at: this.#savedAt - 1000 / this.speed };
    this.#tick();
    this.changes.tell();
  }

  /** Stops, and resolves once the world has been stepped as far as was shown. */
  async pause() {
    const { view, isPlaying } = this;
    const wasWatching = this.#clock?.until !== undefined;
    this.#clock = null;
    if (wasWatching) this.#show(null);
    this.changes.tell();
    if (isPlaying && view.generation !== null) await this.#stepTo(view.generation);
    await inTurn(view.name, async () => {});
  }

  toggle() {
    return this.isPlaying ? this.pause() : this.play();
  }

  /** @param {bigint | null} generation Null is the present. */
  goTo(generation) {
    this.pause();
    this.view.hurry();
    const { first, latest } = this.view.frame;
    this.#show(
      generation === null || generation >= latest ? null : clamp(generation, first, latest),
    );
  }

  /** Goes one generation on, which steps the world if this is its present. */
  next() {
    const target = this.generation + 1n;
    this.pause();
    if (!this.view.isPast && !this.view.frame.facts.can_preview) return this.step(1);
    this.#stepTo(target);
    this.#show(target);
  }

  /**
   * Has the workers step the world, and shows them at it.
   * @param {number | string} generations
   * @param {Record<string, boolean>} [options]
   */
  async step(generations, options) {
    await this.pause();
    const id = await start(this.view.name, "step", { generations, ...options });
    this.#show(null);
    outcome(id, this.view.signal);
  }

  async cancel() {
    this.pause();
    await start(this.view.name, "cancel");
  }

  /** @param {bigint | null} generation */
  #show(generation) {
    this.view.generation = generation;
    this.view.mayBeAhead = this.isPlaying || this.#unsaved > 0;
    this.view.refresh();
    this.changes.tell();
  }

  #afterFrame() {
    const { view } = this;
    if (this.#clock) return this.#tickWhenDue();
    if (!this.#unsaved && view.generation === view.frame.latest) view.generation = null;
  }

  #tickWhenDue() {
    if (!this.#clock) return;
    const { at, speed = this.speed } = this.#clock;
    clearTimeout(this.#timer);
    const due = at + Math.max(1000 / speed, FRAME_MS);
    this.#timer = setTimeout(() => this.#tick(), due - performance.now());
  }

  /** Asks for the generation that the clock has reached. A slow viewer so skips frames. */
  #tick() {
    const [clock, now] = [this.#clock, performance.now()];
    if (!clock) return;
    const { speed = this.speed, until } = clock;
    const count = clamp(Math.floor(((now - clock.at) * speed) / 1000), 1, Math.ceil(speed / 4));
    clock.at = Math.max(clock.at + (1000 * count) / speed, now - 1000 / speed);
    const target = this.generation + BigInt(count);
    const { latest, facts } = this.view.frame;
    if (until !== undefined && target >= until) {
      this.#clock = null;
      this.#show(null);
    } else if (until !== undefined || target <= latest) {
      this.#show(target);
    } else if (facts.can_preview && (!facts.running || this.#unsaved || this.view.generation)) {
      this.#show(target);
      if (!this.#unsaved && now > this.#savedAt + SAVE_MS) this.#stepTo(target);
    } else if (!this.#unsaved) {
      this.#stepOnWorkers();
    }
  }

  /** Plays a world that is too large to show ahead, or that someone else is stepping. */
  async #stepOnWorkers() {
    const count = Math.ceil(this.speed / LARGE_STEPS_A_SECOND);
    const target = this.view.frame.latest + BigInt(count);
    const isOurs = !this.view.frame.facts.running;
    if (this.view.generation !== null) this.#show(null);
    if (isOurs) await this.#stepTo(target, sleep((1000 * count) / this.speed));
  }

  /**
   * Steps the world to a generation, unless it is there. Two tabs that play so never add up.
   * @param {bigint} target
   * @param {Promise<unknown>} [rest] To wait for before the next step.
   */
  async #stepTo(target, rest) {
    this.#unsaved++;
    this.#savedAt = performance.now();
    try {
      const { view } = this;
      const isThere = await inTurn(view.name, () => stepTo(view.name, target, this.speed));
      // From here the view follows the present, even if a step comes before the next frame.
      if (isThere && !this.#clock && view.generation === target) view.generation = null;
      await rest;
    } catch (error) {
      this.#clock = null;
      this.#show(null);
      throw error;
    } finally {
      this.#unsaved--;
      this.view.refresh();
    }
  }

  /**
   * Plays through a step that another tab's player sent. Returns whether the record is dealt with.
   * @param {FeedRecord} record
   */
  #watch({ type, data, metadata: { speed } }) {
    const { generation, frame } = this.view;
    const isWatching = this.#clock?.until !== undefined;
    const isLive = !this.#clock && generation === null && frame.facts.can_preview;
    if (!SPEEDS.includes(speed) || !(isWatching || isLive)) return false;
    if (type !== "StepFinished") return true;
    const until = BigInt(data.generation);
    const behind = until - this.generation;
    if (behind <= 0n) return false;
    if (behind > 3 * speed) {
      this.goTo(null);
    } else {
      this.#clock = { at: this.#clock?.at ?? performance.now(), speed, until };
      this.#tickWhenDue();
    }
    return true;
  }
}

/**
 * Returns whether the world is now at that generation, and not past it.
 * @param {string} name
 * @param {bigint} target
 * @param {number} speed Stored with the step, so that other tabs can play it as fast.
 */
async function stepTo(name, target, speed) {
  for (;;) {
    const { state } = await json(path`entities/${name}/status`);
    const generations = target - BigInt(state.generation);
    if (generations <= 0n) return generations === 0n;
    const step = { command: "step", generations, metadata: { speed } };
    try {
      await outcome(await store(path`entities/${name}/commands`, step, state.version));
      return true;
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "conflict")) throw error;
    }
  }
}
