// The embed's token: given in data-token, or fetched from the page's own server at data-token-url.
import { page } from "./page.js";
import { serverTime } from "./times.js";

const MARGIN = 5000;
const looksSigned = (text) => /^[\w-]+\.[\w-]+\.[\w-]*$/.test(text);
const isFault = (status) => status >= 500 || status === 408 || status === 429;
let fetched, fetching, retry, failures = 0;

/** How long to wait after so many failures in a row. */
export const backoff = (count) => Math.min(1000 * 2 ** count, 30_000) * (0.5 + Math.random() / 2);

/** Unverified, so only good for knowing when to ask again. */
export function claimsOf(token) {
  try {
    return JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))) ?? {};
  } catch {
    return {};
  }
}

async function fetchToken(url, onRecovery) {
  clearTimeout(retry);
  try {
    const answer = await fetch(url, { cache: "no-store", redirect: "manual", signal: AbortSignal.timeout(10_000) });
    if (isFault(answer.status)) throw new Error(answer.statusText);
    const before = fetched;
    // A refusal or a redirect means a visitor.
    fetched = answer.ok ? await answer.text() : "";
    if (failures && fetched !== before) setTimeout(onRecovery);
    failures = 0;
  } catch {
    // A fault says nothing of who is signed in, so the old token stays.
    retry = setTimeout(() => (fetching ??= fetchToken(url, onRecovery)), backoff(failures++));
  }
  page.isUnsure = failures > 0;
  fetching = undefined;
}

/** The token for a script tag's data, or "none". `onRecovery` is called when a late one arrives. */
export async function tokenFor({ token: given, tokenUrl }, doubt, onRecovery) {
  const isDue = !failures && (fetched === undefined || claimsOf(fetched).exp * 1000 < serverTime() + MARGIN);
  if (tokenUrl && (doubt || isDue)) await (fetching ??= fetchToken(tokenUrl, onRecovery));
  const text = ((tokenUrl ? fetched : given) ?? "").trim();
  if (text && !looksSigned(text)) console.error("Noticebar: the token is not a JWT, so it is left out.");
  return looksSigned(text) ? text : "none";
}
