// The list that the bell opens.
import { htmx } from "./htmx.js";
import { make } from "./page.js";
import { direction, language, words } from "./words.js";

let bell, popover;

function place() {
  if (!popover) return;
  const { bottom, left, right } = bell.getBoundingClientRect();
  const room = document.documentElement.clientWidth - popover.offsetWidth - 8;
  const wanted = popover.dir === "rtl" ? left - 8 : right + 8 - popover.offsetWidth;
  popover.style.left = `${Math.max(8, Math.min(wanted, room))}px`;
  // A bell at the foot of a sidebar leaves no room below it.
  popover.style.setProperty("--_top", `${Math.max(8, Math.min(bottom + 6, innerHeight - 320))}px`);
}

function placeholder(url) {
  const list = make("div", { className: "nb-empty", textContent: words.loading });
  const attributes = {
    "hx-get": url,
    "hx-trigger": "load, nb-notices from:document",
    "hx-swap": "outerMorph",
    "hx-sync": "closest .nb-popover:queue last",
    "data-hx-ignore": "",
    "data-hx-disable": "",
  };
  for (const attribute of Object.entries(attributes)) list.setAttribute(...attribute);
  list.addEventListener("nb-failed", () => {
    if (list.dataset.nbStamp) return;
    const link = make("a", { href: bell.href, textContent: words.openCentre });
    list.replaceChildren(make("p", { role: "alert", textContent: words.notLoaded }), link);
  });
  return list;
}

/** Open the list at a link to the centre, with what that link asks for. */
export function openList(opener, href = opener.href) {
  const { pathname, search } = new URL(href, location);
  if (popover) close();
  open(opener, `${pathname}/popover${search}`);
}

function open(opener, url) {
  bell = opener;
  popover = make("div", {
    className: "nb nb-popover", popover: "manual", role: "dialog", ariaLabel: words.notifications, tabIndex: -1,
    lang: language, dir: direction,
  });
  popover.append(placeholder(url));
  (bell.closest("[data-nb-region]") ?? bell).after(popover);
  bell.ariaExpanded = true;
  popover.showPopover();
  place();
  popover.focus();
  htmx.process(popover);
}

function close(refocus) {
  const closing = popover;
  popover = null;
  closing.remove();
  bell.ariaExpanded = false;
  if (refocus) bell.focus();
}

function closeIfOutside({ target }) {
  if (popover && !bell.contains(target) && !target.closest?.(".nb-popover, .nb-toast")) close();
}

// While capturing, so that a host's hx-boost does not follow the bell's link as well.
addEventListener("click", (event) => {
  const control = event.target.closest?.("[data-nb-popover], [data-nb-close]");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  if (popover?.isConnected) close(true);
  else open(control, control.dataset.nbPopover);
}, true);

// A menu's job is done once one of its buttons is pressed.
addEventListener("submit", ({ target }) => target.closest(".nb-menu__items[popover]")?.hidePopover(), true);

addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && popover && !popover.querySelector(":popover-open")) close(true);
});
addEventListener("pointerdown", closeIfOutside);
addEventListener("focusin", closeIfOutside);
addEventListener("resize", place);
addEventListener("scroll", place);
