// Noticebar in a page of another site: its elements, and a token in place of cookies.
import "./following.js";
import "./popover.js";
import { stayLive, tryNow } from "./connection.js";
import { rememberDismissals } from "./embed-dismissals.js";
import { loadStyles, loadWords } from "./embed-files.js";
import { PageElement, empty, keepOnThisSite, showAgain } from "./embed-pages.js";
import { tokenFor } from "./embed-token.js";
import { all, page } from "./page.js";
import { watchThePage } from "./state.js";
import { reconcile, watchers } from "./swaps.js";

const region = (tag, name) => `<${tag} hidden data-nb-region="${name}"></${tag}>`;
const REGIONS = {
  bar: `${region("section", "bar")}${region("span", "dismissals")}<span hidden data-nb-dismissed></span>`,
  banner: region("section", "banner"),
  bell: region("a", "bell"),
};
const changes = new MutationObserver(startAfresh);
let script, isLive, lastToken;

// A link that a producer or an admin wrote is the page's. Every other is Noticebar's.
function adapt(fragment) {
  for (const link of all("a[href]", fragment)) {
    link.removeAttribute("ping");
    if (!link.matches(":is([data-notice], [data-broadcast]) :not([data-nb-centre])")) keepOnThisSite(link);
  }
}

function defineElements() {
  for (const [name, regions] of Object.entries(REGIONS)) {
    customElements.define(`noticebar-${name}`, class extends HTMLElement {
      // What it held when it was last in the page may be another user's.
      connectedCallback() {
        this.innerHTML = regions;
        queueMicrotask(reconcile);
      }

      disconnectedCallback() {
        empty(this);
      }
    });
  }
  for (const name of ["centre", "preferences"]) customElements.define(`noticebar-${name}`, class extends PageElement {});
}

async function identify(doubt) {
  const token = await tokenFor(script.dataset, doubt, () => isLive && tryNow(false));
  if (token !== lastToken && isLive) setTimeout(loadWords, 0, page.words);
  lastToken = token;
  return {
    headers: { "X-Noticebar-Token": token },
    protocols: ["noticebar", token],
    init: { mode: "cors", credentials: "omit" },
  };
}

function startAfresh() {
  if (!isLive) return;
  tryNow();
  loadWords(page.words);
}

function follow(tag) {
  // The same address may now give another user's token.
  const mayBeAnothers = script && (tag.dataset.tokenUrl || script.dataset.token !== tag.dataset.token);
  script = tag;
  changes.disconnect();
  changes.observe(script, { attributeFilter: ["data-token", "data-token-url"] });
  changes.observe(document.documentElement, { attributeFilter: ["lang"] });
  if (mayBeAnothers) startAfresh();
}

export async function start(tag, paths) {
  follow(tag);
  // Turbo and its like run a body's scripts again on every page. Only the tag's data is new.
  if (page.resolve) return;
  // Whatever an address says, the token goes to Noticebar's origin and no other.
  page.resolve = (url) => {
    const { pathname, search } = new URL(url, tag.src);
    return new URL(tag.src).origin + pathname + search;
  };
  Object.assign(page, {
    adapt,
    identify,
    paths,
    redirect: showAgain,
    nonce: tag.nonce,
    poll: page.resolve(paths.poll),
    socket: paths.socket && page.resolve(paths.socket),
    words: page.resolve(paths.words),
    pushWorker: tag.dataset.pushWorker,
    tag: () => script.dataset,
    language: () => document.documentElement.lang,
    hostCsrf: () => script.dataset.csrfToken,
  });
  Object.defineProperty(page, "csrfField", {
    get: () => script.dataset.csrfToken && (script.dataset.csrfField || "csrf_token"),
  });
  await Promise.all([loadWords(page.words), ...paths.styles.map(loadStyles)]);
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  watchers.unshift(rememberDismissals);
  defineElements();
  watchThePage();
  stayLive();
  isLive = true;
  // The token or the language may have changed meanwhile.
  loadWords(page.words);
}
