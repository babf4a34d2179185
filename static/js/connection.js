// One socket while there can be one, and polling while there cannot.
import { page } from "./page.js";
import { ask, tabLanguage } from "./requests.js";
import { receive } from "./state.js";
import { sayOffline } from "./toast.js";

const POLL = 15_000, SILENCE = 65_000, STEADY = 10_000;
const RENEW = 4000, PROVE_AGAIN = 4001;
const timers = {};
let socket, peers, attempt, isPolling, failures = 0, checkedAt = 0;

const status = document.documentElement.dataset;
const jittered = (milliseconds, spread) => milliseconds * (1 + spread * (2 * Math.random() - 1));

function after(milliseconds, name, action) {
  clearTimeout(timers[name]);
  timers[name] = action && setTimeout(action, milliseconds);
}
const cancel = (name) => after(0, name);

/** `doubt`: somebody else may have signed in, so the embed asks for its token again. */
async function poll(doubt) {
  isPolling = status.live !== "socket";
  after(jittered(POLL, 0.15), "poll", isPolling && poll);
  const reader = page.reader;
  let reached = false, refused = false;
  try {
    await page.identify(doubt);
    const askedAt = (checkedAt = performance.now());
    const answer = await ask(page.poll, {
      headers: page.etag ? { "If-None-Match": page.etag } : {},
      cache: "no-store",
      redirect: "manual",
      signal: AbortSignal.timeout(POLL),
    });
    // A host may turn visitors away from every address, this one too.
    refused = answer.type === "opaqueredirect" || [401, 403].includes(answer.status);
    if (refused) {
      receive({ reader: "" }, askedAt);
      page.identify(true);
    } else if (answer.ok) {
      const message = await answer.json();
      receive(message, askedAt);
      page.etag = message.reader === page.reader && answer.headers.get("ETag");
    }
    reached = answer.ok || answer.status === 304;
  } catch {
    // Offline: the next poll tries again.
  }
  if (status.live !== "socket") {
    status.live = reached ? "polling" : "offline";
    sayOffline(!reached && !refused);
  }
  if (socket && reader !== page.reader) reconnect();
}

function stopPolling() {
  isPolling = false;
  cancel("poll");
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
    if (status.live === "socket") status.live = "offline";
    if (lasted > 1000 && code === RENEW) return reconnect(true);
    if ((!resynced || failures > 2) && !isPolling) poll();
    // The cookie that signs this browser out may still be on its way, so look again later too.
    if (code === PROVE_AGAIN) after(5000, "check", () => poll(true));
    const longest = status.live === "polling" ? 120_000 : 20_000;
    const wait = jittered(Math.min(1000 * 2 ** failures++, longest), 0.7);
    // A browser does not say why a handshake failed. It may have been the token.
    after(wait, "retry", () => reconnect(code >= RENEW || !resynced));
  }

  socket = new WebSocket(new URL(`${page.socket}?locale=${tabLanguage()}`, location).href.replace("http", "ws"), protocols);
  socket.onclose = lost;
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    after(SILENCE, "silence", lost);
    receive(message, askedAt);
    if (message.reader === undefined) return;
    // A later poll has shown that this socket was opened with a cookie that is out of date.
    if (message.reader !== page.reader) return lost();
    resynced = true;
    stopPolling();
    status.live = "socket";
    sayOffline(false);
  };
  after(SILENCE, "silence", lost);
  // A busy server is not helped by a second attempt, and a proxy may never answer the first.
  if (!isPolling) after(jittered(POLL, 0.15), "poll", poll);
}

/** Something has changed, so do not wait for the next attempt or poll. */
export function tryNow(doubt = true) {
  stopPolling();
  reconnect(doubt);
}

function start() {
  status.live = "offline";
  stopPolling();
  // Another tab's page may be rendered for somebody else: then this browser has signed in or out.
  peers = new BroadcastChannel(page.poll);
  peers.onmessage = ({ data }) => data !== page.reader && poll(true);
  if (page.reader !== undefined) peers.postMessage(page.reader);
  reconnect();
}

function stop() {
  hangUp();
  Object.keys(timers).forEach(cancel);
  peers.close();
}

function checkOnReturn() {
  if (!document.hidden && performance.now() - checkedAt > STEADY) poll(true);
}

export function stayLive() {
  start();
  addEventListener("pagehide", stop);
  addEventListener("pageshow", (event) => event.persisted && start());
  addEventListener("online", () => tryNow());
  addEventListener("offline", () => socket?.onclose({}));
  addEventListener("focus", checkOnReturn);
  document.addEventListener("nb-signed-out", () => poll());
  document.addEventListener("visibilitychange", checkOnReturn);
}
