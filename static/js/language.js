// A host's hx-boost or Turbo may swap in a page of another language, and the tab then follows it.
import { tryNow } from "./connection.js";
import { all, page } from "./page.js";
import { watchers } from "./swaps.js";
import { language, setWords } from "./words.js";

watchers.push(async () => {
  const [first, ...others] = all("[data-nb-region][lang]");
  if (!first || first.lang === language || others.some(({ lang }) => lang !== first.lang)) return;
  setWords({ language: first.lang, direction: first.dir });
  tryNow();
  const headers = { "X-Noticebar-Locale": language };
  const told = await fetch(`${page.poll}/words`, { headers }).then((answer) => answer.json()).catch(() => {});
  if (told?.language === language) setWords(told);
});
