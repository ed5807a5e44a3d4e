/** Requests to the API. Reads and commands outlast a lost connection, and are then sent again. */

import { queryString } from "../address.js";
import { Channel, Queue, sleep } from "../tasks.js";
import { setStatus, whenLive } from "./connection.js";
import { parse, stringify } from "./json.js";
import { authorization } from "./token.js";

/** @import {Json, State} from "../types.js" */

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {Json} [query]
 * @property {Json} [body]
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 */

const RETRY_MS = 500;
const PASSING = [401, 429, 502, 503, 504];

/** @type {Channel<string[]>} What the service warns of in a command that it has stored. */
export const warnings = new Channel();

/** The service's answer that something cannot be done. Its message is for the user. */
export class ApiError extends Error {
  /** @param {{code: string, message: string}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/**
 * Returns an API path, with each inserted value made safe: path`entities/${name}`.
 * @param {TemplateStringsArray} parts
 * @param {string[]} values
 */
export function path(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/**
 * Makes a request until it is answered, so it must be safe to repeat.
 * @param {string} route
 * @param {Options} [options]
 * @returns {Promise<{headers: Headers, bytes: ArrayBuffer}>}
 */
export async function request(route, { query = {}, body, headers, signal, method } = {}) {
  for (; ; await sleep(RETRY_MS)) {
    await whenLive();
    const init = {
      method: method ?? (body ? "POST" : "GET"),
      headers: { ...authorization(), "Content-Type": "application/json", ...headers },
      body: body && stringify(body),
      signal,
    };
    let response, bytes;
    try {
      response = await fetch(`api/${route}${queryString(query)}`, init);
      bytes = await response.arrayBuffer();
    } catch {
      signal?.throwIfAborted();
      setStatus("lost");
      continue;
    }
    const warned = response.headers.get("Lifectl-Warnings");
    if (warned) warnings.tell(parse(warned));
    if (response.status < 400) return { headers: response.headers, bytes };
    if (response.status === 401) setStatus("signed-out");
    if (!PASSING.includes(response.status)) throw errorOf(response, bytes);
  }
}

/**
 * @param {Response} response
 * @param {ArrayBuffer} bytes
 */
function errorOf(response, bytes) {
  const isOurs = response.headers.get("Content-Type") === "application/json";
  const fallback = { code: "internal", message: `The server answered ${response.status}.` };
  return new ApiError(isOurs ? parse(new TextDecoder().decode(bytes)).error : fallback);
}

/**
 * @param {string} route
 * @param {Options} [options]
 */
export async function text(route, options) {
  return new TextDecoder().decode((await request(route, options)).bytes);
}

/**
 * @param {string} route
 * @param {Options} [options]
 */
export async function json(route, options) {
  return parse(await text(route, options));
}

/**
 * @param {string} route
 * @param {Options} [options]
 */
export async function lines(route, options) {
  return (await text(route, options)).split("\n").filter(Boolean).map(parse);
}

/**
 * Stores a command, and returns its id. Every try has the same key, so it takes effect once.
 * @param {string} route
 * @param {Json} body
 * @param {number} [expectedVersion]
 * @returns {Promise<string>}
 */
export async function store(route, body, expectedVersion) {
  const random = crypto.getRandomValues(new BigUint64Array(2));
  const headers = {
    "Idempotency-Key": `web-${random[0].toString(36)}${random[1].toString(36)}`,
    "If-Match": expectedVersion ? `"${expectedVersion}"` : "*",
    Prefer: "respond-async",
  };
  return (await json(route, { body, headers })).id;
}

/**
 * @param {string} id
 * @param {AbortSignal} [signal]
 * @returns {Promise<State>}
 */
export function outcome(id, signal) {
  return json(path`outcomes/${id}`, { signal });
}

/** @type {Map<string, Queue>} */
const queues = new Map();

/**
 * Does work on an entity once this tab's earlier work on it has ended, so commands keep their order.
 * @template T
 * @param {string} name
 * @param {() => Promise<T>} work
 */
export function inTurn(name, work) {
  const queue = queues.get(name) ?? new Queue();
  queues.set(name, queue);
  return queue.run(work);
}

/**
 * Sends a command after this tab's earlier ones to the entity, and returns the state it led to.
 * @param {string} name
 * @param {string} command
 * @param {Json} [fields]
 */
export function send(name, command, fields = {}) {
  const route = path`entities/${name}/commands`;
  return inTurn(name, async () => outcome(await store(route, { command, fields })));
}

/**
 * Stores a command at once, and does not wait for it: for long work, and for cancelling that.
 * @param {string} name
 * @param {string} command
 * @param {Json} [fields]
 */
export function start(name, command, fields = {}) {
  return store(path`entities/${name}/commands`, { command, fields });
}

/**
 * @param {string} kind
 * @param {string} name
 * @param {Json} fields
 */
export async function create(kind, name, fields) {
  return outcome(await store("entities", { kind, name, fields }));
}

/**
 * Returns a file as a command's field.
 * @param {Blob} file
 * @returns {Promise<{$base64: string}>}
 */
export function fileField(file) {
  return new Promise((resolve, reject) => {
    if (file.size > 6e6) {
      const message = "That file is over 6 MB. Open it with: lifectl life new NAME FILE";
      throw new ApiError({ code: "too_large", message });
    }
    const reader = new FileReader();
    reader.onload = () => resolve({ $base64: `${reader.result}`.replace(/^.*,/, "") });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
