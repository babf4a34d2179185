// What the server told this page. The embed fills it in itself.
export const page = {
  /** What a request needs to say who is asking. `doubt` asks for a fresh proof. */
  identify: async (_doubt) => ({}),
  ...document.querySelector("script[data-nb-page]")?.dataset,
};

export const zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

export const fire = (name) => document.dispatchEvent(new Event(name));
