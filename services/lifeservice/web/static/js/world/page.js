/** A world's page, which fills the window. Its address holds the generation and the view. */

import { linkTo, replaceAddress } from "../address.js";
import { worldFrame } from "../pictures/frames.js";
import { coalesced } from "../tasks.js";
import { field, iconButton, menu } from "../ui/controls.js";
import { openForm } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { askToFork, entityActions } from "../ui/entity-actions.js";
import { number } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { toggleTheme } from "../ui/theme.js";
import { showCensus, showIdentity } from "./analysis.js";
import { Camera } from "./camera.js";
import { Editor } from "./editor.js";
import { askToExport, copy } from "./exporting.js";
import { listenToKeys, showKeys } from "./keys.js";
import { Player } from "./player.js";
import { listenToPointers } from "./pointer.js";
import { keepDrawn } from "./scene.js";
import { cameraRail, optionsBar, toolRail } from "./toolbar.js";
import { transport } from "./transport.js";
import { View } from "./view.js";

/** @import {State, Visit} from "../types.js" */

/** @param {Visit} visit */
export async function worldPage({ state, uid, query, signal }) {
  const [generation, x, y] = ["generation", "x", "y"].map((key) =>
    /^-?\d{1,310}$/.test(query.get(key) ?? "") ? BigInt(`${query.get(key)}`) : null,
  );
  const isPast = generation !== null && generation >= 0 && generation < state.generation;
  const first = { columns: 128, rows: 128, generation: isPast ? generation : null };
  const camera = new Camera();
  camera.resize(innerWidth, innerHeight);
  const view = new View(state.name, await worldFrame(state.name, first, signal), camera, signal);
  view.generation = first.generation;
  const player = new Player(view, uid);
  const editor = new Editor(player);
  if (!view.frame.bounds.width) editor.choose("draw");

  const about = `The world ${state.name}. Press the question mark for its keys.`;
  const canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": about,
  });
  const page = h(
    "div",
    "world",
    canvas,
    titleBar(editor),
    actionsBar(editor, state),
    toolRail(editor),
    optionsBar(editor),
    cameraRail(view),
    readout(editor),
    transport(player, uid),
  );
  // After a click on a button, the space bar should still play, and not press it again.
  page.addEventListener("click", ({ detail }) => {
    if (detail && document.activeElement?.matches(".float button:not([aria-label=More])"))
      canvas.focus();
  });
  view.delays.listen((isSlow) => page.classList.toggle("loading", isSlow));
  const showTool = () => Object.assign(canvas.dataset, { tool: editor.tool });
  editor.changes.listen(showTool);
  showTool();
  keepDrawn(canvas, editor);
  listenToPointers(canvas, editor);
  listenToKeys(editor);

  const remember = coalesced(
    async () => replaceAddress(addressOf(player)),
    signal,
    () => 400,
  );
  for (const channel of [camera.changes, view.frames]) channel.listen(remember);
  camera.isFollowing = query.has("follow");
  if (x !== null && y !== null) camera.goTo({ x, y }, Number(query.get("zoom")) || 0);
  else view.fit();
  return page;
}

/** @param {Player} player */
function addressOf({ generation, view: { name, camera } }) {
  const place = { ...camera.centre, zoom: Number(camera.zoom.toFixed(3)) };
  return linkTo(
    { kind: "world", name },
    { generation, ...place, follow: camera.isFollowing || null },
  );
}

/** @param {Editor} editor */
function titleBar(editor) {
  const { view } = editor;
  const home = h("a", { class: "icon-button", href: "#/", "aria-label": "Home" }, icon("back"));
  const about = h("small", "muted");
  function update() {
    const { facts, grid } = view.frame;
    const size = grid.width || grid.height ? `${grid.width || "∞"}×${grid.height || "∞"} ` : "";
    const text = `${facts.rule} · ${size}${facts.topology}`;
    if (about.textContent !== text) about.textContent = text;
  }
  view.frames.listen(update);
  update();
  return h("header", "float title", home, h("div", {}, h("h1", {}, view.name), about));
}

/**
 * @param {Editor} editor
 * @param {State} state
 */
function actionsBar(editor, state) {
  const { player, view } = editor;
  async function fork() {
    await player.pause();
    askToFork(view.name, { generation: player.generation });
  }
  function changeRule() {
    const note = "From this generation on. Try B36/S23, B2/S/C3 or B3/S2-i34q.";
    const rule = field("Rule", "rule", {
      value: view.frame.facts.rule,
      required: true,
      autofocus: true,
      note,
    });
    openForm("Change the rule", "Change", [rule], (values) => editor.setRule(values.rule));
  }
  const more = menu("more", "More", [
    ["fork", "Fork from here", fork],
    ["rule", "Change the rule", changeRule],
    [
      "link",
      "Copy a link to this view",
      () => copy(new URL(addressOf(player), location.href).href, "link"),
    ],
    ["keys", "Keys", () => showKeys(editor)],
    ["theme", "Switch light and dark", toggleTheme],
    ...entityActions(state),
  ]);
  return h(
    "div",
    "float actions",
    iconButton("search", "Identify", () => showIdentity(editor), "I"),
    iconButton("census", "Count the objects", () => showCensus(editor), "C"),
    iconButton("download", "Export", () => askToExport(editor)),
    more,
  );
}

/**
 * Returns the line that gives the cell under the pointer, and the scale.
 * @param {Editor} editor
 */
function readout(editor) {
  const { camera } = editor.view;
  const element = h("p", "readout");
  function update() {
    const { x, y } = editor.pointer ?? camera.centre;
    const [size, level] = [camera.cellSize, Math.round(-camera.zoom)];
    const cells = level > 13 ? `2^${level}` : number(Number((1 / size).toFixed(level > 3 ? 0 : 1)));
    const scale = size >= 1 ? `${Number(size.toFixed(1))}:1` : `1:${cells}`;
    element.textContent = `${x}, ${y} · ${scale}`;
  }
  for (const channel of [camera.changes, editor.changes]) channel.listen(update);
  return element;
}
