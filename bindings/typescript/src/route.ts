// Stubbing, changing and failing a page's requests.

import type { Channel } from "./channel.js";
import { InvalidInputError } from "./errors.js";
import type { Text } from "./options.js";
import { addHints, ROUTE } from "./playwright.js";
import { regex, toArguments } from "./wire.js";

export const addresses = (url: Text) => (url instanceof RegExp ? regex(url) : url);

/** The requests for some addresses. Say what becomes of them, once. The newest route that matches decides, until a restart. */
export class Route {
  readonly #add: (action: string, options: object) => Promise<void>;

  /** @internal */
  constructor(channel: Channel, url: Text, times: number | undefined) {
    this.#add = async (action, options) => {
      const route = toArguments({ ...options, action, times, regex: url instanceof RegExp });
      await channel.call("web", { op: "route", value: addresses(url), route });
    };
  }

  /** Answers them without the network. */
  async fulfill({
    body,
    json,
    ...options
  }: { status?: number; headers?: Record<string, string>; contentType?: string; body?: string | Uint8Array; json?: unknown } = {}): Promise<void> {
    if (json === undefined) return this.#add("fulfill", { ...options, bodyBase64: body && Buffer.from(body).toString("base64") });
    if (body !== undefined) throw new InvalidInputError("give body or json, not both");
    return this.#add("fulfill", { contentType: "application/json", ...options, body: JSON.stringify(json) });
  }

  /** Fails them, as a network that is down would. */
  abort(): Promise<void> {
    return this.#add("abort", {});
  }

  /** Sends them on with these changes. `headers` are added to their own. */
  continue(options: { url?: string; method?: string; headers?: Record<string, string>; postData?: string } = {}): Promise<void> {
    return this.#add("continue", options);
  }
}

addHints(Route.prototype, ROUTE);
