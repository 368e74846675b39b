// The way to one session. The files that its calls name are this machine's.

import { basename, dirname, join, resolve } from "node:path";

import { caller } from "./caller.js";
import { GlassError, InvalidInputError } from "./errors.js";
import * as files from "./files.js";
import type { Abortable, ActionOptions, Folders, ScreenshotOptions } from "./options.js";
import { errorOf, type Report } from "./report.js";
import type { Image, Outcome, Screenshot, Status } from "./results.js";
import type { Envelope, Server } from "./server.js";
import { isCi, isOn } from "./switches.js";
import { segment, toArguments } from "./wire.js";

const ABOUT_THE_APP = ["timeout", "not_found", "ambiguous", "stale", "app_exited"];
/** How often handlers run for one call, after which it goes on without them. */
const MAX_HANDLER_RUNS = 10;

/** A tool's arguments, in camelCase. */
export type Arguments = Abortable & Record<string, unknown>;

/** A folder that travels with a call: these files go to the server, and what the call writes comes back. */
export interface Transfer {
  folder: string;
  files: files.File[];
}

export interface Handler {
  selector: string;
  /** How many more times it may run. */
  times: number;
  run: () => Promise<void>;
}

export class Channel {
  readonly evidence: string | undefined;
  readonly baselines: string | undefined;
  handlers: Handler[] = [];
  readonly #server: Server;
  readonly #path: string;
  #letGo: (() => void) | undefined;
  #isHandling = false;

  /** @param isOwner Whether the session is to end with this process. */
  constructor(
    server: Server,
    readonly name: string,
    folders: Folders,
    readonly isOwner: boolean,
  ) {
    this.#server = server;
    this.#path = `/sessions/${segment("session", name)}`;
    this.evidence = folders.evidence && resolve(folders.evidence);
    this.baselines = folders.baselines && resolve(folders.baselines);
  }

  async hold(): Promise<void> {
    if (this.isOwner) this.#letGo ??= await this.#server.hold(`${this.#path}/hold`);
  }

  release(): void {
    this.#letGo?.();
    this.#letGo = undefined;
  }

  status(signal?: AbortSignal): Promise<Status> {
    return this.#server.request("GET", this.#path, undefined, signal);
  }

  async call<T>(operation: string, { signal, ...options }: Arguments, transfer?: Transfer): Promise<T> {
    const body = { caller: caller(), ...toArguments(options), transfer };
    const reply = await this.#exchange(operation, body, signal);
    const written = (transfer && reply.files) ?? [];
    // What lies in a folder of its own explains a failure.
    const pictures = written.filter((file) => this.evidence && file.name.includes("/"));
    if (transfer) await files.unpack(written.filter((file) => !pictures.includes(file)), transfer.folder);
    if (reply.success) return withImage(reply.data) as T;
    const { code, delivered, failedExpectation } = reply.data;
    const byApp = ABOUT_THE_APP.includes(code) || delivered === "partial" || delivered === "all";
    const isExplained = failedExpectation || (byApp && (options.target || options.required || delivered));
    const error = errorOf(this.evidence && isExplained ? await this.#explain(reply.data, this.evidence, pictures) : reply.data);
    if (isExplained && isOn("GLASS_PAUSE_ON_FAILURE")) await this.pause(error.message, signal);
    throw error;
  }

  /** Makes a call, and again after each handler that it gives way to. */
  async #exchange(operation: string, body: object, signal?: AbortSignal): Promise<Envelope> {
    for (let runs = 0; ; runs++) {
      const handlers = this.#isHandling || runs === MAX_HANDLER_RUNS ? [] : this.handlers.filter(({ times }) => times > 0);
      const selectors = handlers.length > 0 ? handlers.map(({ selector }) => selector) : undefined;
      const reply = await this.#server.exchange("POST", `${this.#path}/${operation}`, { ...body, handlers: selectors }, signal);
      const due = reply.success ? undefined : handlers[reply.data.handler ?? -1];
      if (!due) return reply;
      due.times--;
      this.#isHandling = true;
      await due.run().finally(() => (this.#isHandling = false));
    }
  }

  async pause(reason?: string, signal?: AbortSignal): Promise<void> {
    const origin = caller();
    if (isCi() || (await this.status(signal)).state === "stopped") return;
    const { url } = this.#server;
    console.error(`glass: paused. Open ${url}/, or run \`glass show ${url}\`, and press Resume.`);
    await this.call("pause", { reason, signal, caller: origin });
  }

  /** Calls an operation that writes the file `path`, if there is one. */
  async callWriting<T>(operation: string, options: Arguments, path: string | undefined): Promise<T> {
    if (path === undefined) return this.call(operation, options);
    await files.makeRoomFor(path);
    // The server refuses to replace a file of another kind.
    const old = { name: basename(path), base64: (await files.head(path)).toString("base64") };
    return this.call(operation, { ...options, path: old.name }, { folder: dirname(resolve(path)), files: old.base64 ? [old] : [] });
  }

  /** Calls an operation that reads the files `paths`, which go to the server with it. */
  async callReading<T>(operation: string, options: Arguments, paths: string | string[]): Promise<T> {
    const all = [paths].flat();
    const [first = ".", ...others] = new Set(all.map((path) => dirname(resolve(path))));
    // Files from several folders each get one of their own, since two may have one name.
    const isMixed = others.length > 0;
    const packed = await Promise.all(all.map((path, index) => files.pack(path, (isMixed ? `${index}/` : "") + basename(path))));
    return this.call(operation, { ...options, files: packed.map((file) => file.name) }, { folder: isMixed ? "." : first, files: packed });
  }

  async act(operation: string, options: ActionOptions, values: Arguments): Promise<Outcome> {
    return withScreenshot(await this.call<Outcome>(operation, { ...options, ...values }));
  }

  async screenshot({ path, ...options }: ScreenshotOptions, values: Arguments): Promise<Screenshot> {
    const { image, ...rest } = await this.picture<Screenshot>("screenshot", { ...options, ...values }, path);
    return { ...rest, ...image };
  }

  /** Calls an operation whose result has an image, and saves that if there is a `path`. */
  async picture<T>(operation: string, options: Arguments, path: string | undefined): Promise<T & { image: Image }> {
    if (path !== undefined && !/\.png$/i.test(path)) throw new InvalidInputError(`${path} must end in .png`);
    const result = await this.call<T & { image: Image }>(operation, options);
    if (path === undefined) return result;
    const signature = (await files.head(path)).subarray(0, 8);
    if (signature.length > 0 && !signature.equals(result.image.png.subarray(0, 8))) {
      throw new InvalidInputError(`cannot write ${path}: it holds something other than a PNG; remove it, or give another path`);
    }
    await files.write(path, result.image.png);
    return result;
  }

  async saveEvidence(folder: string, signal?: AbortSignal): Promise<string[]> {
    const saved = await this.#server.request<files.File[]>("GET", `${this.#path}/evidence`, undefined, signal);
    // An older one would pass for this moment's.
    await files.remove(join(folder, "screenshot.png"));
    return files.unpack(saved, folder);
  }

  async #explain(report: Report, base: string, pictures: files.File[]): Promise<Report> {
    const plain = { ...report, evidence: null };
    try {
      const evidence = await files.reserve(base, `${errorOf(plain).message}\n`);
      await files.unpack(pictures.map((file) => ({ ...file, name: basename(file.name) })), evidence);
      await this.saveEvidence(evidence);
      return { ...report, evidence };
    } catch (error) {
      if (!(error instanceof GlassError)) throw error;
      return { ...plain, appText: [...(report.appText ?? []), `no evidence: ${error.summary}`] };
    }
  }
}

function withImage(result: unknown): unknown {
  const base64 = (result as { image?: { base64?: string } } | null)?.image?.base64;
  if (base64 === undefined) return result;
  const png = Buffer.from(base64, "base64");
  return { ...(result as object), image: { png, width: png.readUInt32BE(16), height: png.readUInt32BE(20) } };
}

/** Moves a result's image into its `screenshot`, which the server describes apart from it. */
export function withScreenshot<T extends { screenshot?: Screenshot | null }>(result: T & { image?: Image }): T {
  const { image, ...rest } = result;
  return (image ? { ...rest, screenshot: { ...result.screenshot, ...image } } : rest) as T;
}
