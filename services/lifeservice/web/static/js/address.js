/** The page's address, which is all in the fragment: `#/world/gun?generation=30`. */

/** @import {Json} from "./types.js" */

export function currentAddress() {
  const [path, query] = location.hash.slice(1).split("?");
  const [section = "", name] = path.split("/").filter(Boolean);
  // URLSearchParams decodes what decodeURIComponent would throw at.
  const decoded = name && new URLSearchParams(`name=${name}`).get("name");
  return { section, name: decoded, query: new URLSearchParams(query) };
}

/**
 * @param {{kind: string, name: string | null}} entity
 * @param {Json} [query]
 */
export function linkTo({ kind, name }, query = {}) {
  const text = queryString(query);
  return `#/${encodeURIComponent(kind)}/${encodeURIComponent(name ?? "")}${text}`;
}

/**
 * Changes the address without opening the page again.
 * @param {string} link
 */
export function replaceAddress(link) {
  if (link !== location.hash) history.replaceState(null, "", link);
}

/**
 * Returns "?a=1&b=2". Null is left out, and an array repeats its key.
 * @param {Json} query
 */
export function queryString(query) {
  const pairs = Object.entries(query).flatMap(([key, values]) =>
    [values ?? []].flat().map((value) => [key, String(value)]),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}
