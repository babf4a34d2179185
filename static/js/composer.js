// The composer's form: it keeps what was typed through Back and reload, and helps with its times.
import { htmx } from "./htmx.js";
import { zone as browsersZone } from "./page.js";

const [MINUTE, HOUR] = [60_000, 3_600_000];
const form = document.getElementById("nb-composer");
const fields = form.elements;
const lag = Date.parse(form.dataset.now) - Date.now();

/** An instant as a datetime-local field holds it. */
function wallTime(instant, timeZone = fields.filled_in_zone.value) {
  const format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "short" });
  return format.format(instant).replace(" ", "T");
}

function instantAt(wall) {
  const correct = (guess) => guess + Date.parse(`${wall}Z`) - Date.parse(`${wallTime(guess)}Z`);
  return correct(correct(Date.parse(`${wall}Z`)));
}

/** The instant that the server or a quick choice filled in, unless the admin has typed another. */
function filledIn({ dataset, value }) {
  const instant = Date.parse(dataset.instant);
  return instant && wallTime(instant) === value ? instant : undefined;
}

function followZone() {
  const zone = fields.timezone.value.trim().replaceAll(" ", "_");
  try {
    wallTime(0, zone);
  } catch {
    return; // Half of a name.
  }
  for (const input of form.querySelectorAll("[data-instant]")) {
    if (filledIn(input)) input.value = wallTime(filledIn(input), zone);
  }
  fields.filled_in_zone.value = zone;
}

function quickChoice(name, choice) {
  const now = Date.now() + lag;
  if (choice === "now") return now;
  if (choice === "hour") return now + HOUR;
  if (choice === "tonight") {
    return Math.max(instantAt(`${wallTime(now).slice(0, 10)}T22:00`), Math.ceil(now / HOUR) * HOUR);
  }
  const start = fields[name.replace("ends", "starts")];
  return Math.max(now, start.value ? (filledIn(start) ?? instantAt(start.value)) : 0) + choice * MINUTE;
}

for (const group of form.querySelectorAll(".nb-choices")) {
  group.hidden = false;
  group.addEventListener("click", ({ target }) => {
    if (!target.value) return;
    const input = fields[group.dataset.field];
    const instant = quickChoice(input.name, target.value);
    input.dataset.instant = new Date(instant).toISOString();
    input.value = wallTime(instant);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

form.addEventListener("click", (event) => {
  const suggestion = event.target.closest("[name=suggested_tags]");
  if (!suggestion) return;
  event.preventDefault();
  fields.tags.value = suggestion.value;
  fields.tags.focus();
  fields.tags.dispatchEvent(new Event("input", { bubbles: true }));
});

// The values are kept with the version that they were typed over, so a later save is a conflict.
const keep = (typed) => history.replaceState({ ...history.state, nbComposer: typed }, "");
const remember = () => keep({ ...Object.fromEntries(new FormData(form)), csrf_token: null, once: null });

function restoreTranslations(typed) {
  const blank = document.getElementById("nb-blank-translation");
  for (const row of form.querySelectorAll(".nb-translation")) {
    if (!(row.querySelector("select").name in typed)) row.remove();
  }
  for (const name in typed) {
    const [, number] = name.match(/^translations-(\d+)-language$/) ?? [];
    if (!number || fields[name]) continue;
    const row = blank.content.cloneNode(true);
    for (const { attributes } of row.querySelectorAll("*")) {
      for (const each of attributes) each.value = each.value.replaceAll("NUMBER", number);
    }
    blank.before(row);
  }
}

function restore(typed) {
  restoreTranslations(typed);
  for (const field of form.querySelectorAll("input, textarea, select")) {
    if (field.matches("[type=radio], [type=checkbox]")) field.checked = typed[field.name] === field.value;
    else field.value = typed[field.name] ?? field.value;
  }
}

function adapt() {
  followZone();
  // A browser refuses to send a form with a half-typed time, even one that is out of sight.
  for (const input of fields.work.elements) input.readOnly = fields.level.value !== "maintenance";
}

form.autocomplete = "off";
form.addEventListener("input", adapt);
for (const event of ["input", "change"]) form.addEventListener(event, remember);
// Only if the save failed. The preview fails too when the browser leaves after one that worked.
form.addEventListener("nb-failed", ({ target }) => target === form && remember());
form.addEventListener("submit", ({ submitter }) => submitter?.name.endsWith("_translation") || keep());
fields.enter.addEventListener("click", (event) => event.preventDefault());

const typed = history.state?.nbComposer;
if ("submitted" in form.dataset) remember();
else if (typed) restore(typed);
else if ("nbBrowserZone" in form.dataset) fields.timezone.value = browsersZone;
adapt();
htmx.process(form);
if (typed || "nbBrowserZone" in form.dataset) form.dispatchEvent(new Event("nb-filled"));

// Trying a link must not leave the form behind.
form.querySelector(".nb-preview").addEventListener("click", ({ target }) => {
  target.closest("a")?.setAttribute("target", "_blank");
});
