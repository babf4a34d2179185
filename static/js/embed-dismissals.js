// With no token and no cookie, only the embedding page can remember what its visitor dismissed.
import { all, page } from "./page.js";
import { flush, latest } from "./swaps.js";

const STORED = "noticebar-dismissed", MOST_STORED = 100;
let remembered = "";

export function rememberDismissals() {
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
