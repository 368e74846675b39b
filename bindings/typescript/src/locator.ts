import type { Arguments, Channel } from "./channel.js";
import { InvalidInputError } from "./errors.js";
import type {
  ActionOptions,
  CallOptions,
  ClickOptions,
  Condition,
  ElementOptions,
  HoldOptions,
  LintOptions,
  Position,
  RoleOptions,
  ScreenshotOptions,
  SnapshotOptions,
  Text,
  WaitOptions,
} from "./options.js";
import { addHints, LOCATOR } from "./playwright.js";
import type { Element, ElementMatch, LintReport, OcrText, Outcome, Screenshot, Snapshot } from "./results.js";
import * as selectors from "./selector.js";
import { waiting } from "./wire.js";

/** The ways to make a locator, in a session or inside another locator. */
export abstract class Finder {
  /** @internal */
  readonly channel: Channel;
  /** @internal The selector of what it looks in, unless that is the whole app. */
  readonly target: string | undefined;

  /** @internal */
  constructor(channel: Channel, target?: string) {
    this.channel = channel;
    this.target = target;
  }

  /** The elements that a selector picks: `button "Save"`, `#12`, or any outline line. */
  locator(selector: string | Element): Locator {
    const own = typeof selector === "string" ? selector : `#${selector.id}`;
    return new Locator(this.channel, this.target === undefined ? own : `${this.target} >> ${own}`);
  }

  /** The elements with this role and whole name; with `exact: false`, a part in any case. */
  getByRole(role: string, options: RoleOptions = {}): Locator {
    checkOptions(options, ["name", "exact", "checked", "disabled", "expanded", "pressed", "selected"]);
    const { name, exact, ...states } = options;
    return this.locator(selectors.byRole(role, name, exact) + selectors.states(states));
  }

  /** The innermost elements that show this text: as a part in any case, unless `exact`. */
  getByText(text: Text, options: { exact?: boolean } = {}): Locator {
    checkOptions(options, ["exact"]);
    return this.locator(selectors.byText(text, options.exact));
  }

  /** The controls with this label, whether the app states it or it only stands beside them. */
  getByLabel(label: Text, options: { exact?: boolean } = {}): Locator {
    checkOptions(options, ["exact"]);
    return this.locator(selectors.byKey("label", label, options.exact ?? true));
  }

  /** The fields with this hint: as a part in any case, unless `exact`. */
  getByPlaceholder(text: Text, options: { exact?: boolean } = {}): Locator {
    checkOptions(options, ["exact"]);
    return this.locator(selectors.byKey("placeholder", text, options.exact ?? false));
  }

  /** The elements with this `data-testid`, accessible id, object name or resource id. */
  getByTestId(testId: Text): Locator {
    return this.locator(selectors.byKey("test_id", testId, true));
  }

  /** The outline of the active window, or of each match. By default: all that is visible, with bounds. */
  a11ySnapshot(options: SnapshotOptions = {}): Promise<Snapshot> {
    return this.channel.call("a11y_snapshot", { ...options, target: this.target });
  }

  /** Checks the active window, or the element, for faults that keep people from using it. */
  async lint({ ignore, ...options }: LintOptions = {}): Promise<LintReport> {
    const ignored = ignore?.map((it) => this.selectorOf(it));
    return this.channel.call("inspect", { ...options, op: "lint", target: this.target, ignore: ignored });
  }

  /** Types any Unicode text into the element, or else the focused control. A newline is Return, a tab is Tab. */
  typeText(text: string, options: ActionOptions = {}): Promise<Outcome> {
    return this.act("type", options, { text });
  }

  /** Presses a chord such as `ctrl+s`, or a sequence such as `{CTRL+A}text{TAB 3}`. An element gets the focus first. */
  key(chord: string, options: ActionOptions & HoldOptions = {}): Promise<Outcome> {
    return this.act("key", options, { chord });
  }

  /** Follows a path such as `File > Save As`: in the menu bar, or in the menu that the element opens. */
  menu(path: string, options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "menu", value: path });
  }

  /** @internal */
  act(operation: string, options: ActionOptions, values: Arguments): Promise<Outcome> {
    return this.channel.act(operation, options, { ...values, target: this.target });
  }

  /** @internal */
  selectorOf(other: string | { readonly selector: string }): string {
    if (other instanceof Locator && other.channel !== this.channel) {
      throw new InvalidInputError(`the locator ${other.selector} belongs to another session`);
    }
    return typeof other === "string" ? other : other.selector;
  }
}

/** An option that went unheeded would leave a locator that matches too much. */
function checkOptions(options: object, known: string[]): void {
  const isObject = typeof options === "object" && !(options instanceof RegExp);
  const first = isObject ? Object.keys(options).find((name) => !known.includes(name)) : String(options);
  if (first !== undefined) throw new InvalidInputError(`${JSON.stringify(first)} is no option; give { ${known.join(", ")} }`);
}

/**
 * A way to find elements. It holds none: each call looks afresh.
 *
 * An action needs exactly one match, and waits until that is visible, enabled, still and not covered,
 * scrolling to it if need be. It sends real input and reads the result back.
 */
export class Locator extends Finder {
  readonly selector: string;

  /** @internal */
  constructor(channel: Channel, selector: string) {
    super(channel, selector);
    this.selector = selector;
  }

  override toString(): string {
    return this.selector;
  }

  /** Its selector, so that it can be the `target` of a step in a batch. */
  toJSON(): string {
    return this.selector;
  }

  /** The match at `index`, from 0. A negative one counts from the end. */
  nth(index: number): Locator {
    return new Locator(this.channel, selectors.nth(this.selector, index));
  }

  first(): Locator {
    return this.nth(0);
  }

  last(): Locator {
    return this.nth(-1);
  }

  /** Those matches that have a match of `inner` inside them. */
  has(inner: Locator): Locator {
    return new Locator(this.channel, selectors.has(this.selector, inner.selector));
  }

  /** Those matches that have a text in them (as a part in any case), or lack one or a match of `hasNot`. */
  filter(options: { hasText?: Text; hasNotText?: Text; hasNot?: Locator; visible?: boolean }): Locator {
    if (Object.hasOwn(options, "has")) throw new TypeError("filter takes no has; in glass, use locator.has(inner)");
    checkOptions(options, ["hasText", "hasNotText", "hasNot", "visible"]);
    return new Locator(this.channel, selectors.filtered(this.selector, { ...options, hasNot: options.hasNot?.selector }));
  }

  /** The matches of either. */
  or(other: Locator): Locator {
    return new Locator(this.channel, selectors.either(this.selector, this.selectorOf(other)));
  }

  /** How many elements match now. It does not wait for any. */
  async count(options: CallOptions = {}): Promise<number> {
    return (await this.elements(options)).length;
  }

  /** A locator for each element that matches now, which stays with that element. */
  async all(options: CallOptions = {}): Promise<Locator[]> {
    return (await this.elements(options)).map(({ id }) => new Locator(this.channel, `#${id}`));
  }

  /** Every element that matches now, as plain data. */
  elements(options: CallOptions = {}): Promise<Element[]> {
    return this.#ask("find_all", { ...options });
  }

  /** The one match as plain data, once there is one. */
  element(options: CallOptions = {}): Promise<Element> {
    return this.#ask("find", { ...options });
  }

  /** The whole text: a field's content, a control's name, or the texts inside a container. */
  text(options: CallOptions = {}): Promise<string> {
    return this.#ask("read", { ...options });
  }

  /** The whole text of each element that matches now. It does not wait for any. */
  allTextContents(options: CallOptions = {}): Promise<string[]> {
    return this.#ask("read_all", { ...options });
  }

  /** The texts of a table's cells, row by row, with any header first. */
  rows(options: CallOptions = {}): Promise<string[][]> {
    return this.#ask("read_rows", { ...options });
  }

  /** Its pixels, once it is scrolled into view. */
  screenshot(options: ScreenshotOptions = {}): Promise<Screenshot> {
    return this.channel.screenshot(options, { target: this.selector });
  }

  /** Reads the text in its pixels, with Tesseract. */
  ocr(options: CallOptions = {}): Promise<OcrText> {
    return this.#ask("inspect", { ...options, op: "ocr" });
  }

  /** Waits for a condition. A timeout throws, unless it is `optional`. */
  waitFor(condition: Condition = "appears", options: WaitOptions & { valueContains?: string } = {}): Promise<ElementMatch> {
    return this.#ask("wait_for_element", { ...waiting(options), condition });
  }

  /** Clicks the middle of its visible part, or the `position` from its top left corner. */
  click(
    options: ClickOptions &
      ElementOptions & { method?: "auto" | "pointer" | "accessibility"; position?: Position | { x: number; y: number } } = {},
  ): Promise<Outcome> {
    return this.act("click_element", options, {});
  }

  /** Replaces a field's text, or sets a spin button, slider or combo box; reads it back. */
  fill(text: string, options: ElementOptions = {}): Promise<Outcome> {
    return this.act("set_value", options, { text });
  }

  /** Empties a field, also one for a number. */
  clear(options: ElementOptions = {}): Promise<Outcome> {
    return this.fill("", options);
  }

  /**
   * Selects the option called `name` in this combo box, list, table or tab list. In a page, `value`
   * picks by that attribute. With a list, exactly those end up selected.
   */
  async selectOption(name: string | string[] | { value: string | string[] }, options: ElementOptions = {}): Promise<Outcome> {
    if (typeof name === "string") return this.act("act", options, { op: "select", value: name });
    if (Array.isArray(name)) return this.act("act", options, { op: "select", names: name });
    if (!Object.hasOwn(name, "value")) throw new TypeError("in glass, use selectOption(name) or selectOption({ value })");
    return this.act("act", options, { op: "select", values: [name.value].flat() });
  }

  /** Drags it onto another element. Both have to fit in view at once. */
  async dragTo(destination: Locator, options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "drag_to", value: this.selectorOf(destination) });
  }

  /** Drops files on it, as a file manager would. */
  dropFiles(paths: string | string[], options: ElementOptions = {}): Promise<Outcome> {
    return this.channel.callReading("act", { ...options, op: "drop", target: this.selector }, paths);
  }

  /** Drops text on it, as another app would. */
  dropText(text: string, options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "drop", value: text });
  }

  /** Moves the pointer onto it, enabled or not. */
  hover(options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "hover" });
  }

  /** Gives it the keyboard, without activating it. */
  focus(options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "focus" });
  }

  /** Checks a check box, radio button, switch or toggle button, unless it is checked. */
  check(options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "check" });
  }

  /** Unchecks it, unless it is unchecked. */
  uncheck(options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "uncheck" });
  }

  /** Unchecks it if it is checked, and else checks it. */
  toggle(options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "toggle" });
  }

  /** Opens a tree row, expander, combo box or menu, unless it is open. */
  expand(options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "expand" });
  }

  /** Closes it, unless it is closed. */
  collapse(options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "collapse" });
  }

  /** Selects this tab, row, option or radio button, unless it is selected. */
  select(options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "select" });
  }

  /** Scrolls until it is in view. */
  scrollIntoView(options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "scroll_into_view" });
  }

  /** Boxes it in `Outcome.screenshot`, and in the screenshots of the next 3 seconds. */
  highlight(options: ElementOptions = {}): Promise<Outcome> {
    return this.act("act", options, { op: "highlight" });
  }

  #ask<T>(operation: string, options: Arguments): Promise<T> {
    return this.channel.call(operation, { ...options, target: this.selector });
  }
}

addHints(Locator.prototype, LOCATOR);
