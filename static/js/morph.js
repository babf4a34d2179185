// Changes part of the page without disturbing the reader.
import { internals } from "./htmx.js";
import { all, page, parse } from "./page.js";
import { localise } from "./times.js";

const ITEMS = "[data-notice], [data-broadcast]";
export const isShown = (element) => element?.getClientRects().length > 0;

/** Make `element` like `next`, which is HTML or an element. Focus, menus and typing are kept. */
export function morph(element, next) {
  const fragment = new DocumentFragment();
  fragment.append(next.cloneNode?.(true) ?? parse(next).firstElementChild);
  localise(fragment);
  page.adapt?.(fragment);
  const focused = element.contains(document.activeElement) && document.activeElement;
  const place = focused && all(ITEMS, element).indexOf(focused.closest(ITEMS));
  internals.morph(element, fragment, false);
  if (focused) keepFocus(focused, element, place);
}

// Focus goes to the next item, not to its button: a second Enter must not dismiss it unread.
function keepFocus(focused, element, place) {
  const items = all(ITEMS, element).filter(isShown);
  const nearby = [items[place], items.at(-1), element, ...all("[data-unread-count]"), ...all("main")];
  const heir = [focused, ...nearby].find(isShown);
  if (!heir || heir === document.activeElement) return;
  if (heir.tabIndex < 0) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}

let pressed, release, timer;

/** Resolves when no click or touch is under way, so that nothing moves from under it. */
export const still = () => pressed;

function releaseIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(() => (pressed = release?.()), milliseconds);
}

addEventListener("pointerdown", () => {
  pressed ??= new Promise((resolve) => (release = resolve));
  // A native menu can swallow the end of a press.
  releaseIn(10_000);
}, true);
// The click comes just after the press ends.
for (const end of ["pointerup", "pointercancel", "contextmenu"]) {
  addEventListener(end, () => releaseIn(80), true);
}
