// One socket while there can be one, and polling while there cannot.
import { page } from "./page.js";
import { receive } from "./state.js";

const POLL = 15_000, RESYNC_WAIT = 15_000, SILENCE = 65_000, STEADY = 10_000;
const RENEW = 4000, PROVE_AGAIN = 4001;
const timers = {};
let socket, peers, attempt, failures = 0, checkedAt = 0;

const status = document.documentElement.dataset;
const jittered = (milliseconds, spread) => milliseconds * (1 + spread * (2 * Math.random() - 1));

function after(milliseconds, name, action) {
  clearTimeout(timers[name]);
  timers[name] = action && setTimeout(action, milliseconds);
}
const cancel = (name) => after(0, name);

async function poll() {
  after(jittered(POLL, 0.15), "poll", status.live !== "socket" && poll);
  const reader = page.reader;
  let reached = false;
  try {
    const { headers, init } = await page.identify();
    const askedAt = (checkedAt = performance.now());
    const answer = await fetch(page.poll, {
      ...init,
      headers: { ...headers, ...(page.etag && { "If-None-Match": page.etag }) },
      cache: "no-store",
      redirect: "manual",
      signal: AbortSignal.timeout(POLL),
    });
    // A host may turn visitors away from every address, this one too.
    if (answer.type === "opaqueredirect" || [401, 403].includes(answer.status)) {
      receive({ reader: "" }, askedAt);
      page.identify(true);
    } else if (answer.ok) {
      receive(await answer.json(), askedAt);
      page.etag = answer.headers.get("ETag");
    }
    reached = answer.ok || answer.status === 304;
  } catch {
    // Offline: the next poll tries again.
  }
  if (status.live !== "socket") status.live = reached ? "polling" : "offline";
  if (socket && reader !== page.reader) reconnect();
}

function hangUp() {
  cancel("silence");
  cancel("retry");
  if (socket) socket.onmessage = socket.onclose = null;
  socket = attempt = socket?.close();
}

async function reconnect(doubt) {
  hangUp();
  if (!page.socket) return poll();
  const mine = (attempt = {});
  const { protocols } = await page.identify(doubt);
  if (attempt !== mine) return;
  const askedAt = performance.now();
  let resynced = false;

  function lost({ code } = {}) {
    hangUp();
    const lasted = resynced ? performance.now() - askedAt : 0;
    if (lasted > STEADY || code === PROVE_AGAIN) failures = 0;
    if (lasted > 1000 && code === RENEW) return reconnect(true);
    if (status.live === "socket") status.live = "offline";
    if ((!resynced || failures > 2) && !timers.poll) poll();
    // The cookie that signs this browser out may still be on its way, so look again later too.
    if (code === PROVE_AGAIN) after(5000, "check", poll);
    const longest = status.live === "polling" ? 120_000 : 20_000;
    const wait = jittered(Math.min(1000 * 2 ** failures++, longest), 0.7);
    after(wait, "retry", () => reconnect(code >= RENEW));
  }

  socket = new WebSocket(new URL(page.socket, location).href.replace("http", "ws"), protocols);
  socket.onclose = lost;
  socket.onmessage = ({ data }) => {
    resynced = true;
    cancel("poll");
    after(SILENCE, "silence", lost);
    receive(JSON.parse(data), askedAt);
    status.live = "socket";
  };
  after(RESYNC_WAIT, "silence", lost);
}

/** Something has changed, so do not wait for the next attempt or poll. */
export function tryNow() {
  cancel("poll");
  reconnect(true);
}

function start() {
  status.live = "offline";
  // Another tab's page may be drawn for somebody else: then this browser has signed in or out.
  peers = new BroadcastChannel(page.poll);
  peers.onmessage = ({ data }) => data !== page.reader && poll();
  if (page.reader !== undefined) peers.postMessage(page.reader);
  reconnect();
}

function stop() {
  hangUp();
  Object.keys(timers).forEach(cancel);
  peers.close();
}

function checkOnReturn() {
  if (!document.hidden && performance.now() - checkedAt > STEADY) poll();
}

export function stayLive() {
  start();
  addEventListener("pagehide", stop);
  addEventListener("pageshow", (event) => event.persisted && start());
  addEventListener("online", tryNow);
  addEventListener("offline", () => socket?.onclose({}));
  addEventListener("focus", checkOnReturn);
  document.addEventListener("visibilitychange", checkOnReturn);
}
