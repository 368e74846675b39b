// Errors that lead from Playwright's name for something to this package's.

export const LOCATOR = {
  allInnerTexts: "allTextContents()",
  and: "one selector with both conditions",
  ariaSnapshot: "a11ySnapshot()",
  boundingBox: "(await element()).bounds",
  dblclick: "click({ count: 2 })",
  elementHandle: "element()",
  evaluate: "app.web.evaluate(script, { element })",
  getAttribute: "element(), or in a page app.web.evaluate(script, { element })",
  getByAltText: 'getByRole("image", { name })',
  getByTitle: "getByRole(role, { name })",
  innerHTML: "app.web.html({ element })",
  innerText: "text()",
  inputValue: "text()",
  isChecked: "(await element()).states",
  isDisabled: "(await element()).states",
  isEditable: "(await element()).states",
  isEnabled: "(await element()).states",
  isHidden: 'waitFor("hidden", { optional: true, timeout: 0 })',
  isVisible: 'waitFor("visible", { optional: true, timeout: 0 })',
  parent: 'locator("..")',
  press: "key(chord)",
  pressSequentially: "typeText(text)",
  scrollIntoViewIfNeeded: "scrollIntoView()",
  setChecked: "check() or uncheck()",
  setInputFiles: "app.web.upload(paths, { element })",
  tap: "click()",
  textContent: "text()",
  type: "typeText(text)",
};

export const SESSION = {
  ariaSnapshot: LOCATOR.ariaSnapshot,
  content: "web.html()",
  evaluate: "web.evaluate(script)",
  fill: "locator(selector).fill(text)",
  getByAltText: LOCATOR.getByAltText,
  getByTitle: LOCATOR.getByTitle,
  goBack: "web.back()",
  goForward: "web.forward()",
  goto: "web.navigate(url)",
  keyboard: "key(chord) and typeText(text)",
  mouse: "click(x, y), moveTo(x, y), drag(start, end) and scroll(x, y)",
  pdf: "web.pdf(path)",
  press: "key(chord)",
  reload: "web.reload()",
  requests: "web.requests()",
  route: "web.route(url)",
  setViewportSize: "resizeWindow(width, height)",
  title: "listWindows(), or in a page web.page()",
  unroute: "web.unroute(url)",
  url: "web.page()",
  video: "startVideo() and stopVideo({ path })",
  waitForFunction: "web.waitForExpression(script)",
  waitForLoadState: "web.waitForLoad()",
  waitForSelector: "locator(selector).waitFor()",
  waitForTimeout: "waitStable(), or an expectation",
  waitForURL: "web.waitForUrl(part)",
};

export const ROUTE = Object.fromEntries(
  ["request", "fetch", "fallback"].map((name) => [name, "a route for each answer, and web.requests() to see them"]),
);

export const ASSERTIONS = {
  toBeAttached: "toHaveCount(count)",
  toHaveAccessibleName: "toHaveText(text)",
  toHaveAttribute: "a selector such as css=[href], or expect.poll with app.web.evaluate",
  toHaveScreenshot: "toMatchScreenshot(name)",
  toMatchAriaSnapshot: "toMatchOutline(outline)",
};

/** Has each of Playwright's names throw when it is called. Merely looking, as a test runner does, is no error. */
export function addHints(prototype: object, hints: Record<string, string>): void {
  for (const [name, ours] of Object.entries(hints)) {
    const fail = () => {
      throw new TypeError(`there is no ${name}; in glass, use ${ours}`);
    };
    // `keyboard` and `mouse` are not called, but have methods.
    const value = ["keyboard", "mouse"].includes(name) ? new Proxy({}, { get: () => fail }) : fail;
    Object.defineProperty(prototype, name, { value, configurable: true, writable: true });
  }
}
