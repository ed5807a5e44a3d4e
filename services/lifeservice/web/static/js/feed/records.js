/** A live list of the feed's records, newest first. A row opens to show the whole record. */

import { linkTo } from "../address.js";
import { stringify } from "../service/json.js";
import { fill, h } from "../ui/dom.js";
import { brief, clock } from "../ui/format.js";

/** @import {FeedRecord, Json} from "../types.js" */

const SUMMARY_LENGTH = 160;

/** @param {FeedRecord} record An entity's own events have no position or name. */
export function recordRow(record) {
  const { position, name, kind, type, version, time, data } = record;
  const summary = h(
    "summary",
    {},
    h("span", "position", `${position ?? version}`),
    h("span", "entity", name === null ? "deleted" : name),
    h("span", { class: "type", "data-kind": kind }, type),
    h("span", "data", inBrief(data)),
    h("time", { datetime: time, title: time }, clock(time)),
  );
  const row = h("details", "record", summary);
  const showAll = () => {
    const link = name && linkOf(record);
    fill(row, summary, h("div", "whole", h("pre", {}, stringify(record, 2)), link));
  };
  row.addEventListener("toggle", showAll, { once: true });
  return row;
}

/**
 * Returns a link to a record's entity: to that moment if its page can show it, and else to now.
 * @param {FeedRecord} record
 */
function linkOf(record) {
  const { name, kind, version, data } = record;
  if (kind === "world" && data.generation != null) {
    const href = linkTo(record, { generation: data.generation });
    return h("a", { href }, `Open ${name} at generation ${brief(data.generation)}`);
  }
  if (version === null || kind === "world" || kind === "search") {
    return h("a", { href: linkTo(record) }, `Open ${name}`);
  }
  return h("a", { href: linkTo(record, { at: version }) }, `Open ${name} as it was then`);
}

/** @param {Json} data */
function inBrief(data) {
  const first = ["generation", "population"].filter((key) => key in data);
  const keys = [...new Set([...first, ...Object.keys(data)])];
  const shown = keys.filter((key) => data[key] !== null && data[key] !== false);
  const words = shown.map((key) => `${key} ${stringify(data[key]).replaceAll('"', "")}`);
  return words.join(" · ").slice(0, SUMMARY_LENGTH);
}
