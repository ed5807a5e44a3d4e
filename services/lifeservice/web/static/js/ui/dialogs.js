/** Dialogs and passing messages. */

import { ApiError, warnings } from "../service/api.js";
import { iconButton } from "./controls.js";
import { fill, h } from "./dom.js";

/** @import {Child} from "./dom.js" */

const TOAST_MS = 6000;
const toasts = h("div", { class: "toasts", role: "status", popover: "manual" });

/**
 * @param {string} message
 * @param {"note" | "warning" | "error"} [tone]
 */
export function toast(message, tone = "note") {
  const shown = h("p", `toast ${tone}`, message);
  fill(toasts, shown);
  document.body.append(toasts);
  toasts.showPopover(); // Only the top layer is above a dialog.
  setTimeout(() => shown.remove(), tone === "note" ? TOAST_MS / 2 : TOAST_MS);
}

/**
 * Opens a dialog, which is removed when it closes. `signal` is aborted then.
 * @param {string} title
 * @param {Child[]} children
 */
export function openDialog(title, ...children) {
  const open = new AbortController();
  const element = h("dialog", { "aria-label": title, closedby: "any" });
  const close = () => element.close();
  const header = h("header", {}, h("h2", {}, title), iconButton("close", "Close", close));
  fill(element, header, ...children);
  element.addEventListener("close", () => {
    open.abort();
    element.remove();
  });
  addEventListener("hashchange", close, { signal: open.signal });
  document.body.append(element);
  element.showModal();
  return { element, close, signal: open.signal };
}

/**
 * Opens a form. It closes once `submit` succeeds, and else shows what the service said.
 * @param {string} title
 * @param {string} action The text of its button.
 * @param {Child[]} children
 * @param {(values: Record<string, string>) => Promise<unknown>} submit Blank fields are left out.
 */
export function openForm(title, action, children, submit) {
  const problem = h("p", { class: "problem", role: "alert" });
  const go = h("button", `button ${action === "Delete" ? "danger" : "primary"}`, action);
  const form = h("form", {}, h("div", "body", ...children), h("footer", {}, problem, go));
  const dialog = openDialog(title, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (go.ariaBusy === "true") return;
    go.ariaBusy = "true";
    try {
      await submit(valuesOf(form));
      dialog.close();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      problem.textContent = error.message;
    } finally {
      go.ariaBusy = "false";
    }
  });
  const first = form.querySelector("[autofocus]");
  if (first instanceof HTMLInputElement) first.select();
  return dialog;
}

/**
 * Returns a form's filled text fields. Names that start with a colon are the page's own.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export function valuesOf(form) {
  const texts = [...new FormData(form)].flatMap(([name, value]) =>
    typeof value === "string" && value.trim() && name[0] !== ":" ? [[name, value.trim()]] : [],
  );
  return Object.fromEntries(texts);
}

/** Shows the user the service's warnings, and any of its errors that nothing else has handled. */
export function showProblems() {
  warnings.listen((texts) => toast(texts.join("\n"), "warning"));
  // An error is about the page that is being left. A warning is about the one that opens.
  addEventListener("hashchange", () => toasts.querySelector(".error")?.remove());

  /**
   * @param {Event} event
   * @param {unknown} error
   */
  function show(event, error) {
    const isAbort = error instanceof DOMException && error.name === "AbortError";
    if (error instanceof ApiError) toast(error.message, "error");
    if (error instanceof ApiError || isAbort) event.preventDefault();
  }
  addEventListener("error", (event) => show(event, event.error));
  addEventListener("unhandledrejection", (event) => show(event, event.reason));
}
