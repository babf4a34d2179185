// Imported just before htmx, to remember what loading htmx overwrites.
export const hostHtmx = Object.getOwnPropertyDescriptor(window, "htmx");
export const hostSheets = [...document.adoptedStyleSheets];
