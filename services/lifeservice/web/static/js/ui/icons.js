/** Line icons, on a grid of 24 by 24. */

import { svg } from "./dom.js";

const PATHS = {
  back: "M15 5l-7 7 7 7",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  more: "M5 11.5v1M12 11.5v1M19 11.5v1",
  play: "M7 4.5v15l12-7.5z",
  pause: "M7 5h2.5v14H7zM14.5 5H17v14h-2.5z",
  stop: "M6.5 6.5h11v11h-11z",
  next: "M6 6v12l8.5-6zM18 6v12",
  previous: "M18 6v12l-8.5-6zM6 6v12",
  forward: "M4 6.5v11l7.5-5.5zM13 6.5v11l7.5-5.5z",
  pan: "M12 3v18M3 12h18M9.5 5.5L12 3l2.5 2.5M9.5 18.5L12 21l2.5-2.5M5.5 9.5L3 12l2.5 2.5M18.5 9.5L21 12l-2.5 2.5",
  draw: "M4 20l1-4.5L16 4.5a2.1 2.1 0 0 1 3.5 3.5L8.5 19zM14 6.5l3.5 3.5",
  erase: "M9 20h11M9 20l-5-5L14.5 4.5l6 6L11 20M8.5 10.5l6 6",
  select: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M11 4h2M11 20h2M4 11v2M20 11v2",
  stamp: "M5 20h14M5 17v-3h4.5l.5-4.5a3.2 3.2 0 1 1 4 0l.5 4.5H19v3z",
  undo: "M8.5 5L4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H10",
  rotate: "M20 4v5h-5M19.5 9A8 8 0 1 0 20 13.5",
  flip: "M12 3v18M8.5 7v10H3zM15.5 7v10H21z",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M10 10h4v4h-4z",
  follow: "M12 2.5V7M12 17v4.5M2.5 12H7M17 12h4.5M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14M12 12v.01",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  paste: "M8 5H5v16h14V5h-3M8 3h8v4H8z",
  crop: "M7 2.5V17h14.5M2.5 7H17v14.5",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5L20 20",
  census: "M5 20v-7M12 20V4M19 20V9",
  download: "M12 4v11M7.5 10.5L12 15l4.5-4.5M4 16v4h16v-4",
  fork: "M7 8v8M17 9c0 4.5-10 2-10 7M7 3a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M7 16a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M17 4a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
  link: "M10 14a4 4 0 0 0 5.7 0l3.2-3.2a4 4 0 0 0-5.7-5.7L12 6.3M14 10a4 4 0 0 0-5.7 0l-3.2 3.2a4 4 0 0 0 5.7 5.7l1.2-1.2",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  keys: "M3 6h18v12H3zM7 10v.01M12 10v.01M17 10v.01M8 14.5h8",
  rule: "M4 7h16M4 17h16M9 4.5v5M15 14.5v5",
  feed: "M3 12h4l2.5-7 5 14 2.5-7h4",
  theme:
    "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17v17M12 8.5l4-3M12 13.5l7.3-5.5M12 18.5l8.3-6",
  meal: "M3.5 12h17a8.5 8 0 0 1-17 0M9 8.5c-1.5-2 1.5-2.5 0-4.5M14.5 8.5c-1.5-2 1.5-2.5 0-4.5",
  drop: "M12 3.5c3.5 4 6 7 6 10.5a6 6 0 0 1-12 0c0-3.5 2.5-6.5 6-10.5",
  ball: "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17M6 6c3.5 3.5 3.5 8.5 0 12M18 6c-3.5 3.5-3.5 8.5 0 12",
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5",
  clock: "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17M12 7.5V12l3 2",
  bulb: "M9.5 20.5h5M9 17v-2.2a6 6 0 1 1 6 0V17z",
  egg: "M12 3c3.5 0 6.5 6.5 6.5 11a6.5 6.5 0 0 1-13 0C5.5 9.5 8.5 3 12 3",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: `icon icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
