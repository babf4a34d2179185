// What the script shows or reads out. The server sends the page's language alone (script_words.py).
export let language, direction;
export const words = {};

const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\u202a-\u202e\u2066-\u2069\ufb1d-\ufefc]/;
// A value that runs the other way must not reorder its sentence.
const isolated = (text) => (direction === "rtl" || RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text);

/** A message with placeholders is a function: of a count, if it has plural forms, and of a text. */
function wordFrom(message) {
  if (message.includes?.("%(") === false) return message;
  return (first, text = first) =>
    (message.other ? message[new Intl.PluralRules(language).select(first)] ?? message.other : message)
      .replace(/%\((\w+)\)s/g, (_, name) => (name === "num" ? number(first) : isolated(text)));
}

/** The server writes Latin digits in every language. */
export const number = (value) => value.toLocaleString(language, { numberingSystem: "latn" });

export function setWords(told) {
  ({ language, direction } = told);
  for (const name in told.words) words[name] = wordFrom(told.words[name]);
}

const inPage = document.querySelector("[data-nb-words]");
if (inPage) setWords(JSON.parse(inPage.dataset.nbWords));
