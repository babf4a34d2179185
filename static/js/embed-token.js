// The embed's token: given in data-token, or fetched from the page's own server at data-token-url.
import { serverTime } from "./times.js";

const MARGIN = 5000;
const looksSigned = (text) => /^[\w-]+\.[\w-]+\.[\w-]*$/.test(text);

function isRunningOut(token) {
  try {
    const claims = JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/")));
    return claims.exp * 1000 < serverTime() + MARGIN;
  } catch {
    return false;
  }
}

/** The function that page.identify is for this script tag. */
export function identityFrom(script) {
  let fetched, fetching;

  async function fetchToken() {
    try {
      const options = { cache: "no-store", redirect: "manual", signal: AbortSignal.timeout(10_000) };
      const answer = await fetch(script.dataset.tokenUrl, options);
      // A refusal or a redirect means a visitor. A fault means nothing, so the old token stays.
      if (answer.status < 500) fetched = answer.ok ? await answer.text() : "";
    } catch {
      // The next attempt to connect or poll asks again.
    }
    fetching = undefined;
  }

  return async (doubt) => {
    const { token: given, tokenUrl } = script.dataset;
    if (tokenUrl && (doubt || fetched === undefined || isRunningOut(fetched))) await (fetching ??= fetchToken());
    const text = ((tokenUrl ? fetched : given) ?? "").trim();
    if (text && !looksSigned(text)) console.error("Noticebar: the token is not a JWT, so it is left out.");
    const token = looksSigned(text) ? text : "none";
    return {
      headers: { "X-Noticebar-Token": token },
      protocols: ["noticebar", token],
      init: { mode: "cors", credentials: "omit" },
    };
  };
}
