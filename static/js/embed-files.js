// What the embed fetches before it can show anything: styles, and the script's words.
import { backoff, claimsOf } from "./embed-token.js";
import { fire, make, page } from "./page.js";
import { ask, tabLanguage } from "./requests.js";
import { language, setWords } from "./words.js";

const sheets = {};
let wordsAreFor;

async function untilItWorks(attempt) {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch {
      await new Promise((resolve) => setTimeout(resolve, backoff(failures)));
    }
  }
}

export function loadStyles(path) {
  const href = page.resolve(path);
  return (sheets[href] ??= untilItWorks(() => new Promise((onload, reject) => {
    const onerror = () => reject(link.remove());
    const link = make("link", { rel: "stylesheet", href, nonce: page.nonce, crossOrigin: "anonymous", onload, onerror });
    document.head.append(link);
  })));
}

/** Fetch them if the user or the language has changed. That also tells mail which language it is. */
export async function loadWords(url) {
  const { sub, locale } = claimsOf((await page.identify()).protocols[1]);
  const wanted = JSON.stringify([sub, locale, tabLanguage()]);
  if (wanted === wordsAreFor) return;
  wordsAreFor = wanted;
  const told = await untilItWorks(async () => {
    const signal = AbortSignal.timeout(15_000);
    const answer = await ask(url, { signal });
    // With a token that is refused, the page goes on as a visitor's.
    const asVisitor = { "X-Noticebar-Token": "none", "X-Noticebar-Locale": tabLanguage() };
    return (answer.status === 401 ? await fetch(url, { headers: asVisitor, signal }) : answer).json();
  });
  if (wanted !== wordsAreFor) return;
  const before = language;
  setWords(told);
  if (before && before !== language) fire("nb-language");
}
