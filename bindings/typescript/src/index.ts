/// <reference lib="esnext.disposable" preserve="true" />

export * from "./errors.js";
export { expect, type Expect, type ExpectOptions, type LocatorAssertions, type SessionAssertions } from "./expect.js";
export type { Locator } from "./locator.js";
export type * from "./options.js";
export type { PollAssertions } from "./poll.js";
export { connect, launch, type Remote } from "./remote.js";
export type * from "./results.js";
export type { Route } from "./route.js";
export type { Session } from "./session.js";
export type { Web } from "./web.js";
