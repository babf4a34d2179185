// What is new, for those who are not looking: the count in the title, an event, and words to read out.
import { all } from "./page.js";
import { latest, stampOf, watchers } from "./swaps.js";
import { announce } from "./toast.js";
import { words } from "./words.js";

const unread = () => Number(latest.bell?.dataset.unreadCount ?? 0);
// A host's history may bring back a title with any count that it has had.
const counts = new Set();
let written, bare;

export function countInTitle() {
  const { title } = document;
  if (title !== written) bare = title.replace(/^\(\S+\)/, (count) => (counts.has(count) ? "" : count));
  const count = unread() ? `(${unread() > 99 ? "99+" : unread()})` : "";
  counts.add(count);
  written = `${count} ${bare.trim()}`.trim();
  if (written !== title) document.title = written;
}

let told;

// For the host's own badges: once the count is known, and whenever it changes.
watchers.push(() => {
  if (told === unread() || !(told || latest.bell?.dataset.unreadCount)) return;
  told = unread();
  document.dispatchEvent(new CustomEvent("noticebar:change", { detail: { unread: told } }));
});

let heard, heardBroadcasts;

export function announceNotices() {
  const [version] = stampOf(latest.bell);
  const { nbNewestId: id, nbNewestVersion, nbNewestTitle, nbStamp } = latest.bell?.dataset ?? {};
  const added = unread() - heard?.unread;
  // A group that keeps growing is one notice, and is heard once.
  const isNew = nbNewestVersion > heard?.version && (id !== heard.id || added > 0);
  if (isNew) announce(added > 1 ? words.newNotices(added, nbNewestTitle) : words.newNotice(nbNewestTitle));
  heard = nbStamp && { version, unread: unread(), id: isNew ? id : heard?.id };
}

const titleOf = (broadcast) => (broadcast.querySelector(".nb-broadcast__title") ?? broadcast).textContent.trim();

export function announceBroadcasts() {
  if (!document.querySelector("[data-nb-region=bar][data-nb-stamp]")) return;
  const known = heardBroadcasts;
  heardBroadcasts ??= new Set();
  for (const broadcast of all("[data-nb-region=bar] [data-nb-showing]")) {
    const token = broadcast.dataset.nbShowing;
    if (known && !known.has(token)) announce(words.announcement(titleOf(broadcast)));
    heardBroadcasts.add(token);
  }
}
