// What the tab does with a message from the server.
import { emptyLists, refreshLists, skipUnchangedLists } from "./lists.js";
import { announceBroadcasts, announceNotices, countInTitle, unread } from "./news.js";
import { page } from "./page.js";
import { adopt, draw, forget, show, watchers } from "./regions.js";
import { setServerTime } from "./times.js";
import { keepLiveRegions } from "./toast.js";

let resyncAskedAt = 0;

/** A message that names its reader is a resync: the whole state, asked for at `askedAt`. */
export function receive({ html = "", reader, now }, askedAt) {
  if (now) setServerTime(now);
  if (reader === undefined) return html && show(html);
  if (reader !== page.reader) {
    if (askedAt < resyncAskedAt) return;
    Object.assign(page, { reader, csrf: "", etag: "" });
    forget();
    emptyLists();
    announceNotices();
  }
  const before = unread();
  show(html, askedAt);
  if (!resyncAskedAt && before === unread()) skipUnchangedLists();
  resyncAskedAt = askedAt;
}

export function watchThePage() {
  watchers.push(keepLiveRegions, countInTitle, announceNotices, announceBroadcasts, refreshLists);
  adopt();
  skipUnchangedLists();
  draw();
  // A host may change the title, or swap in another page, without loading this script again.
  let due;
  new MutationObserver(() => {
    due ??= setTimeout(() => {
      due = undefined;
      draw();
    }, 200);
  }).observe(document, { childList: true, subtree: true });
}
