// The extension's hooks for a request: who is asking, one action for a double click, and failures.
import { all, fire, page, zone } from "./page.js";
import { userActed } from "./pointer.js";
import { toast } from "./toast.js";
import { language, words } from "./words.js";

const LIST_RETRY = 10_000, LEAVING = 10_000;
let leaving, retry;

const isList = (element) => element.matches("[hx-trigger*=nb-notices]");

export async function newCsrfToken() {
  const answer = await fetch(page.csrfUrl, { signal: AbortSignal.timeout(10_000) }).catch(() => {});
  if (answer?.ok && !answer.redirected) return (page.csrf = await answer.text());
  throw new Error(reasonFor(answer));
}

/** A tab keeps the language that its page came in. */
export const tabLanguage = () => encodeURIComponent(page.language?.() ?? language ?? "");

/** fetch() for one of Noticebar's addresses, as whoever this tab is: by cookie, or by the embed's token. */
export async function ask(url, options = {}, doubt = false) {
  const { headers, init } = await page.identify(doubt);
  const sent = { ...options.headers, ...headers, "X-Noticebar-Locale": tabLanguage() };
  return fetch(page.resolve?.(url) ?? url, { ...options, ...init, headers: sent });
}

async function send(url, request, isRetry) {
  const { body } = request;
  if (body && page.csrfUrl && (isRetry || !body.get("csrf_token"))) {
    body.set("csrf_token", (!isRetry && page.csrf) || (await newCsrfToken()));
  }
  request.headers["X-Noticebar-Script"] = "2";
  const answer = await ask(url, request, isRetry);
  // The session may have been renewed since the page was rendered, or a token may have run out.
  const isStale = [400, 401].includes(answer.status) && isText(answer);
  return body && isStale && !isRetry ? send(url, request, true) : answer;
}

const isText = (answer) => answer.headers.get("Content-Type")?.startsWith("text/plain");

function reasonFor(answer, text) {
  if (!answer) return words.unreachable;
  if (text && isText(answer)) return text;
  if (answer.redirected || answer.status === 401) return words.signedOut;
  return answer.status === 404 ? words.gone : words.failed;
}

function fail(element, ctx, message) {
  const detail = { message, status: ctx.response?.status };
  const event = new CustomEvent("nb-failed", { detail, bubbles: true, cancelable: true });
  const isUnhandled = element.dispatchEvent(event);
  if (isList(element)) {
    clearTimeout(retry);
    retry = setTimeout(fire, LIST_RETRY, "nb-notices");
  } else if (isUnhandled && ctx.sourceEvent.type) toast(message);
}

/** The browser is on its way to another page. Until that comes, this one sends no more forms. */
export function leave(form) {
  form.classList.add("nb-leaving");
  clearTimeout(leaving);
  // The user may stop the navigation, and nothing says so.
  leaving = setTimeout(stay, LEAVING);
}

function redirect(form, url) {
  leave(form);
  location.assign(url);
}

function stay() {
  leaving = clearTimeout(leaving);
  for (const form of all(".nb-leaving")) form.classList.remove("nb-leaving");
}
addEventListener("pageshow", (event) => event.persisted && stay());

export const requests = {
  htmx_before_request(element, { ctx }) {
    const { request } = ctx;
    if (leaving && request.body) return false;
    if (!request.body) {
      // While a list's request waited its turn, another tab of that list may have been chosen.
      const url = new URL(isList(element) ? element.getAttribute("hx-get") : request.action, location);
      url.searchParams.set("zone", zone);
      request.action = url.href;
    }
    request.action = request.submitter?.getAttribute("formaction") ?? request.action;
    Object.assign(ctx, { fetch: send, reader: page.reader });
  },

  htmx_after_request(element, { ctx }) {
    const answer = ctx.response.raw;
    if (ctx.sourceEvent.isTrusted) userActed();
    if (ctx.hx.redirect) {
      (page.redirect ?? redirect)(element, ctx.hx.redirect, answer);
      return false;
    }
    if (answer.status === 401) fire("nb-signed-out");
    // A form that is refused comes back as its page, with the reasons beside its fields.
    const isPage = ctx.select && /class="[^"]*\bnb-page\b/.test(ctx.text);
    if (answer.redirected || !(ctx.select ? isPage : answer.ok)) {
      fail(element, ctx, reasonFor(answer, ctx.text));
      return false;
    }
    if (isPage && page.redirect) {
      page.redirect(element, undefined, answer);
      return false;
    }
    // A push may have removed the form already. Its answer, and the toast in that, still counts.
    if (ctx.swap === "none") ctx.target = document.body;
    return ctx.reader === page.reader || Boolean(isPage);
  },

  htmx_error(element, { ctx }) {
    if (ctx) fail(element, ctx, words.unreachable);
  },
};
