// Requests through htmx, and the forms that use them.
import { htmx } from "./htmx.js";
import { make, page, parse } from "./page.js";
import { show } from "./regions.js";
import { toast } from "./toast.js";

// Requests start in a shadow root, where they inherit none of a host's hx-… attributes.
const shelter = make("div", { hidden: true });
const forms = shelter.attachShadow({ mode: "closed" });
const hidden = (name, value) => make("input", { type: "hidden", name, value });

async function csrfToken(renew) {
  if ((renew || !page.csrf) && page.csrfUrl) {
    const answer = await fetch(page.csrfUrl, { redirect: "error" }).catch(() => {});
    if (answer?.ok) page.csrf = await answer.text();
  }
  return page.csrf ?? "";
}

/**
 * Send the fields of `source`, a form or part of one, and `values`. Regions in the answer to a
 * POST are put in the page. Status 0 means that no answer came.
 */
export async function request(method, url, { source, values, keepalive } = {}) {
  const reads = method.toUpperCase() === "GET";
  const theirs = reads ? source?.matches("form") && source : source?.closest("form");
  const fields = new FormData(theirs || undefined);
  for (const [name, value] of Object.entries(values ?? {})) fields.set(name, value);
  const form = make("form", { noValidate: true });
  form.append(...[...fields].map(([name, value]) => hidden(name, value)));

  const result = { ok: false, status: 0, text: "" };
  const { headers, init } = await page.identify();
  const proof = headers ?? (reads ? {} : { "X-CSRFToken": await csrfToken() });
  async function send(address, options) {
    const answer = await fetch(address, { ...options, ...init, keepalive });
    const { ok, status, redirected } = answer;
    const plain = answer.headers.get("Content-Type")?.startsWith("text/plain");
    Object.assign(result, { ok, status, redirected, plain, text: await answer.clone().text() });
    return answer;
  }
  if (!shelter.isConnected) document.head.append(shelter);
  forms.append(form);
  await htmx.ajax(method, page.resolve?.(url) ?? url, { source: form, headers: proof, fetch: send });
  form.remove();
  if (!reads && result.ok && !result.redirected) await show(result.text);
  return result;
}

export function whyNot({ status, redirected, plain, text }) {
  if (plain && text) return text;
  if (redirected || status === 401) return "You are signed out. Sign in, then try again.";
  if (status === 404) return "That is no longer there.";
  return status ? "That did not work. Try again." : "The server cannot be reached. Try again.";
}

const sending = new WeakSet();

async function act(form, submitter) {
  if (sending.has(form)) return;
  sending.add(form);
  // Taken now: by the time of a retry, a push may have changed what the form says was seen.
  const source = make("form");
  source.append(...[...new FormData(form, submitter)].map((field) => hidden(...field)));
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  let answer = await request("POST", url, { source });
  // The session may have been renewed since the page was drawn, or a token may have run out.
  if (answer.status === 400 || answer.status === 401) {
    page.csrf = "";
    await page.identify(true);
    answer = await request("POST", url, { source });
  }
  const confirmation = parse(answer.text).querySelector("[data-nb-toast]");
  if (!answer.ok || answer.redirected) toast(whyNot(answer));
  else if (confirmation) toast(confirmation.textContent, "success");
  sending.delete(form);
}

// A host checks these forms itself, and Flask-WTF's default refuses a token after an hour.
async function sendWithNewToken({ action }) {
  const token = await csrfToken(true);
  if (!token) return toast(whyNot({}));
  // A form of its own: a push may have taken the notice away meanwhile.
  const form = make("form", { action, method: "post", hidden: true });
  form.append(hidden("csrf_token", token));
  document.body.append(form);
  form.submit();
}

// While capturing, and with nothing let through, so that a host's hx-boost does not send it too.
addEventListener("submit", (event) => {
  const form = event.target;
  const goesToHost = page.csrfUrl && form.matches("[data-nb-needs-token]");
  if (event.defaultPrevented || !(goesToHost || form.matches("[data-nb-action]"))) return;
  event.preventDefault();
  event.stopPropagation();
  if (goesToHost) sendWithNewToken(form);
  else act(form, event.submitter);
}, true);

// The second half of a double click would land on the notice that has moved into the gap.
addEventListener("click", (event) => {
  if (event.detail === 2 && event.target.closest?.("[data-nb-action] button")) event.preventDefault();
}, true);
