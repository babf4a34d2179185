// The button that turns push on, in preferences. Nothing is asked of the user until it is pressed.
import { htmx } from "./htmx.js";
import { all, page } from "./page.js";
import { check, post, store, stored } from "./push.js";
import { ask } from "./requests.js";
import { toast } from "./toast.js";

const section = document.querySelector("[data-nb-push]");
const { worker, keyUrl, addUrl, checkUrl, followedUrl, failed } = section.dataset;
const button = section.querySelector("[data-nb-push-on]");
const rows = all("[data-nb-device]", section);
const isThisDevice = (row) => row.dataset.nbDevice === stored()?.id;

function state() {
  if (page.resolve && !page.pushWorker) return "not-offered";
  if (!(navigator.serviceWorker && window.PushManager && window.Notification)) return "unsupported";
  if (Notification.permission === "denied") return "blocked";
  return rows.some(isThisDevice) ? "on" : "off";
}

function show() {
  const now = state();
  section.hidden = now === "not-offered" && !rows.length;
  for (const line of all("[data-nb-push-when]", section)) line.hidden = line.dataset.nbPushWhen !== now;
  for (const row of rows) row.querySelector(".nb-pill").hidden = !isThisDevice(row);
}

async function activeRegistration() {
  const url = new URL(page.pushWorker ?? worker, location);
  const scope = `${url.pathname}/`;
  if (page.resolve) url.searchParams.set("followed", page.resolve(followedUrl));
  const registration = await navigator.serviceWorker.register(url, { scope });
  // navigator.serviceWorker.ready is for a worker that has this page in its scope.
  while (!registration.active) {
    const coming = registration.installing ?? registration.waiting;
    await new Promise((resolve) => coming.addEventListener("statechange", resolve, { once: true }));
  }
  return registration;
}

async function turnOn() {
  // First, since Safari and Firefox ask only in the course of a click.
  if ((await Notification.requestPermission()) !== "granted") return;
  const { key } = await (await ask(keyUrl)).json();
  const { pushManager, scope } = await activeRegistration();
  // One that is left over may be another user's, or for another key.
  await check(true);
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
  const answer = await post(addUrl, subscription);
  if (!answer.ok) {
    await subscription.unsubscribe();
    const isExplained = answer.headers.get("Content-Type")?.startsWith("text/plain");
    return toast(isExplained ? await answer.text() : failed);
  }
  const { device: id } = await answer.json();
  store({ id, reader: page.reader, endpoint: subscription.endpoint, scope, checkUrl });
  // The page gains the device, and a column for push.
  htmx.trigger(section.querySelector("[hx-trigger=nb-push-on]"), "nb-push-on");
}

button.onclick = async () => {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  await turnOn().catch((error) => {
    console.warn("Noticebar: push could not be turned on.", error);
    toast(failed);
  });
  button.ariaBusy = null;
  show();
};

htmx.process(section);
show();
check(true).then(show, show);
