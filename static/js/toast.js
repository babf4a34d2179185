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

function say(region, properties) {
  const line = region.appendChild(make("p", properties));
  line.onclick = () => line.remove();
  setTimeout(line.onclick, 10_000);
  return line;
}

export function toast(textContent, level = "error") {
  keepLiveRegions();
  toasts.replaceChildren();
  // As a popover it is above everything, the bell's open list too.
  const className = `nb-alert nb-toast nb-level-${level}`;
  say(toasts, { textContent, className, popover: "manual" }).showPopover();
}

export const announce = (textContent) => say(announcer, { textContent });
