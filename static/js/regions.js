// The newest known state of each live region, however it came, and the page kept equal to it.
import { morph, still } from "./morph.js";
import { all, parse } from "./page.js";

/** By region name: its element as the server drew it. */
export const latest = {};
/** Functions to call after a state has been put in the page. */
export const watchers = [];
const arrivedAt = {};
const drawnAs = new WeakMap();

export const stampOf = (element) => (element?.dataset.nbStamp ?? "0-0").split("-").map(Number);

export function isOlder(one, other) {
  const [a, b] = [stampOf(one), stampOf(other)];
  return (a[0] - b[0] || a[1] - b[1]) < 0;
}

function take(region, askedAt) {
  const name = region.dataset.nbRegion;
  // What was asked for after the known state arrived is newer, whatever its stamp says: a backup
  // may have been restored, or one node's clock may be ahead.
  if (isOlder(region, latest[name]) && !(askedAt > arrivedAt[name])) return;
  latest[name] = region.cloneNode(true);
  arrivedAt[name] = performance.now();
}

function withoutDismissed(bar) {
  const dismissed = all("[data-nb-dismissed]").map((each) => each.dataset.nbDismissed);
  const tokens = dismissed.join(" ").split(" ");
  const shown = bar.cloneNode(true);
  for (const broadcast of all("[data-nb-showing]", shown)) {
    if (tokens.includes(broadcast.dataset.nbShowing)) broadcast.remove();
  }
  shown.hidden = !shown.querySelector("[data-nb-showing]");
  return shown;
}

/** Take in the regions that the server, or a host's own swap, has put in the page. */
export function adopt() {
  for (const element of all("[data-nb-region]")) {
    if (drawnAs.has(element)) continue;
    const known = latest[element.dataset.nbRegion];
    take(element);
    drawnAs.set(element, known === latest[element.dataset.nbRegion] ? "" : element.outerHTML);
  }
}

export async function draw() {
  await still();
  adopt();
  // The bar goes last: it depends on the dismissals.
  const bars = all("[data-nb-region=bar]");
  for (const element of [...all("[data-nb-region]:not([data-nb-region=bar])"), ...bars]) {
    const name = element.dataset.nbRegion;
    const next = name === "bar" ? withoutDismissed(latest.bar) : latest[name];
    if (drawnAs.get(element) === next.outerHTML) continue;
    drawnAs.set(element, next.outerHTML);
    morph(element, next);
  }
  for (const watcher of watchers) watcher();
}

/** Show the regions in `html`, unless newer ones are known. */
export function show(html, askedAt) {
  adopt();
  for (const region of all("[data-nb-region]", parse(html))) take(region, askedAt);
  return draw();
}

/** Leave nothing of a reader who has gone. Any state of the next one is newer than this. */
export function forget() {
  adopt();
  for (const [name, region] of Object.entries(latest)) {
    latest[name] = parse(`<${region.localName} hidden data-nb-region="${name}">`).firstChild;
  }
}
