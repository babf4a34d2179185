// In a browser that has push on: keep its device, give it up with its user, and close outdated notifications.
import { fire, page } from "./page.js";
import { ask, newCsrfToken } from "./requests.js";
import { latest, watchers } from "./swaps.js";

const HOUR = 3_600_000, TOKEN_GRACE = 5000, BURST = 300;
const storageKey = () => `noticebar-push ${page.poll}`;
let seen, due, fromWorker;

/** This browser's device, if push is on: its id, reader, endpoint, scope and checkUrl. */
export function stored() {
  try {
    return JSON.parse(localStorage[storageKey()]);
  } catch {
    return null;
  }
}

export function store(device) {
  if (device) localStorage[storageKey()] = JSON.stringify({ ...device, checkedAt: Date.now() });
  else localStorage.removeItem(storageKey());
  fire("nb-push");
}

export async function post(url, value) {
  // A host may refuse visitors a token. Then it refuses the request too, which says as much.
  const token = page.csrfUrl && (await newCsrfToken().catch(() => {}));
  const headers = { "Content-Type": "application/json", ...(token && { "X-CSRFToken": token }) };
  const signal = AbortSignal.timeout(20_000);
  return ask(url, { method: "POST", headers, body: JSON.stringify(value), redirect: "manual", signal });
}

async function registrationAt(scope) {
  // With none of ours, the browser gives the site's own.
  const found = await navigator.serviceWorker.getRegistration(scope);
  return found?.scope === scope ? found : undefined;
}

/** With `always`, ask the server even if nothing suggests a change. */
export async function check(always) {
  const device = stored();
  if (!device || page.reader === undefined || page.isUnsure || (page.resolve && !page.pushWorker)) return;
  const registration = await registrationAt(device.scope);
  const subscription = await registration?.pushManager.getSubscription();
  const shown = (await registration?.getNotifications()) ?? [];
  const isSubscribed = subscription?.endpoint === device.endpoint, isTheirs = page.reader === device.reader;
  if (!always && isSubscribed && isTheirs && !shown.length && Math.abs(Date.now() - device.checkedAt) < HOUR) return;

  const tags = shown.map(({ tag }) => tag).slice(-500);
  const answer = await post(device.checkUrl, { endpoint: device.endpoint, is_subscribed: isSubscribed, tags });
  const isRefused = answer.type === "opaqueredirect" || [401, 403].includes(answer.status);
  if (!answer.ok && (isTheirs || !isRefused)) return;
  const { is_on: isOn, outdated } = answer.ok ? await answer.json() : {};
  // Meanwhile push may have been turned on again, or a notification replaced by news.
  if (stored()?.endpoint !== device.endpoint) return;
  const times = new Map(shown.map(({ tag, timestamp }) => [tag, timestamp]));
  for (const each of (await registration?.getNotifications()) ?? []) {
    if (!isOn || (outdated.includes(each.tag) && times.get(each.tag) === each.timestamp)) each.close();
  }
  store(isOn && device);
  // If the server could not be told, it learns from the push service at the next message.
  if (!isOn) await subscription?.unsubscribe();
}

function checkSoon() {
  clearTimeout(due);
  // An embedding page may be a visitor only until its own script has given it a token.
  const wait = page.resolve && !page.reader ? TOKEN_GRACE : BURST;
  // Offline, the next state or hour tries again.
  due = setTimeout(() => check().catch(() => {}), wait);
}

function watch() {
  const device = stored();
  const state = [device?.endpoint, page.reader, page.isUnsure, latest.bell?.dataset.nbStamp].join();
  if (!device || state === seen) return;
  seen = state;
  fromWorker ??= Object.assign(new BroadcastChannel(device.scope), { onmessage: checkSoon });
  checkSoon();
}

watchers.push(watch);
for (const name of ["nb-reader", "nb-push"]) document.addEventListener(name, watch);
setInterval(checkSoon, HOUR);
watch();
