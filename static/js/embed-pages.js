// <noticebar-centre> and <noticebar-preferences>: a host's pages, fetched without their frame.
import { loadStyles } from "./embed-files.js";
import { backoff } from "./embed-token.js";
import { htmx } from "./htmx.js";
import { all, fire, make, page, zone } from "./page.js";
import { openList } from "./popover.js";
import { ask } from "./requests.js";
import { latest, stampOf } from "./swaps.js";
import { toast } from "./toast.js";
import { direction, language, words } from "./words.js";

const PAGES = "noticebar-centre, noticebar-preferences";
const nameOf = (url) => (new URL(url, location).pathname === page.paths.preferences ? "preferences" : "centre");
const onThisPage = (name) => all(`noticebar-${name}`).find((each) => each.checkVisibility());

/** Take an element's contents out through htmx, so that its lists stop listening to the document. */
export function empty(element) {
  const removed = make("div");
  removed.append(...element.childNodes);
  for (const target of [...removed.children]) htmx.swap({ text: "", target, swap: "delete", sourceElement: document.body });
}

async function fetchPage(url) {
  const address = new URL(url, location);
  address.searchParams.set("zone", zone);
  const options = () => ({ signal: AbortSignal.timeout(20_000) });
  let answer = await ask(address, options());
  if (answer.status === 401) answer = await ask(address, options(), true);
  if (!answer.ok) throw new Error(answer.statusText);
  const root = make("template", { innerHTML: await answer.text() }).content.querySelector(".nb-page");
  // A document may hold both pages.
  root.removeAttribute("id");
  const files = all("link[rel=stylesheet], script[src]", root);
  files.forEach((tag) => tag.remove());
  const named = (attribute) => files.map((tag) => tag.getAttribute(attribute)).filter(Boolean);
  await Promise.all(named("href").map(loadStyles));
  page.adapt(root);
  return { root, scripts: named("src") };
}

export class PageElement extends HTMLElement {
  #attempt;
  #retry;

  connectedCallback() {
    this.reset();
  }

  disconnectedCallback() {
    this.reset();
  }

  reset() {
    clearTimeout(this.#retry);
    this.#attempt = this.ariaBusy = null;
    empty(this);
    if (this.isConnected && page.reader) this.show(this.url ?? page.paths[this.localName.replace("noticebar-", "")]);
  }

  /** `isWanted` if the user has just asked for it, and so should be taken there. */
  async show(url, isWanted = false, failures = 0) {
    clearTimeout(this.#retry);
    const mine = (this.#attempt = {});
    this.ariaBusy = true;
    const fetched = await fetchPage(url).catch(() => {});
    if (this.#attempt !== mine) return;
    this.ariaBusy = null;
    if (!fetched) return this.#fail(url, failures);
    const { root, scripts } = fetched;
    empty(this);
    this.append(root);
    this.url = url;
    htmx.process(root);
    // As under a host's hx-boost, the hash makes a script run again for this copy of its page.
    for (const src of scripts) import(page.resolve(src) + new URL(src, location).hash);
    // A push may have come while this was on its way.
    if (all("[hx-get][data-nb-stamp]", root).some((list) => stampOf(list)[0] < stampOf(latest.bell)[0])) fire("nb-notices");
    if (!isWanted) return;
    root.tabIndex = -1;
    root.focus({ preventScroll: true });
    const { top } = root.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) root.scrollIntoView();
  }

  #fail(url, failures) {
    if (this.querySelector(".nb-page")) return toast(words.unreachable);
    const about = { className: "nb nb-alert nb-level-error", role: "alert", lang: language, dir: direction };
    if (!failures) this.replaceChildren(make("p", { ...about, textContent: words.notLoaded }));
    this.#retry = setTimeout(() => this.show(url, false, failures + 1), backoff(failures));
  }
}

/** Mark a link to one of Noticebar's pages. The user has no session there, so it opens here. */
export function keepOnThisSite(link) {
  const url = (link.dataset.nbOpens = link.getAttribute("href"));
  link.href = page.tag()[`${nameOf(url)}Url`] ?? "";
}

function showInDialog(name, url) {
  const dialog = document.querySelector(".nb-dialog") ?? newDialog();
  dialog.querySelector(PAGES)?.remove();
  dialog.append(Object.assign(document.createElement(`noticebar-${name}`), { url }));
  dialog.focus();
}

function newDialog() {
  const dialog = make("dialog", {
    className: "nb nb-dialog", ariaLabel: words.notifications, tabIndex: -1, lang: language, dir: direction,
  });
  const close = make("button", { type: "button", className: "nb-button", textContent: words.close });
  // All that is outside a modal dialog is inert, and a toast may offer Undo.
  dialog.append(close, ...all(".nb-toasts, .nb-announcer"));
  dialog.setAttribute("closedby", "any");
  close.onclick = () => dialog.close();
  dialog.onclose = () => {
    dialog.remove();
    if (document.activeElement === document.body) document.querySelector("[data-unread-count]")?.focus();
  };
  document.body.appendChild(dialog).showModal();
  return dialog;
}

function follow(event) {
  const link = event.target.closest?.("a[data-nb-opens]:not([hx-get], [data-nb-popover])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const url = link.dataset.nbOpens, name = nameOf(url), element = onThisPage(name);
  // The site's own page would not know which notice "Read more" is about.
  if (!element && link.getAttribute("href") && !link.matches("[data-nb-centre]")) return;
  // While capturing, so that a single-page app's router does not follow it as well.
  event.preventDefault();
  event.stopPropagation();
  if (element) {
    if (!element.closest(".nb-dialog")) document.querySelector(".nb-dialog")?.close();
    element.show(url, true);
  } else if (link.closest("noticebar-banner") && name === "centre") openList(link, url);
  else showInDialog(name, url);
}

/** In place of a redirect, or of a whole page as an answer, whose links and files would lead astray. */
export function showAgain(form, url, answer) {
  const confirmation = answer.headers.get("X-Noticebar-Confirmation");
  if (confirmation) toast(decodeURIComponent(confirmation), "success");
  const element = form.closest(PAGES);
  element?.show(url ?? element.url, true);
}

addEventListener("click", follow, true);
document.addEventListener("nb-language", () => all(PAGES).forEach((element) => element.reset()));
document.addEventListener("nb-reader", () => {
  document.querySelector(".nb-dialog")?.close();
  for (const element of all(PAGES)) Object.assign(element, { url: undefined }).reset();
});
