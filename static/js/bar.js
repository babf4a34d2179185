// Many tabs share one bar, so each takes out what its user dismissed and what is for other pages.
import { all } from "./page.js";

let lastPath = location.pathname, hasMoved;

// A bar may be fitted to a path that the page leaves again between two polls.
function currentPath() {
  hasMoved ||= lastPath !== location.pathname;
  lastPath = location.pathname;
  const path = lastPath.replace(/(.)\/$/, "$1");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** A pattern is the text between its stars. broadcasts/paths.py has the same rule. */
function matches([first, ...middle], path) {
  const last = middle.pop();
  if (last === undefined) return path === first;
  let end = first.length;
  for (const part of middle) {
    const start = path.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return path.startsWith(first) && path.slice(end).endsWith(last);
}

export function fitToThePage(bar) {
  const dismissed = all("[data-nb-dismissed]").flatMap((list) => list.dataset.nbDismissed.split(" "));
  const path = currentPath();
  for (const row of all("[data-nb-showing]", bar)) {
    const { nbShowing, nbPaths } = row.dataset;
    const isElsewhere = nbPaths && !JSON.parse(nbPaths).some((pattern) => matches(pattern, path));
    if (isElsewhere || dismissed.includes(nbShowing)) row.remove();
  }
  bar.hidden = !bar.querySelector("[data-broadcast], [hx-get]");
}

export function onNewPath(action) {
  function look() {
    currentPath();
    if (hasMoved) action();
    hasMoved = false;
  }
  // Without the Navigation API nothing announces a pushState, and history is the host's to patch.
  if (window.navigation?.currentEntry) navigation.addEventListener("currententrychange", look);
  else setInterval(look, 250);
}
