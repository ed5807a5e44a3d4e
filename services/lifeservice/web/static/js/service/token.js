/** The token. Storage, unlike a cookie, belongs to one port and is never sent by itself. */

const KEY = "lifectl.token";

/** Keeps the token of a sign-in link, and takes it out of the address bar. */
export function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  saveToken(token);
  history.replaceState(null, "", location.pathname);
}

/** @param {string} token */
export function saveToken(token) {
  localStorage.setItem(KEY, token.replace(/[^!-~]/g, ""));
}

/** It is read for each request, so signing in again in one tab signs in all. */
export function authorization() {
  return { Authorization: `Bearer ${localStorage.getItem(KEY)}` };
}
