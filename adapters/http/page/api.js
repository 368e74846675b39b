// Calls to the server. The token goes in a header or a subprotocol, and lives as long as the tab.

const TOKEN = "glass-token";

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

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

/** @param {string | null} token */
export function setToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token.trim().replace(/[^!-~]/g, "?"));
}

/** Takes a token from the address's fragment, which a browser never sends, and clears that. */
export function takeTokenFromAddress() {
  const encoded = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!encoded) return false;
  history.replaceState(null, "", location.pathname);
  setToken(encoded.length % 4 === 1 ? encoded : atob(encoded.replaceAll("-", "+").replaceAll("_", "/")));
  return true;
}

/**
 * Gives the reply's `data`, or throws a `Failure`.
 * @template T
 * @param {string} path
 * @param {Arguments} [body] With one it is a POST.
 * @returns {Promise<T>}
 */
export async function request(path, body) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` },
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

/** @param {string} path */
export function openSocket(path) {
  const token = btoa(sessionStorage.getItem(TOKEN) ?? "");
  const encoded = token.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new WebSocket(location.origin.replace(/^http/, "ws") + path, ["glass", `bearer.${encoded}`]);
}
