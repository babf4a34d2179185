// Noticebar's own htmx. A host may have another, of any version, and neither must see the other.
import { hostHtmx, hostSheets } from "./host-globals.js";
import htmx from "../vendor/htmx-4.0.2/htmx.esm.min.js";
import { requests } from "./requests.js";
import { swaps } from "./swaps.js";

if (hostHtmx) Object.defineProperty(window, "htmx", hostHtmx);
else delete window.htmx;
document.adoptedStyleSheets = hostSheets;

// data-hx-ignore makes a host's htmx 4 pass over an element. This one has no prefix, so it does not.
const isOurs = (element) => Boolean(element.closest(".nb") && element.closest("[data-hx-ignore]"));

// If the host's htmx-config lists the extensions that may load, this one borrows a name from it.
htmx.registerExtension(htmx.config.extensions.split?.(",")[0] || "noticebar", {
  htmx_before_init: isOurs,
  htmx_before_on_init: () => false,
  ...requests,
  ...swaps,
});

htmx.config = {
  // Events become htmx_after_swap, which no host listens for, and a host's :inherited is not read.
  metaCharacter: "_",
  defaultSwap: "none",
  defaultSettleDelay: 0,
  defaultTimeout: 20_000,
  mode: "same-origin",
  morphIgnore: ["data-htmx-powered"],
  morphScanLimit: 10,
  morphSkip: "[hx-morph-skip]",
  noSwap: [204],
  requestClass: "nb-busy",
};

export { htmx };
