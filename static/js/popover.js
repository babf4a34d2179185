// The list that the bell opens, and what following a notice's link does.
import { request } from "./actions.js";
import { morph, still } from "./morph.js";
import { make, parse } from "./page.js";

export const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
let bell, popover;

/** Draw `list` again from `url`, in this browser's time zone. Says whether that worked. */
export async function load(list, url) {
  const answer = await request("GET", url, { values: { zone } });
  const next = answer.ok && parse(answer.text).querySelector("[data-nb-refresh]");
  await still();
  if (next) morph(list, next);
  return Boolean(next);
}

function place() {
  if (!popover) return;
  const { bottom, right } = bell.getBoundingClientRect();
  const room = document.documentElement.clientWidth - popover.offsetWidth - 8;
  popover.style.left = `${Math.max(8, Math.min(right + 8 - popover.offsetWidth, room))}px`;
  // A bell at the foot of a sidebar leaves no room below it.
  popover.style.setProperty("--_top", `${Math.max(8, Math.min(bottom + 6, innerHeight - 320))}px`);
}

async function fill(url) {
  const asker = popover;
  if (await load(asker.firstChild, url)) return;
  const link = make("a", { href: bell.href, textContent: "Open the notifications page" });
  const failure = make("p", { className: "nb-empty", role: "alert" });
  failure.append("Your notices could not be loaded.", link);
  asker.replaceChildren(make("div"));
  asker.firstChild.append(failure);
}

function open(opener) {
  bell = opener;
  popover = make("div", { className: "nb nb-popover", popover: "manual", role: "dialog", ariaLabel: "Notifications", tabIndex: -1 });
  popover.append(make("div", { className: "nb-empty", textContent: "Loading…" }));
  bell.after(popover);
  bell.ariaExpanded = true;
  popover.showPopover();
  place();
  popover.focus();
  fill(bell.dataset.nbPopover);
}

function close(refocus) {
  const closing = popover;
  popover = null;
  closing.remove();
  bell.ariaExpanded = false;
  if (refocus) bell.focus();
}

function closeIfOutside({ target }) {
  if (popover && !popover.contains(target) && !bell.contains(target)) close();
}

function markFollowed({ target, button }) {
  const link = button < 2 && target.closest?.("[data-nb-follow]");
  const form = link && link.closest("[data-notice]").querySelector("form[action$='/read']");
  if (!form) return;
  link.removeAttribute("ping");
  request("POST", form.getAttribute("action"), { source: form, keepalive: true });
}

// While capturing, so that a host's hx-boost does not follow the bell's link as well.
addEventListener("click", (event) => {
  markFollowed(event);
  const control = event.target.closest?.("[data-nb-popover], [data-nb-load], [data-nb-close]");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  if (control.dataset.nbLoad) fill(control.dataset.nbLoad);
  else if (popover?.isConnected) close(true);
  else open(control);
}, true);
addEventListener("auxclick", markFollowed, true);

// A menu's job is done once one of its buttons is pressed.
addEventListener("submit", ({ target }) => target.closest(".nb-menu__items[popover]")?.hidePopover(), true);

addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && popover && !popover.querySelector(":popover-open")) close(true);
});
addEventListener("pointerdown", closeIfOutside);
addEventListener("focusin", closeIfOutside);
addEventListener("resize", place);
addEventListener("scroll", place);
