// Elements with data-nb-refresh follow the reader's notices while they are displayed.
import { request } from "./actions.js";
import { isShown, morph, still } from "./morph.js";
import { all, parse } from "./page.js";
import { isOlder, latest, stampOf } from "./regions.js";

const fetching = new WeakSet();
const caughtUpWith = new WeakMap();

async function refresh(list) {
  const { bell } = latest;
  const url = list.dataset.nbRefresh;
  if (fetching.has(list) || caughtUpWith.get(list) === bell || !isOlder(list, bell)) return;
  fetching.add(list);
  const answer = await request("GET", url);
  await still();
  fetching.delete(list);
  const next = answer.ok && parse(answer.text).querySelector("[data-nb-refresh]");
  if (!next) return setTimeout(refreshLists, 15_000);
  if (url === list.dataset.nbRefresh) {
    caughtUpWith.set(list, bell);
    if (!isOlder(next, list)) morph(list, next);
  }
  refresh(list);
}

export function refreshLists() {
  all("[data-nb-refresh]").filter(isShown).forEach(refresh);
}

/** A page's first resync has a later stamp than its lists, but seldom any news for them. */
export function skipUnchangedLists() {
  for (const list of all("[data-nb-refresh]")) {
    if (stampOf(list)[0] === stampOf(latest.bell)[0]) caughtUpWith.set(list, latest.bell);
  }
}

export function emptyLists() {
  for (const list of all("[data-nb-refresh]")) {
    list.replaceChildren();
    delete list.dataset.nbStamp;
  }
}
