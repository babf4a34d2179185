// Noticebar in a page of another site: its three elements, and a token in place of cookies.
import "./following.js";
import "./popover.js";
import { stayLive, tryNow } from "./connection.js";
import { identityFrom } from "./embed-token.js";
import { all, make, page } from "./page.js";
import { ask } from "./requests.js";
import { setWords } from "./words.js";
import { watchThePage } from "./state.js";
import { flush, latest, watchers } from "./swaps.js";

const STORED = "noticebar-dismissed", MOST_STORED = 100;
const region = (tag, name) => `<${tag} hidden data-nb-region="${name}"></${tag}>`;
const CONTENTS = {
  bar: `${region("section", "bar")}${region("span", "dismissals")}<span hidden data-nb-dismissed></span>`,
  banner: region("section", "banner"),
  bell: region("a", "bell"),
};

// With no token and no cookie, only this page can remember what its visitor dismissed.
let remembered = "";

function rememberDismissals() {
  const fresh = (!page.reader && latest.dismissals?.dataset.nbDismissed) || "";
  const merge = (...lists) => {
    const tokens = new Set(lists.join(" ").split(" ").filter(Boolean));
    remembered = [...tokens].sort().slice(-MOST_STORED).join(" ");
  };
  merge(remembered, fresh);
  try {
    merge(remembered, localStorage.getItem(STORED));
    if (remembered) localStorage.setItem(STORED, remembered);
  } catch {
    // Storage is blocked, so a dismissal lasts as long as the page.
  }
  const behind = all("noticebar-bar > [data-nb-dismissed]:not([data-nb-region])")
    .filter((list) => list.dataset.nbDismissed !== remembered);
  for (const list of behind) list.dataset.nbDismissed = remembered;
  if (behind.length) flush();
}

// A link that a producer or an admin wrote is the page's. Every other is Noticebar's.
function adapt(fragment) {
  for (const link of all("a[href]", fragment)) {
    link.removeAttribute("ping");
    const theirs = link.matches(":is([data-notice], [data-broadcast]) :not([data-nb-centre])");
    if (!theirs) link.href = page.resolve(link.getAttribute("href"));
  }
}

// The user has no session on Noticebar's own pages, so the bell's list stands in for them.
function openTheListInstead(event) {
  if (!event.target.closest?.("noticebar-banner :is(.nb-foot a, [data-nb-centre])")) return;
  event.preventDefault();
  document.querySelector("noticebar-bell [data-nb-popover]")?.click();
}

function loadStyles(href, nonce) {
  return new Promise((resolve) => {
    const link = { rel: "stylesheet", href, nonce, crossOrigin: "anonymous", onload: resolve };
    document.head.append(make("link", link));
  });
}

function defineElements() {
  for (const [name, contents] of Object.entries(CONTENTS)) {
    customElements.define(`noticebar-${name}`, class extends HTMLElement {
      connectedCallback() {
        if (!this.firstElementChild) this.innerHTML = contents;
      }
    });
  }
}

export async function start(script, paths) {
  // Turbo and its like run a body's scripts again on every page.
  if (page.resolve) return;
  // Whatever an address says, the token goes to Noticebar's origin and no other.
  page.resolve = (url) => {
    const { pathname, search } = new URL(url, script.src);
    return new URL(script.src).origin + pathname + search;
  };
  Object.assign(page, {
    adapt,
    language: () => document.documentElement.lang,
    identify: identityFrom(script),
    poll: page.resolve(paths.poll),
    socket: paths.socket && page.resolve(paths.socket),
  });
  await Promise.all(paths.styles.map((path) => loadStyles(page.resolve(path), script.nonce)));
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  setWords(await (await ask(paths.words)).json());
  defineElements();
  rememberDismissals();
  watchers.unshift(rememberDismissals);
  addEventListener("click", openTheListInstead);
  new MutationObserver(tryNow).observe(script, { attributeFilter: ["data-token"] });
  watchThePage();
  stayLive();
}
