// What the tab does with a message from the server.
import { htmx } from "./htmx.js";
import { announceBroadcasts, announceNotices, countInTitle } from "./news.js";
import { all, fire, page } from "./page.js";
import { forget, latest, reconcile, stampOf, watchers } from "./swaps.js";
import { setServerTime, setZone } from "./times.js";
import { keepLiveRegions } from "./toast.js";

let resyncAskedAt = 0, told = {};

/** A message that names its reader is a resync: the whole state, asked for at `askedAt`. */
export function receive({ html = "", reader, now }, askedAt) {
  if (now) setServerTime(now);
  const isResync = reader !== undefined;
  if (isResync && reader !== page.reader) {
    // A form that signs in or out, or changes the password, leads to the right page by itself.
    if (askedAt < resyncAskedAt || document.querySelector("form.nb-busy, .nb-leaving")) return;
    becomeThePageOf(reader);
  }
  if (html) htmx.swap({ text: html, sourceElement: document.body, askedAt: isResync ? askedAt : undefined });
  if (isResync) resyncAskedAt = askedAt;
}

function becomeThePageOf(reader) {
  Object.assign(page, { reader, csrf: "", etag: "" });
  forget();
  // The embed's elements fetch their pages again.
  if (page.resolve) return fire("nb-reader");
  // A host's page is its own. Ours show who is signed in, or what only they may see.
  if (document.querySelector(reader ? "[data-nb-site], .nb-page" : "[data-nb-site]")) location.reload();
}

// Lists fetch themselves again on these two events.
function tellLists() {
  const [was, { bell, bar }] = [told, latest];
  told = { bell, bar };
  if (was.bar && bar && was.bar !== bar && was.bar.textContent !== bar.textContent) fire("nb-broadcasts");
  if (!bell || bell === was.bell) return;
  // A page's bell and first resync have later stamps than its lists, but seldom news for them.
  const isAsRendered = !resyncAskedAt
    && (was.bell ?? bell).dataset.unreadCount === bell.dataset.unreadCount
    && all("[hx-get][data-nb-stamp]").every((list) => stampOf(list)[0] === stampOf(bell)[0]);
  if (!isAsRendered) fire("nb-notices");
}

function catchUp() {
  for (const root of all(".nb:not(.nb *)")) htmx.process(root);
  reconcile();
}

// Only a browser that has web push on loads its script.
function loadPush() {
  try {
    if (localStorage[`noticebar-push ${page.poll}`]) import("./push.js");
  } catch {
    // Storage is blocked, so push cannot be on.
  }
}

export function watchThePage() {
  const followZone = () => setZone(latest.bell?.dataset.nbSavedZone);
  watchers.push(keepLiveRegions, followZone, countInTitle, announceNotices, announceBroadcasts, tellLists);
  catchUp();
  loadPush();
  addEventListener("storage", loadPush);
  // A host may change the title, or swap in another page, without loading this script again.
  let due;
  new MutationObserver(() => {
    due ??= setTimeout(() => {
      due = undefined;
      catchUp();
    }, 50);
  }).observe(document, { childList: true, subtree: true });
}
