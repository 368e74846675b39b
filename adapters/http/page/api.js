// Calls to the server. The tab keeps no token, only a ticket that ends with the server that gave it,
// so whatever takes the port afterwards learns nothing of use.

const TICKET = "glass-ticket";

export class Failure extends Error {
  /**
   * @param {number} status
   * @param {FailureData} data
   */
  constructor(status, data) {
    super(report(data));
    this.status = status;
    this.code = data.code;
  }
}

/** @param {FailureData} failure */
export const report = ({ message, app_text, last_log }) => [message, ...new Set([...app_text, ...last_log])].join("\n");

/** The token, from when it is given until it has been sent once. */
let token = "";

export const canSignIn = () => token !== "" || sessionStorage.getItem(TICKET) !== null;

export const signOut = () => sessionStorage.removeItem(TICKET);

/** @param {string} given */
export function setToken(given) {
  token = given.trim().replace(/[^!-~]/g, "?");
}

/** Takes a token from the address's fragment, which a browser never sends, and clears that. */
export function takeTokenFromAddress() {
  const encoded = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!encoded) return false;
  history.replaceState(null, "", location.pathname);
  setToken(encoded.length % 4 === 1 ? encoded : atob(encoded.replaceAll("-", "+").replaceAll("_", "/")));
  return true;
}

/** Trades a token that has just been given for a ticket, or checks the ticket that the tab has. */
export async function signIn() {
  const shown = token || undefined;
  token = "";
  sessionStorage.setItem(TICKET, await request("/ticket", {}, { secret: shown }));
}

/**
 * Gives the reply's `data`, or throws a `Failure`.
 * @template T
 * @param {string} path
 * @param {Arguments} [body] With one it is a POST.
 * @param {{secret?: string, method?: string}} [options]
 * @returns {Promise<T>}
 */
export async function request(path, body, { secret = sessionStorage.getItem(TICKET) ?? "", method = body ? "POST" : "GET" } = {}) {
  const response = await fetch(path, {
    method,
    headers: { authorization: `Bearer ${secret}` },
    body: body && JSON.stringify(body),
  });
  const { success, data } = await response.json();
  if (!success) throw new Failure(response.status, data);
  return data;
}

/**
 * @param {string} session
 * @param {string} rest
 */
export const pathOf = (session, rest) => `/sessions/${encodeURIComponent(session)}/${rest}`;

/** Stops a session and takes it off the list. @param {string} session */
export const forget = (session) => request(`/sessions/${encodeURIComponent(session)}?forget=true`, undefined, { method: "DELETE" });

/** @param {string} path */
export function openSocket(path) {
  const ticket = btoa(sessionStorage.getItem(TICKET) ?? "");
  const encoded = ticket.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new WebSocket(location.origin.replace(/^http/, "ws") + path, ["glass", `bearer.${encoded}`]);
}
