// Keeps a click from landing on a notice or broadcast that the user did not aim at.
import { all } from "./page.js";

export const ROWS = "[data-notice], [data-broadcast]";
const AIMING = 3000, JUST_MOVED = 500;
let movedAt = 0, pressedUntil = 0, ownUntil = 0;

/** Whether a change that came at `since` must wait. A pointer at rest holds it up only briefly. */
export function mustWait(since) {
  const now = performance.now();
  const isAiming = movedAt && now > ownUntil && now < Math.max(movedAt, since) + AIMING;
  return now < pressedUntil || (isAiming && document.querySelector(`:is(${ROWS}):hover`));
}

/** What follows from the user's own click shows at once. */
export function userActed() {
  [movedAt, ownUntil] = [0, performance.now() + 1500];
}

/** Make a change. The rows that it moves or adds take no click for a moment. */
export function guardingRows(change) {
  const topOf = (row) => Math.round(row.getBoundingClientRect().top);
  const before = new Map(all(ROWS).map((row) => [row, topOf(row)]));
  change();
  for (const row of all(ROWS).filter((row) => before.get(row) !== topOf(row))) {
    row.animate({ pointerEvents: ["none", "none"] }, JUST_MOVED);
  }
}

addEventListener("pointermove", ({ pointerType }) => {
  movedAt = pointerType === "touch" ? 0 : performance.now();
}, true);
// A native menu can swallow the end of a press, and the click comes just after that end.
const PRESS = { pointerdown: 10_000, pointerup: 80, pointercancel: 80, contextmenu: 80 };
for (const [name, lasts] of Object.entries(PRESS)) {
  addEventListener(name, () => (pressedUntil = performance.now() + lasts), true);
}

// However slow a double click is, its second half is not for the row that has filled the gap.
addEventListener("click", (event) => {
  if (event.detail === 2 && event.target.closest?.(`:is(${ROWS}, .nb li) [hx-post]`)) event.preventDefault();
}, true);
