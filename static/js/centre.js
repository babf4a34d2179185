// Fetches the centre's list again when its days are wrong: in another zone, or after midnight.
import { htmx } from "./htmx.js";
import { fire, zone } from "./page.js";
import { serverTime } from "./times.js";

function refreshIf(isOutdated) {
  const list = document.getElementById("nb-centre");
  if (!list || !isOutdated(list.dataset)) return;
  htmx.process(list);
  fire("nb-days");
}

refreshIf(({ nbZone }) => nbZone && nbZone !== zone);
setInterval(refreshIf, 60_000, ({ nbMidnight }) => serverTime() >= Date.parse(nbMidnight));
