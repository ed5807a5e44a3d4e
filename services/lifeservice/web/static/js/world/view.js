/** Keeps a frame of the wanted generation for the camera. One is asked for at a time. */

import { worldFrame } from "../pictures/frames.js";
import { ApiError } from "../service/api.js";
import { Channel, coalesced } from "../tasks.js";
import { themeChanges } from "../ui/theme.js";
import { clamp } from "./camera.js";

/** @import {Frame} from "../pictures/frames.js" */
/** @import {Json} from "../types.js" */
/** @import {Camera} from "./camera.js" */

const [QUICKEST_POLL_MS, SLOWEST_POLL_MS] = [70, 500];
const SLOW_MS = 500;

export class View {
  /** @type {bigint | null} Null is the present, wherever that moves. */
  generation = null;
  /** Whether the generation may be one that the world has not been stepped to yet. */
  mayBeAhead = false;
  /** @type {Channel<Frame>} */
  frames = new Channel();
  /** @type {Channel<ApiError>} */
  failures = new Channel();
  /** @type {ReturnType<Camera["window"]> | null} */
  #asked = null;
  /** @type {Channel<boolean>} Whether the frame that is asked for is slow to come. */
  delays = new Channel();
  /** @type {AbortController | null} */
  #slow = null;
  #canReuse = false;
  #isCentring = false;
  #timer = 0;
  /** @type {{at: number, took: number} | null} The running step's last round, as it was seen. */
  #round = null;

  /**
   * @param {string} name
   * @param {Frame} frame The first.
   * @param {Camera} camera
   * @param {AbortSignal} signal
   */
  constructor(name, frame, camera, signal) {
    this.name = name;
    this.frame = frame;
    this.camera = camera;
    this.signal = signal;
    this.refresh = coalesced(() => this.#load(), signal);
    camera.changes.listen(() => {
      if (this.#isCentring) return;
      if (!this.#asked || !camera.isServedBy(this.#asked)) this.refresh();
    }, signal);
    themeChanges.listen(() => {
      this.#canReuse = false;
      this.refresh();
    }, signal);
    document.addEventListener("visibilitychange", this.refresh, { signal });
  }

  get isPast() {
    return this.generation !== null && this.generation < this.frame.latest;
  }

  /** Shows the whole grid, or all the live cells along an unbounded axis. */
  fit() {
    const { grid, bounds } = this.frame;
    const [across, down] = [grid.width ? grid : bounds, grid.height ? grid : bounds];
    this.camera.fit({ left: across.left, width: across.width, top: down.top, height: down.height });
  }

  /** Gives up a frame that is slow to come, so that it does not hold up the next. */
  hurry() {
    this.#slow?.abort();
  }

  /**
   * @param {Json} query
   * @param {Frame} [held]
   */
  async #fetch(query, held) {
    const request = new AbortController();
    const timer = setTimeout(() => {
      this.#slow = request;
      this.delays.tell(true);
    }, SLOW_MS);
    try {
      return await worldFrame(
        this.name,
        query,
        AbortSignal.any([this.signal, request.signal]),
        held,
      );
    } finally {
      clearTimeout(timer);
      if (this.#slow) this.delays.tell(false);
      this.#slow = null;
    }
  }

  async #load() {
    const { camera, generation, frame: before } = this;
    const window = camera.window();
    const { isFollowing } = camera;
    const corner = isFollowing ? { left: null, top: null } : {};
    const query = { ...window, ...corner, generation, preview: this.mayBeAhead || null };
    const [held, start] = [this.#canReuse ? this.frame : undefined, performance.now()];
    this.#canReuse = true;
    try {
      this.frame = await this.#fetch(query, held);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (generation === null && error.code !== "not_found") throw error;
      // The world has been renamed or deleted, or else an undo has taken that generation away.
      if (generation !== null) this.failures.tell(error);
      return;
    }
    if (isFollowing && camera.isFollowing && this.frame.bounds.width) {
      this.#isCentring = true;
      camera.fit(this.frame.bounds, camera.zoom);
      this.#isCentring = false;
    }
    this.#asked = isFollowing ? { ...camera.window(), scale: window.scale } : window;
    if (!camera.isServedBy(this.#asked)) this.refresh();
    this.frames.tell(this.frame);
    this.#askAgainIfRunning(this.frame.latest !== before.latest, performance.now() - start);
  }

  /**
   * A step's rounds are not events, so they are polled for: twice a round, and less if it is costly.
   * @param {boolean} hasAdvanced
   * @param {number} took
   */
  #askAgainIfRunning(hasAdvanced, took) {
    const [now, { running }] = [performance.now(), this.frame.facts];
    clearTimeout(this.#timer);
    const waited = now - (this.#round?.at ?? now);
    if (!running) this.#round = null;
    else if (hasAdvanced || !this.#round) this.#round = { at: now, took: waited };
    if (!this.#round || document.hidden) return;
    const period = clamp(Math.max(this.#round.took, waited) / 2, QUICKEST_POLL_MS, SLOWEST_POLL_MS);
    this.#timer = setTimeout(this.refresh, Math.max(period - took, took));
  }
}
