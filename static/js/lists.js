// Elements with data-nb-refresh follow the reader's notices while they are displayed.
import { request } from "./actions.js";
import { isShown, morph, still } from "./morph.js";
import { all, page, parse } from "./page.js";
import { isOlder, latest, stampOf } from "./regions.js";

const RETRY = 10_000;
const fetching = new WeakSet();
const caughtUpWith = new WeakMap();

async function refresh(list) {
  const { bell } = latest, { reader } = page;
  const url = list.dataset.nbRefresh;
  if (fetching.has(list) || caughtUpWith.get(list) === bell || !isOlder(list, bell)) return;
  fetching.add(list);
  const answer = await request("GET", url);
  const next = answer.ok && parse(answer.text).querySelector("[data-nb-refresh]");
  await (next ? still() : new Promise((resolve) => setTimeout(resolve, RETRY)));
  fetching.delete(list);
  if (next && url === list.dataset.nbRefresh && reader === page.reader) {
    caughtUpWith.set(list, bell);
    if (!isOlder(next, list)) morph(list, next);
  }
  refreshLists();
}

export function refreshLists() {
  all("[data-nb-refresh]").filter(isShown).forEach(refresh);
}

/** A page's bell and first resync have later stamps than its lists, but seldom news for them. */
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
