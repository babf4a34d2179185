// Noticebar's own htmx. A host may have another, of any version, so this one claims no global,
// scans no page for attributes, and acts only through htmx.ajax() and htmx.swap().
import { hostHtmx, hostSheets } from "./host-globals.js";
import htmx from "../vendor/htmx-4.0.2/htmx.esm.min.js";

if (hostHtmx) Object.defineProperty(window, "htmx", hostHtmx);
else delete window.htmx;
document.adoptedStyleSheets = hostSheets;
htmx.initialize = () => {};
Object.assign(htmx.config, { history: false, transitions: false, implicitInheritance: false });

export { htmx };
