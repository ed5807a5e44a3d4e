/**
 * The live feed. A browser opens only six connections to a server, so one tab holds the stream and
 * passes its records to the others.
 */

import { Channel, sleep } from "../tasks.js";
import { connection, probe, whenLive } from "./connection.js";
import { parse } from "./json.js";
import { authorization } from "./token.js";

/** @import {FeedRecord} from "../types.js" */

const SILENCE_MS = 25_000; // The server sends something every ten seconds.

/** @type {Channel<FeedRecord>} */
export const records = new Channel();

const tabs = new BroadcastChannel("lifectl.feed");
let position = 0;

/** Follows the feed from its present end. Call it before reading any state. */
export async function followFeed() {
  tabs.onmessage = ({ data }) => (data ? data.forEach(take) : probe());
  await whenLive();
  position = Math.max(position, connection.position);
  connection.changes.listen(() => {
    position = Math.min(position, connection.position); // The store may have been replaced.
  });
  // Locks exist only on localhost and over TLS.
  if (navigator.locks) navigator.locks.request("lifectl.feed", lead);
  else lead();
}

/**
 * Calls `refresh` when a wanted record comes, and after a lost connection is back.
 * @param {(record: FeedRecord) => boolean} isWanted
 * @param {() => void} refresh
 * @param {AbortSignal} signal
 */
export function onChange(isWanted, refresh, signal) {
  records.listen((record) => isWanted(record) && refresh(), signal);
  connection.changes.listen((status) => status === "live" && refresh(), signal);
}

/** @param {FeedRecord} record */
function take(record) {
  if (record.position <= position) return;
  position = record.position;
  records.tell(record);
}

async function lead() {
  for (; ; await sleep(500)) {
    await whenLive();
    const reading = new AbortController();
    await readStream(reading).catch(() => {});
    reading.abort();
    tabs.postMessage(null);
    await probe();
  }
}

/** @param {AbortController} reading */
async function readStream(reading) {
  const { signal } = reading;
  // A stream can outlast the network without knowing.
  connection.changes.listen(() => reading.abort(), signal);
  const headers = { ...authorization(), Accept: "text/event-stream" };
  const response = await fetch(`api/events?after=${position}`, { headers, signal });
  if (response.status === 400) position = connection.position;
  if (!response.ok || !response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const timer = setTimeout(() => reading.abort(), SILENCE_MS);
    const { value, done } = await reader.read().finally(() => clearTimeout(timer));
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    const fresh = lines.filter((line) => line.startsWith("data: ")).map((l) => parse(l.slice(6)));
    if (fresh.length) tabs.postMessage(fresh);
    fresh.forEach(take);
  }
}
