// Puts times in the user's zone, and keeps "5 minutes ago" true. It loads ahead of the rest, so
// that a time is rewritten before it is first painted.
import { language, words } from "./words.js";

const UNITS = { year: 31_536_000, day: 86_400, hour: 3_600, minute: 60 };
const PARTS = { day: "numeric", month: "short", hour: "numeric", minute: "2-digit", timeZoneName: "short" };
const DIGITS = { numberingSystem: "latn" };
let savedZone, formatsLanguage, brief, full;
// How far this device's clock is behind the server's, once that is known.
let lag;
export const serverTime = () => Date.now() + lag;

// The same wording as core/times.py.
function relative(instant) {
  const seconds = (instant - serverTime()) / 1000;
  const [unit, length] = Object.entries(UNITS).find((each) => Math.abs(seconds) >= each[1]) ?? [];
  if (unit) return new Intl.RelativeTimeFormat(language, DIGITS).format(Math.sign(seconds) * Math.round(Math.abs(seconds) / length), unit);
  return seconds > 1 ? words.soon : words.justNow;
}

function absolute(start, end) {
  const part = (type, instant) => full.formatToParts(instant).find((each) => each.type === type).value;
  const style = part("year", start) === part("year", new Date()) ? brief : full;
  if (!end) return style.format(start);
  // A range has one label for its zone, which is wrong for one end if the clocks change between.
  const sameZone = part("timeZoneName", start) === part("timeZoneName", end);
  return sameZone ? style.formatRange(start, end) : `${style.format(start)} – ${style.format(end)}`;
}

export function localise(root = document, only = "") {
  for (const time of root.querySelectorAll(`time[data-nb-time]${only}`)) {
    const instant = new Date(time.dateTime);
    time.title = full.format(instant);
    const { nbTime, nbUntil } = time.dataset;
    const text = nbTime === "relative"
      ? lag !== undefined && relative(instant)
      : absolute(instant, nbUntil && new Date(nbUntil));
    if (text && text !== time.textContent) time.textContent = text;
  }
}

export function setServerTime(milliseconds) {
  lag = milliseconds - Date.now();
  setZone(savedZone);
  localise();
}

/** Use the zone that the user has saved. With none, or one that it does not know, the browser's. */
export function setZone(name) {
  if (full && name === savedZone && language === formatsLanguage) return;
  [savedZone, formatsLanguage] = [name, language];
  // If the page names no region, the browser's for that language says how dates are written.
  const locale = navigator.languages.find((own) => own.startsWith(`${language}-`)) ?? language;
  const formats = (timeZone) =>
    [PARTS, { ...PARTS, year: "numeric" }].map((parts) => new Intl.DateTimeFormat(locale, { ...parts, ...DIGITS, timeZone }));
  try {
    [brief, full] = formats(name);
  } catch {
    [brief, full] = formats();
  }
  localise(document, ":not(:empty)");
}

// The parser adds an element first, and its text after.
function localiseNew() {
  setZone(document.querySelector("[data-nb-saved-zone]")?.dataset.nbSavedZone ?? savedZone);
  localise(document, ":not([title], :empty)");
}
new MutationObserver(localiseNew).observe(document, { childList: true, subtree: true });
localiseNew();
setInterval(localise, 20_000);
document.addEventListener("visibilitychange", () => localise());
