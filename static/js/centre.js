// Keeps the centre's days right: in this browser's zone unless one is saved, and past midnight.
import { load, zone } from "./popover.js";

function redrawIf(isWrong) {
  const list = document.getElementById("nb-centre");
  if (list && isWrong(list.dataset)) load(list, list.dataset.nbRefresh);
}

redrawIf(({ nbZone }) => nbZone && nbZone !== zone);
setInterval(redrawIf, 60_000, ({ nbMidnight }) => Date.now() >= Date.parse(nbMidnight));
