// The dashboard's script.
import "./following.js";
import "./language.js";
import "./popover.js";
import { stayLive } from "./connection.js";
import { watchThePage } from "./state.js";

watchThePage();
stayLive();
