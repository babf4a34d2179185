// Redraws the centre for what the reader's notices do not tell: zone, midnight and broadcasts.
import { load, zone } from "./popover.js";
import { latest, watchers } from "./regions.js";

function redrawIf(isOutdated) {
  const list = document.getElementById("nb-centre");
  if (list && isOutdated(list.dataset)) load(list, list.dataset.nbRefresh);
}

redrawIf(({ nbZone }) => nbZone && nbZone !== zone);
setInterval(redrawIf, 60_000, ({ nbMidnight }) => Date.now() >= Date.parse(nbMidnight));

const inTheBar = () => latest.bar?.textContent.trim();
let announced = inTheBar();
watchers.push(() => {
  redrawIf(() => announced !== undefined && announced !== inTheBar());
  announced = inTheBar();
});
