// Short messages: seen and heard (toast), or only heard (announce).
import { all, make } from "./page.js";

const toasts = make("div", { className: "nb nb-toasts", ariaLive: "polite" });
const announcer = make("div", { className: "nb-announcer nb-visually-hidden", ariaLive: "polite" });

/** A live region is heard only if it is there before its text. A host may swap the whole body. */
export function keepLiveRegions() {
  if (toasts.isConnected && announcer.isConnected) return;
  for (const copy of all(".nb-toasts, .nb-announcer")) copy.remove();
  document.body.append(toasts, announcer);
}

function say(region, text, className) {
  const line = region.appendChild(make("p", { textContent: text, className }));
  line.onclick = () => line.remove();
  setTimeout(line.onclick, 10_000);
}

export function toast(text, level = "error") {
  keepLiveRegions();
  toasts.replaceChildren();
  say(toasts, text, `nb-alert nb-toast nb-level-${level}`);
}

export const announce = (text) => say(announcer, text, "");
