/** Whether the service can be reached. */

import { Channel, sleep } from "../tasks.js";
import { authorization } from "./token.js";

/** @typedef {"connecting" | "live" | "lost" | "signed-out"} Status */

const PROBE_MS = { connecting: 500, live: 5000, lost: 1000, "signed-out": 2000 };
const PROBE_TIMEOUT_MS = 8000;

export const connection = {
  /** @type {Status} */
  status: "connecting",
  /** The feed's end, at the last probe. */
  position: 0,
  /** @type {Channel<Status>} */
  changes: new Channel(),
};

/** @param {Status} status */
export function setStatus(status) {
  if (status === connection.status) return;
  connection.status = status;
  connection.changes.tell(status);
}

/** Asks for the feed's position, which needs both the server and its store. */
export async function probe() {
  try {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    const response = await fetch("api/position", { headers: authorization(), signal });
    if (response.ok) connection.position = (await response.json()).position;
    setStatus(response.ok ? "live" : response.status === 401 ? "signed-out" : "lost");
  } catch {
    setStatus("lost");
  }
}

export async function keepProbing() {
  for (let probed = -Infinity; ; await sleep(250)) {
    const isIdle = document.hidden && connection.status === "live";
    if (!isIdle && performance.now() - probed >= PROBE_MS[connection.status]) {
      await probe();
      probed = performance.now();
    }
  }
}

/** @returns {Promise<void>} */
export function whenLive() {
  return new Promise((resolve) => {
    if (connection.status === "live") return resolve();
    const waiting = new AbortController();
    connection.changes.listen((status) => {
      if (status !== "live") return;
      waiting.abort();
      resolve();
    }, waiting.signal);
  });
}
