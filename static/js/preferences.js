// Saves the preferences form as it changes, and offers this browser's time zone.
import { request, whyNot } from "./actions.js";
import { zone } from "./popover.js";

const form = document.querySelector("[data-nb-preferences]");
const { shown, timezone } = form.elements;
const status = form.querySelector("[data-nb-saved]");
const offer = form.querySelector("[data-nb-use-zone]");
// One save at a time, because each answer says what the next one starts from.
let saves = Promise.resolve();
let fading;

function say(state, text) {
  form.dataset.nbSaving = state;
  status.textContent = text;
  clearTimeout(fading);
  if (state === "saved") fading = setTimeout(say, 5000, "idle", "");
}

async function save() {
  say("saving", "Saving…");
  const answer = await request("POST", form.action, { source: form, keepalive: true });
  if (!answer.ok || answer.redirected) {
    return say("failed", answer.status === 422 ? answer.text : `Not saved. ${whyNot(answer)}`);
  }
  shown.value = answer.text;
  say("saved", "Saved");
}

function offerZone() {
  offer.textContent = `Use ${zone.replaceAll("_", " ")}`;
  offer.hidden = timezone.value === zone;
}

function changed() {
  offerZone();
  saves = saves.then(save);
}

offer.addEventListener("click", () => {
  if (![...timezone.options].some(({ value }) => value === zone)) timezone.add(new Option(zone));
  timezone.value = zone;
  timezone.focus();
  changed();
});
form.addEventListener("change", changed);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  changed();
});
offerZone();
say("idle", "");
