/** Waiting, and running work one call at a time. */

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Returns a function that starts `work`. Calls made while it runs cause one more run, not many.
 * @param {() => Promise<unknown>} work
 * @param {AbortSignal} signal
 * @param {(took: number) => number} [rest] The least pause after a run that took so long, in ms.
 * @returns {() => void}
 */
export function coalesced(work, signal, rest = () => 0) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted && !signal.aborted) {
      isWanted = false;
      const start = performance.now();
      await work().catch(reportError);
      const pause = rest(performance.now() - start);
      if (pause > 0) await sleep(pause);
    }
    isRunning = false;
  };
}

/** Runs work in the order it was given, each piece after the last has ended. */
export class Queue {
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();

  /**
   * @template T
   * @param {() => Promise<T>} work
   */
  async run(work) {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return await result; // `result` now counts as handled, and the promise returned does not.
  }
}

/**
 * Calls `work` at intervals while the tab is visible.
 * @param {number} milliseconds
 * @param {() => void} work
 * @param {AbortSignal} signal
 */
export function every(milliseconds, work, signal) {
  const timer = setInterval(() => document.hidden || work(), milliseconds);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/**
 * A value that listeners are told of.
 * @template T
 */
export class Channel {
  /** @type {Set<(value: T) => void>} */
  #listeners = new Set();

  /**
   * @param {(value: T) => void} listener
   * @param {AbortSignal} [signal]
   */
  listen(listener, signal) {
    if (signal?.aborted) return;
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  /** @param {T} value */
  tell(value) {
    for (const listener of [...this.#listeners]) listener(value);
  }
}
