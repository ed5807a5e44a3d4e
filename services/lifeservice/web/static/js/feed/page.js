/** The feed and the workers, live. */

import { queryString, replaceAddress } from "../address.js";
import { json, lines } from "../service/api.js";
import { records } from "../service/feed.js";
import { coalesced } from "../tasks.js";
import { button } from "../ui/controls.js";
import { arrange, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { recordRow } from "./records.js";
import { workersColumn } from "./workers.js";

/** @import {FeedRecord} from "../types.js" */

const SHOWN = 150;
const KEPT = 2000;

/**
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 */
export function feedPage(query, signal) {
  const only = query.get("name");
  /** @type {FeedRecord[]} Oldest first. */
  let kept = [];
  /** @type {WeakMap<FeedRecord, HTMLElement>} */
  const rows = new WeakMap();
  /** @type {number | null} How many records have come since the list was paused. */
  let held = null;

  const list = h("div", "records");
  const empty = h("p", "empty muted", "No events yet. They appear here as they are committed.");
  const filter = h("input", {
    type: "search",
    placeholder: "Name, kind or type",
    "aria-label": "Filter events",
    value: query.get("filter"),
  });
  const pause = button("Pause", () => {
    held = held === null ? 0 : null;
    show();
  });

  const show = coalesced(
    async () => {
      pause.textContent = held === null ? "Pause" : `Resume (${counted(held, "new event")})`;
      if (held) return;
      const words = filter.value.toLowerCase().split(/\s+/);
      const wanted = kept.filter(({ name, kind, type }) =>
        words.every((word) => `${name} ${kind} ${type}`.toLowerCase().includes(word)),
      );
      const shown = wanted.slice(-SHOWN).map((record) => {
        const row = rows.get(record) ?? recordRow(record);
        rows.set(record, row);
        return row;
      });
      arrange(list, shown.length ? shown.reverse() : [empty]);
    },
    signal,
    () => 100,
  );
  filter.addEventListener("input", () => {
    held = null;
    replaceAddress(`#/feed${queryString({ name: only, filter: filter.value || null })}`);
    show();
  });

  records.listen((record) => {
    if (record.version === null) kept = corrected(kept, record);
    if (only && record.name !== only) return;
    if (record.position > (kept.at(-1)?.position ?? 0)) kept.push(record);
    if (kept.length > 2 * KEPT) kept = kept.slice(-KEPT);
    if (held !== null) held++;
    show();
  }, signal);

  latestRecords(only, signal).then((stored) => {
    const last = stored.at(-1)?.position ?? 0;
    kept = [...stored.slice(-KEPT), ...kept.filter((record) => record.position > last)];
    show();
  });

  const about = only
    ? h("p", "muted", `The events of ${only}. `, h("a", { href: "#/feed" }, "Show all"))
    : h(
        "p",
        "muted",
        "Every event, in the order it was committed. All state is folded from these.",
      );
  const heading = h("div", {}, h("h1", {}, "Feed"), about);
  return h(
    "div",
    "page",
    h("header", "heading wrap", heading, h("div", "row", filter, pause)),
    h("div", "with-aside", h("section", "panel flush", list), workersColumn(signal)),
  );
}

/**
 * Returns the records as the feed now has them, after a rename or a deletion.
 * @param {FeedRecord[]} kept
 * @param {FeedRecord} news
 */
function corrected(kept, { uid, name, type }) {
  if (type === "Deleted") return kept.filter((record) => record.uid !== uid);
  return kept.map((record) => (record.uid === uid ? { ...record, name } : record));
}

/**
 * Reads ever further back from the feed's end, until there are enough records to show.
 * @param {string | null} name
 * @param {AbortSignal} signal
 * @returns {Promise<FeedRecord[]>}
 */
async function latestRecords(name, signal) {
  const { position } = await json("position", { signal });
  for (let span = 2 * SHOWN; ; span *= 8) {
    const after = Math.max(position - span, 0);
    const found = await lines("events", { query: { after, name }, signal });
    if (after === 0 || found.length >= SHOWN) return found;
  }
}
