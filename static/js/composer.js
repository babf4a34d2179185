// Keeps the composer's preview in step with its form. The server draws it, as it draws the bar.
import { request } from "./actions.js";
import { morph } from "./morph.js";
import { toast } from "./toast.js";

const PAUSE_MS = 150;
const form = document.getElementById("nb-composer");
const { timezone, show_again: showAgain, show_again_offered: offered } = form.elements;
const preview = () => document.getElementById("nb-preview");
let timer;
let edits = 0;
let failing = false;

function preselectShowAgain() {
  const moves = preview().dataset.nbMovesWork;
  if (!showAgain || moves === undefined || moves === offered.value) return;
  offered.value = moves;
  showAgain.checked = Boolean(moves);
}

async function refresh() {
  const asked = edits;
  const { ok, text } = await request("POST", form.dataset.nbPreviewUrl, { source: form });
  if (asked !== edits) return;
  if (ok) {
    await morph(preview(), text);
    preselectShowAgain();
  } else if (!failing) {
    toast("The preview could not be updated. What you typed is still here.");
  }
  failing = !ok;
}

form.addEventListener("input", () => {
  edits += 1;
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MS);
});

// Trying a link must not leave the form behind.
preview().parentElement.addEventListener("click", (event) => {
  event.target.closest("a")?.setAttribute("target", "_blank");
});

const { timeZone: zone = "UTC" } = Intl.DateTimeFormat().resolvedOptions();
if ("nbBrowserZone" in form.dataset && timezone.value === timezone.defaultValue) timezone.value = zone;
// A form that already has times is drawn in its zone by the server, so the link says which.
for (const link of document.querySelectorAll("[data-nb-opens-form]")) {
  link.search = new URLSearchParams({ zone });
}

// After Back or a reload, the browser fills in fields that the server did not draw.
if (performance.getEntriesByType("navigation")[0]?.type !== "navigate") refresh();
