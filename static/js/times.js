// Puts times in the reader's zone, and keeps "5 minutes ago" true. It loads ahead of the rest, so
// that a time is rewritten before it is first painted.
const UNITS = { year: 31_536_000, day: 86_400, hour: 3_600, minute: 60 };
const PARTS = { day: "numeric", month: "short", hour: "numeric", minute: "2-digit", timeZoneName: "short" };
const brief = new Intl.DateTimeFormat(undefined, PARTS);
const full = new Intl.DateTimeFormat(undefined, { ...PARTS, year: "numeric" });
// How far this device's clock is behind the server's, once that is known.
let lag;
export const serverTime = () => Date.now() + lag;

// The same wording as core/times.py.
function relative(instant) {
  const seconds = (instant - serverTime()) / 1000;
  for (const [unit, length] of Object.entries(UNITS)) {
    if (Math.abs(seconds) < length) continue;
    const count = Math.round(Math.abs(seconds) / length);
    const span = `${count} ${unit}${count === 1 ? "" : "s"}`;
    return seconds > 0 ? `in ${span}` : `${span} ago`;
  }
  return seconds > 1 ? "in under a minute" : "just now";
}

export function localise(root = document, only = "") {
  for (const time of root.querySelectorAll(`time[data-nb-time]${only}`)) {
    const instant = new Date(time.dateTime);
    time.title = full.format(instant);
    const { nbTime, nbUntil } = time.dataset;
    const style = instant.getFullYear() === new Date().getFullYear() ? brief : full;
    let text = nbUntil ? style.formatRange(instant, new Date(nbUntil)) : style.format(instant);
    if (nbTime === "relative") text = lag === undefined ? "" : relative(instant);
    if (text && text !== time.textContent) time.textContent = text;
  }
}

export function setServerTime(milliseconds) {
  lag = milliseconds - Date.now();
  localise();
}

// The parser adds an element first, and its text after.
const localiseNew = () => localise(document, ":not([title], :empty)");
new MutationObserver(localiseNew).observe(document, { childList: true, subtree: true });
localiseNew();
setInterval(localise, 20_000);
document.addEventListener("visibilitychange", () => localise());
