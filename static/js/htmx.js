// Noticebar's own htmx. A host may have another, of any version, so this one claims no global,
// scans no page, sends no event, and ignores the page's htmx-config.
import { hostHtmx, hostSheets } from "./host-globals.js";
import htmx from "../vendor/htmx-4.0.2/htmx.esm.min.js";

if (hostHtmx) Object.defineProperty(window, "htmx", hostHtmx);
else delete window.htmx;
document.adoptedStyleSheets = hostSheets;
htmx.initialize = htmx.process = () => {};
htmx.trigger = (_element, name) => name !== "htmx:before:swap";

// What the reader or a script has set, and the server knows nothing of.
const THEIRS = /^(open|tabindex|aria-(expanded|controls|haspopup))$/;
export let internals;
// If the host's htmx-config lists the extensions that may load, this one borrows a name from it.
htmx.registerExtension(htmx.config.extensions.split?.(",")[0] || "noticebar", {
  init: (api) => (internals = api),
  htmx_before_morph_attr: (_element, { attrName, newValue }) =>
    newValue !== null || !THEIRS.test(attrName),
});
htmx.config = { defaultSwap: "none", defaultTimeout: 20_000, morphScanLimit: 10, noSwap: [] };

export { htmx };
