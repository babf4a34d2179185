// Says how the saving of the preferences form is going, and offers this browser's time zone.
import { htmx } from "./htmx.js";
import { all, zone } from "./page.js";
import { watchers } from "./swaps.js";
import { words } from "./words.js";

function setUp(form) {
  form.isSetUp = true;
  const { timezone } = form.elements;
  const status = form.querySelector("[data-nb-saved]");
  const offer = form.querySelector("[data-nb-use-zone]");
  const channels = form.querySelectorAll("[type=checkbox][name^='channel:']");
  // A save may have begun before this script came.
  let fading, sent = new URLSearchParams();

  function say(state, text) {
    form.dataset.nbSaving = state;
    status.textContent = text;
    clearTimeout(fading);
    if (state === "saved") fading = setTimeout(say, 5000, "idle", "");
  }

  function offerZone() {
    offer.textContent = words.useZone(zone.replaceAll("_", " "));
    offer.hidden = timezone.value === zone;
  }

  // The server's answer says which channels have followed "In the app".
  function showFollowers() {
    const saved = new URLSearchParams(form.elements.shown.value);
    for (const box of channels) {
      const value = saved.get(box.name);
      if (value !== sent.get(box.name)) box.checked = value === "on";
    }
  }

  form.addEventListener("htmx_before_request", ({ detail }) => {
    sent = detail.ctx.request.body;
    // A save that waited its turn starts from what the one before it stored.
    sent.set("shown", form.elements.shown.value);
    for (const box of channels) sent.set(box.name, box.checked ? "on" : "off");
    say("saving", words.saving);
  });
  form.addEventListener("htmx_after_swap", () => {
    showFollowers();
    say("saved", words.saved);
  });
  form.addEventListener("nb-failed", (event) => {
    const { message, status } = event.detail;
    event.preventDefault();
    say("failed", status === 422 ? message : words.notSaved(message));
  });
  form.addEventListener("change", offerZone);
  offer.addEventListener("click", () => {
    if (![...timezone.options].some(({ value }) => value === zone)) timezone.add(new Option(zone));
    timezone.value = zone;
    timezone.focus();
    htmx.trigger(timezone, "change");
  });

  htmx.process(form);
  offerZone();
  say("idle", "");
}

// The embed may add the form long after this has run.
const setUpNew = () => all("[data-nb-preferences]").filter((form) => !form.isSetUp).forEach(setUp);
watchers.push(setUpNew);
setUpNew();
