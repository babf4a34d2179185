// Short messages: seen and heard (toast), only heard (announce), and the sign of being offline.
import { all, make } from "./page.js";
import { direction, language, words } from "./words.js";

const SHOWN_FOR = 10_000;
const toasts = make("div", { className: "nb nb-toasts", ariaLive: "polite" });
const announcer = make("div", { className: "nb-announcer nb-visually-hidden", ariaLive: "polite" });
const offline = make("div", { className: "nb nb-offline", ariaLive: "polite" });

/** A live region is heard only if it is there before its text. A host may swap the whole body. */
export function keepLiveRegions() {
  for (const region of [toasts, announcer, offline]) {
    if (language && region.lang !== language) Object.assign(region, { lang: language, dir: direction });
  }
  if (toasts.isConnected) return;
  for (const copy of all(".nb-toasts, .nb-announcer, .nb-offline")) copy.remove();
  document.body.append(toasts, announcer, offline);
}

function expire(line) {
  setTimeout(() => (line.matches(":hover, :focus-within") ? expire(line) : line.remove()), SHOWN_FOR);
}

// The server's toasts are swapped in here too. As popovers they are above the bell's open list.
new MutationObserver(() => {
  const line = toasts.firstElementChild;
  if (!line?.isConnected) return;
  line.showPopover();
  line.onclick = ({ target }) => target.closest("form") ?? line.remove();
  expire(line);
}).observe(toasts, { childList: true });

export function toast(textContent, level = "error") {
  keepLiveRegions();
  const className = `nb-alert nb-toast nb-level-${level}`;
  toasts.replaceChildren(make("div", { textContent, className, popover: "manual" }));
}

export const announce = (textContent) => expire(announcer.appendChild(make("p", { textContent })));

export function sayOffline(isOffline) {
  const text = isOffline && document.querySelector("[data-unread-count], .nb-page") ? words.offline : "";
  if (offline.textContent !== text) offline.textContent = text;
}
