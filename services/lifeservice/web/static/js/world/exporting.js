/** Taking the selection or the world out: to the clipboard, or to a file. */

import { path, request, text } from "../service/api.js";
import { segments } from "../ui/controls.js";
import { openDialog, openForm, toast } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { theme } from "../ui/theme.js";
import { shownCells } from "./analysis.js";

/** @import {Editor} from "./editor.js" */

/** @type {Record<string, string>} */
const EXTENSIONS = { RLE: "rle", Macrocell: "mc", Plaintext: "cells", PNG: "png" };

/** @param {Editor} editor */
export async function copySelection(editor) {
  const query = { ...(await shownCells(editor)), format: "rle" };
  await copy(await text(path`worlds/${editor.view.name}/export`, { query }), "RLE");
}

/**
 * Puts text on the clipboard or, where the browser forbids that, shows it to be copied by hand.
 * @param {string} content
 * @param {string} what
 */
export async function copy(content, what) {
  try {
    await navigator.clipboard.writeText(content);
    toast(`Copied the ${what}.`);
  } catch {
    const area = h("textarea", { readonly: true, rows: 8, "aria-label": what }, content);
    openDialog(`Copy the ${what}`, h("div", "body", area));
    area.select();
  }
}

/** @param {Editor} editor */
export function askToExport(editor) {
  const { name } = editor.view;
  let format = "";
  const formats = segments("Format", Object.keys(EXTENSIONS), (option) => {
    format = EXTENSIONS[option];
  });
  const what = editor.selection ? "The selection" : "The whole world";
  const about = h("p", "muted", `${what}, at the generation that is shown.`);
  openForm(`Export ${name}`, "Download", [about, formats], async () => {
    const query = { ...(await shownCells(editor)), format, theme: theme() };
    const { bytes } = await request(path`worlds/${name}/export`, { query });
    const href = URL.createObjectURL(new Blob([bytes]));
    h("a", { href, download: `${name}-${query.generation}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
