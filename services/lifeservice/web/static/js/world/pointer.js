/** The mouse and touch. One pointer uses the tool; two fingers, or another button, move the view. */

/** @import {Editor} from "./editor.js" */

/**
 * @param {HTMLCanvasElement} canvas It fills the window.
 * @param {Editor} editor
 */
export function listenToPointers(canvas, editor) {
  const { camera } = editor.view;
  /** @type {Map<number, {x: number, y: number}>} */
  const down = new Map();
  let isPanning = false;

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, { x: event.clientX, y: event.clientY });
    isPanning = editor.tool === "pan" || event.button !== 0 || down.size > 1;
    if (isPanning) editor.abandon();
    else editor.press(camera.cellAt(event.clientX, event.clientY));
  });

  canvas.addEventListener("pointermove", (event) => {
    if (isPanning && down.has(event.pointerId)) {
      const before = grip([...down.values()]);
      down.set(event.pointerId, { x: event.clientX, y: event.clientY });
      const after = grip([...down.values()]);
      camera.drag(after.x - before.x, after.y - before.y);
      if (before.reach && after.reach) {
        camera.zoomBy(Math.log2(after.reach / before.reach), after.x, after.y);
      }
    } else if (down.has(event.pointerId)) {
      down.set(event.pointerId, { x: event.clientX, y: event.clientY });
    }
    editor.move(down.size > 1 ? null : camera.cellAt(event.clientX, event.clientY));
  });

  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    canvas.addEventListener(type, (event) => {
      down.delete(event.pointerId);
      if (type === "pointerup") editor.release();
      else editor.abandon();
    });
  }
  canvas.addEventListener("pointerleave", () => editor.move(null));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a touchpad comes as small turns of the wheel with Ctrl.
      const pixels = event.deltaY * (event.deltaMode ? 32 : event.ctrlKey ? 4 : 1);
      camera.zoomBy(-pixels / 240, event.clientX, event.clientY);
    },
    { passive: false },
  );
}

/**
 * Returns the middle of the first two pointers, and how far apart they are.
 * @param {{x: number, y: number}[]} points
 */
function grip([one, other = one]) {
  const reach = Math.hypot(one.x - other.x, one.y - other.y);
  return { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2, reach };
}
