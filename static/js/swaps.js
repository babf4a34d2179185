// The extension's hooks for a swap: no older state replaces a newer, and the user is not disturbed.
import { fitToThePage, onNewPath } from "./bar.js";
import { all, make, page } from "./page.js";
import { ROWS, guardingRows, mustWait } from "./pointer.js";
import { localise } from "./times.js";

/** By region name: the newest state that the server has sent, whether or not the page shows it. */
export const latest = {};
/** Functions to call after a state has been put in the page. */
export const watchers = [];
const LONGEST_RACE = 30_000;
const arrivedAt = {};
const waiting = new Map();
let api, timer, restored;

export const stampOf = (element) => (element?.dataset.nbStamp ?? "0-0").split("-").map(Number);

const isShown = (element) => element?.getClientRects().length > 0;

function isOlder(one, other) {
  const [a, b] = [stampOf(one), stampOf(other)];
  return (a[0] - b[0] || a[1] - b[1]) < 0;
}

function accept(region, askedAt = performance.now() - LONGEST_RACE) {
  const name = region.dataset.nbRegion;
  // What was asked for after the known state arrived is newer, whatever its stamp says: a backup
  // may have been restored, or a clock may have been ahead.
  if (isOlder(region, latest[name]) && !(askedAt > arrivedAt[name])) return false;
  latest[name] = region.cloneNode(true);
  arrivedAt[name] = performance.now();
  return true;
}

function queue(target, next, since = waiting.get(target)?.since ?? performance.now()) {
  // A list that fetches itself again meanwhile must ask for what the user has chosen.
  if (next.hasAttribute("hx-get")) target.setAttribute("hx-get", next.getAttribute("hx-get"));
  const fragment = new DocumentFragment();
  fragment.append(next.cloneNode(true));
  waiting.set(target, { target, fragment, since, swapSpec: { style: "outerMorph" } });
}

/** Put what waits in the page, as soon as that moves no row from under the pointer. */
export function flush() {
  clearTimeout(timer);
  const due = [...waiting.values()].filter(
    ({ target, since }) => !since || target.dataset.nbRegion === "bell" || !mustWait(since),
  );
  if (due.length) guardingRows(() => due.forEach(morph));
  fitBars();
  focusRestored();
  if (waiting.size) timer = setTimeout(flush, 50);
  for (const watcher of watchers) watcher();
}

function morph(task) {
  const { target, fragment } = task;
  waiting.delete(target);
  if (!target.isConnected) return;
  localise(fragment);
  page.adapt?.(fragment);
  keepingFocus(target, () => api.insertContent(task, false));
  fitBars();
}

function fitBars() {
  for (const bar of all("[data-nb-region=bar]")) keepingFocus(bar, () => fitToThePage(bar));
}

// What was taken out for the last page may belong on this one.
onNewPath(() => {
  if (!latest.bar?.querySelector("[data-nb-paths]")) return;
  for (const bar of all("[data-nb-region=bar]")) queue(bar, latest.bar, 0);
  flush();
});

// Focus goes to the next row, not to its button: a second Enter must not dismiss it unread.
function keepingFocus(element, change) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const place = focused && all(ROWS, element).indexOf(focused.closest(ROWS));
  change();
  if (!focused) return;
  const rows = all(ROWS, element).filter(isShown);
  const heirs = [focused, rows[place], rows.at(-1), element, ...all("[data-unread-count]"), ...all("main")];
  focus(heirs.find(isShown), { preventScroll: true });
}

// Undo's button goes with its toast. Focus waits at the list or the bell until the notice is back.
function expectRestored(form) {
  const id = form.getAttribute("action")?.match(/(\w+)\/restore$/)?.[1];
  if (!id || !form.querySelector(":focus-visible")) return;
  const list = document.querySelector(".nb-popover") ?? document.getElementById("nb-centre");
  focus(list ?? document.querySelector("[data-unread-count]"), { preventScroll: true });
  restored = { id, list, from: document.activeElement, until: performance.now() + 5000 };
}

function focusRestored() {
  if (!restored || performance.now() > restored.until) return;
  if (![restored.from, document.body].includes(document.activeElement)) return;
  const row = all(`[data-notice="${restored.id}"]`, restored.list ?? document).find(isShown);
  if (row) restored = focus(row);
}

function focus(element, options) {
  if (!element || element === document.activeElement) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus(options);
}

/** Learn from the page's regions, or bring them up to date: a host may have swapped them in. */
export function reconcile() {
  for (const region of all("[data-nb-region]").filter((each) => !waiting.has(each))) {
    const known = latest[region.dataset.nbRegion];
    if (isOlder(region, known)) queue(region, known);
    else if (isOlder(known, region)) accept(region);
  }
  flush();
}

/** Leave nothing of a user who has gone. */
export function forget() {
  waiting.clear();
  for (const name in latest) delete latest[name];
  for (const element of all("[data-nb-stamp]")) {
    const blank = make(element.localName, { hidden: true });
    blank.dataset.nbRegion = element.dataset.nbRegion;
    if (element.dataset.nbRegion) queue(element, blank, 0);
    else element.replaceChildren();
  }
  flush();
}

export const swaps = {
  init: (internals) => (api = internals),

  htmx_before_swap(_element, { ctx, tasks }) {
    expectRestored(ctx.sourceElement);
    const nonce = document.querySelector("script[data-nb-page]")?.nonce;
    for (const task of tasks.splice(0)) {
      const next = task.fragment.firstElementChild;
      if (!next?.dataset.nbStamp) {
        // Under a Content-Security-Policy, only the nonce that this page came with counts.
        if (nonce) all("script, link", task.fragment).forEach((tag) => (tag.nonce = nonce));
        tasks.push(task);
      } else if ((!next.dataset.nbRegion || accept(next, ctx.askedAt)) && task.target) {
        queue(task.target, next);
      }
    }
    flush();
  },

  htmx_after_swap(element, { ctx }) {
    const problem = element.querySelector("[aria-invalid=true]") ?? element.querySelector("[role=alert]");
    if (ctx.select) focus(problem ?? (element.contains(document.activeElement) ? null : element));
  },

  // Keep what the user or a script has set, and the server knows nothing of.
  htmx_before_morph_attr(element, { attrName, newValue }) {
    if (attrName === "class") return !element.matches("form.nb-busy, .nb-leaving");
    return newValue !== null || !/^(open|tabindex|aria-(expanded|controls|haspopup))$/.test(attrName);
  },
};
