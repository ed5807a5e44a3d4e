/** Starts the page, and opens what the address names. */

import { currentAddress, linkTo } from "./address.js";
import { feedPage } from "./feed/page.js";
import { plainPage } from "./feed/plain.js";
import { acceptDroppedFiles } from "./home/create.js";
import { homePage } from "./home/page.js";
import { petPage } from "./pet/page.js";
import { searchPage } from "./search/page.js";
import { ApiError, json, path } from "./service/api.js";
import { keepProbing } from "./service/connection.js";
import { followFeed, records } from "./service/feed.js";
import { takeTokenFromAddress } from "./service/token.js";
import { buildShell } from "./shell.js";
import { showProblems } from "./ui/dialogs.js";
import { fill, h } from "./ui/dom.js";
import { followTheme } from "./ui/theme.js";
import { worldPage } from "./world/page.js";

const PAGES = new Map(Object.entries({ pet: petPage, search: searchPage, world: worldPage }));

takeTokenFromAddress();
addEventListener("hashchange", takeTokenFromAddress);
followTheme();
showProblems();
const main = buildShell();
let visit = new AbortController();
keepProbing();
await followFeed();
acceptDroppedFiles();
addEventListener("hashchange", open);
open();

async function open() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const { section, name, query } = currentAddress();
  document.title = name ? `${name} · lifectl` : "lifectl";
  main.classList.add("loading");
  try {
    if (name) show(await entityPage(name, query, signal));
    else show(section === "feed" ? feedPage(query, signal) : homePage(signal));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    show(missing(error.message));
  }
}

/** @param {HTMLElement} page */
function show(page) {
  main.classList.remove("loading");
  fill(main, page);
  scrollTo(0, 0);
  const first = page.querySelector("[role=application]");
  (first instanceof HTMLElement ? first : main).focus({ preventScroll: true });
}

/**
 * @param {string} name
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 */
async function entityPage(name, query, signal) {
  const { uid, parent, state } = await json(path`entities/${name}/status`, { signal });
  records.listen((record) => {
    if (record.uid !== uid) return;
    if (record.type === "Renamed" && record.name !== state.name) {
      location.replace(linkTo(record, Object.fromEntries(currentAddress().query)));
    } else if (record.type === "Deleted") {
      visit.abort();
      show(missing(`${name} has been deleted.`));
    }
  }, signal);
  return (PAGES.get(state.kind) ?? plainPage)({ state, uid, parent, query, signal });
}

/** @param {string} message */
function missing(message) {
  const home = h("a", { class: "button primary", href: "#/" }, "Go home");
  return h("div", "panel notice", h("h1", {}, "Nothing here"), h("p", "muted", message), home);
}
