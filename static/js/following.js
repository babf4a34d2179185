// A notice's own links and buttons, which lead to the host's pages.
import { htmx } from "./htmx.js";
import { make, page } from "./page.js";
import { leave, newCsrfToken } from "./requests.js";
import { toast } from "./toast.js";

function markRead({ target, button }) {
  const link = button < 2 && target.closest?.("a[data-nb-follow]");
  const source = link && link.closest("[data-notice]").querySelector("form[action$='/read']");
  if (!source) return;
  link.removeAttribute("ping");
  const options = { source, values: { followed: 1 }, request: { headers: { "HX-Request": "true" }, keepalive: true } };
  htmx.ajax("POST", source.getAttribute("action"), options);
}
addEventListener("click", markRead, true);
addEventListener("auxclick", markRead, true);

// A pushed form holds no CSRF token, and Flask-WTF's default refuses one after an hour. Asking for
// a new one also shows that the server is there, before the browser leaves this page for it.
async function sendWithNewToken(form, fields) {
  try {
    const name = page.hostCsrf ? page.csrfField : form.dataset.nbNeedsToken || "csrf_token";
    const token = await (page.hostCsrf ?? newCsrfToken)();
    if (name && new URL(form.getAttribute("action"), location).origin === location.origin) fields.set(name, token);
  } catch ({ message }) {
    return toast(message);
  } finally {
    form.classList.remove("nb-busy");
  }
  // A form of its own: a push may have taken the notice away meanwhile.
  const copy = make("form", { action: form.getAttribute("action"), method: "post", hidden: true });
  copy.append(...[...fields].map(([name, value]) => make("input", { type: "hidden", name, value })));
  leave(form);
  document.body.appendChild(copy).submit();
}

// While capturing, and with nothing let through, so that a host's hx-boost does not send it too.
addEventListener("submit", (event) => {
  const form = event.target;
  const plain = ":is([data-nb-region], [data-nb-stamp]) [method=post]:not([hx-post])";
  if (event.defaultPrevented || !(page.csrfUrl || page.hostCsrf) || !form.matches(plain)) return;
  event.preventDefault();
  event.stopPropagation();
  if (form.matches(".nb-busy, .nb-leaving")) return;
  form.classList.add("nb-busy");
  sendWithNewToken(form, new FormData(form, event.submitter));
}, true);
