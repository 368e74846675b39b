// The trace page. Whatever comes from the trace is only ever set as text.

const byId = (id) => document.getElementById(id);
const tabs = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[role=tab]"));
const { header, notes, steps, frames, outlines } = JSON.parse(byId("data").textContent);

const BOUNDS = /^\s*#\d+ \w+(?: ~?"(?:[^"\\]|\\.)*")? \((-?\d+),(-?\d+) (\d+)x(\d+)\)/;
const TONES = { "+": "good", opened: "good", "-": "bad", closed: "bad", "~": "odd", "stderr:": "odd" };
const PLAY_INTERVAL = 800;

const view = { index: 0, side: "before", tab: "step", player: null };

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(ms < 10000 ? 2 : 1)} s`);
const status = (step) => (step.crash ? "crashed" : !step.result ? "unfinished" : step.result.ok ? "ok" : "failed");
const hasAim = (step) => Boolean(step.before && (step.pointer || step.element));
const tone = (step) => ({ ok: "quiet", failed: "bad", crashed: "bad", unfinished: "odd" })[status(step)];

function image(look, alt) {
  const frame = look && Object.hasOwn(frames, look.frame) && frames[look.frame];
  if (!frame) return null;
  return Object.assign(make("img"), { alt, src: `data:image/${frame.format};base64,${frame.data}` });
}

function stepButton(index, ...children) {
  const step = steps[index];
  const button = make("button", status(step), ...children);
  button.type = "button";
  button.ariaLabel = `Step ${step.number}: ${step.headline}, ${status(step)}`;
  button.addEventListener("click", () => choose(index));
  return button;
}

function buildHeader() {
  const run = header.run.join(" ");
  const count = (state) => steps.filter((step) => status(step) === state).length;
  const last = steps.at(-1);
  const total = last ? last.start_ms + (last.result?.duration_ms ?? 0) : 0;
  const started = new Date(header.started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const test = steps.findLast((step) => step.caller?.test)?.caller.test;
  document.title = `glass trace: ${test ?? run}`;
  Object.assign(byId("run"), { textContent: test ?? run, title: run });
  byId("facts").textContent = [header.session, header.backend, started, duration(total)].join(" · ");
  byId("notes").textContent = notes.join(" ");
  const worst = ["failed", "unfinished"].find(count);
  const verdict = byId("verdict");
  const all = `${steps.length} ${steps.length === 1 ? "step" : "steps"}`;
  verdict.textContent = worst ? `${count(worst)} of ${all} ${worst}` : `${all}, none failed`;
  const crash = steps.findLast((step) => step.crash);
  if (crash) verdict.textContent = `The app ended with ${crash.crash} at step ${crash.number}`;
  verdict.className = crash ? "bad" : ({ failed: "bad", unfinished: "odd" }[worst] ?? "good");
  verdict.addEventListener("click", () => {
    const next = steps.findIndex((step, index) => index > view.index && status(step) !== "ok");
    choose(next >= 0 ? next : steps.findIndex((step) => status(step) !== "ok"));
  });
}

// Each step has room for its picture, and a bar as long as it took beside the slowest.
function buildSteps() {
  const slowest = steps.reduce((most, step) => Math.max(most, step.result?.duration_ms ?? 0), 1);
  steps.forEach((step, index) => {
    const thumb = image(step.after, "") ?? image(step.before, "");
    if (thumb) thumb.loading = "lazy";
    const span = make("span", "span");
    span.style.width = `${(100 * (step.result?.duration_ms ?? slowest)) / slowest}%`;
    const time = make("span", "time", make("b", "", step.number), ` ${(step.start_ms / 1000).toFixed(2)} s`);
    const card = stepButton(index, time, make("span", "thumb", thumb), span);
    card.title = step.headline;
    card.tabIndex = -1;
    byId("timeline").append(card);

    // A test's own message comes before an expectation.
    const [verb, ...rest] = (step.action === "expect" ? step.headline.replace(/^(?!expect )/, "expect ") : step.headline).split(" ");
    const took = step.result ? duration(step.result.duration_ms) : "unfinished";
    const row = stepButton(
      index,
      make("span", "number", step.number),
      make("span", "verb", verb.replaceAll("_", " ")),
      make("span", `took ${tone(step)}`, tone(step) === "bad" ? `${status(step)} · ${took}` : took),
      rest.length > 0 && make("code", "", rest.join(" ")),
    );
    byId("steps").firstElementChild.append(make("li", "", row));
  });
}

// A place in the frame, as a share of it.
function share({ area }, { x, y }) {
  return [`${(100 * (x - area.x)) / area.width}%`, `${(100 * (y - area.y)) / area.height}%`];
}

function mark(className, look, place, label) {
  const element = make("div", className);
  const [left, top] = share(look, place);
  Object.assign(element.style, { left, top });
  if (place.width) {
    element.style.width = `${(100 * place.width) / look.area.width}%`;
    element.style.height = `${(100 * place.height) / look.area.height}%`;
  }
  if (label) Object.assign(element, { role: "img", ariaLabel: label });
  return element;
}

function dragLine(look, ends) {
  const [svg, line] = ["svg", "line"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  const values = ends.flatMap((end) => share(look, end));
  ["x1", "y1", "x2", "y2"].forEach((name, index) => line.setAttribute(name, values[index]));
  svg.append(line);
  return svg;
}

function drawStage(step, look) {
  const picture = image(look, `The window ${view.side} step ${step.number}`);
  byId("window").textContent = look ? `${look.window} · ${look.area.width}×${look.area.height}` : "";
  if (!picture) {
    byId("stage").replaceChildren(make("p", "quiet", "There is no picture of this step."));
    return;
  }
  const frame = make("div", "frame", picture);
  frame.style.setProperty("--width", look.area.width);
  frame.style.setProperty("--height", look.area.height);
  if (view.side === "before") {
    const points = step.pointer ?? [];
    if (step.element?.bounds) frame.append(mark("box", look, step.element.bounds));
    if (points.length === 2) frame.append(dragLine(look, points));
    frame.append(...points.map((point) => mark("point", look, point, `Pointer at ${point.x},${point.y}`)));
  }
  byId("stage").replaceChildren(frame);
}

function lines(texts, className = "") {
  const toneOf = (text) => (Object.hasOwn(TONES, text.split(" ")[0]) ? TONES[text.split(" ")[0]] : "");
  return make("div", `lines ${className}`, ...texts.map((text) => make("div", toneOf(text), text)));
}

function logOf(step) {
  return step.earlier_logs ? [`… ${step.earlier_logs} earlier lines`, ...step.logs] : step.logs;
}

function sourceOf({ test, file, line, code }) {
  return [test, `${file}:${line}`, code].filter(Boolean);
}

function stepPanel(step) {
  const { result } = step;
  const section = (title, content) => (content ? [make("h3", "", title), content] : []);
  const outcome = !result
    ? "Unfinished: the trace ends during this step"
    : `${result.ok ? "Succeeded" : `Failed (${result.code})`} in ${duration(result.duration_ms)}`;
  const fields = Object.entries({ ...step.args, ...step.content }).flatMap(([name, value]) => [
    make("dt", "", name),
    make("dd", "", typeof value === "string" ? value : JSON.stringify(value)),
  ]);
  const nothing = step.before && step.after && make("p", "quiet", "Nothing in the outline.");
  return [
    make("h2", "", step.headline),
    make("p", step.crash && result?.ok ? "quiet" : tone(step), outcome),
    ...(step.crash ? [make("p", "bad", `Then the app ended with ${step.crash}`)] : []),
    ...(result?.report ? [lines(result.report, result.ok ? "" : "report")] : []),
    ...section("Source", step.caller && lines(sourceOf(step.caller))),
    ...section("Element", step.element && lines([step.element.line])),
    ...section("Changes", step.changes.length > 0 ? lines(step.changes) : nothing),
    ...section("Log", logOf(step).length > 0 && lines(logOf(step))),
    ...section("Arguments", fields.length > 0 && make("dl", "", ...fields)),
  ];
}

// Pointing at a line shows its element in the frame.
function outlinePanel(step, look) {
  if (!look || !Object.hasOwn(outlines, look.outline)) {
    return [make("p", "quiet", "There is no outline of this moment.")];
  }
  const idOf = (line) => /#\d+/.exec(line)?.[0];
  const notable = new Set((view.side === "before" ? [step.element?.line ?? ""] : step.changes).map(idOf));
  const row = (line) => {
    const [, indent, id, role, rest] = /^(\s*)(#\d+) (\w+)(.*)$/.exec(line) ?? [];
    if (!id) return make("div", "quiet", line);
    const parts = [make("span", "quiet", id), " ", make("span", "role", role), rest];
    const element = make("div", notable.has(id) ? "current" : "", ...parts);
    element.style.setProperty("--depth", indent.length);
    const [x, y, width, height] = BOUNDS.exec(line)?.slice(1).map(Number) ?? [];
    if (width) {
      const box = mark("box hovered", look, { x, y, width, height }, `Bounds of ${id}`);
      element.addEventListener("pointerenter", () => document.querySelector(".frame")?.append(box));
      element.addEventListener("pointerleave", () => box.remove());
    }
    return element;
  };
  return [make("div", "lines outline", ...outlines[look.outline].split("\n").map(row))];
}

function logPanel(current) {
  const parts = steps.filter((step) => logOf(step).length > 0).flatMap((step) => {
    const block = lines(logOf(step));
    if (step === current) for (const line of block.children) line.classList.add("current");
    return [make("h3", "", `Step ${step.number} · ${step.headline.split(" ")[0]}`), block];
  });
  return parts.length > 0 ? parts : [make("p", "quiet", "The app logged nothing.")];
}

function draw() {
  const step = steps[view.index];
  if (!step[view.side]) view.side = step.before ? "before" : "after";
  const look = step[view.side];
  for (const list of [byId("timeline"), byId("steps")]) {
    const hadFocus = list.contains(document.activeElement);
    const button = list.querySelectorAll("button")[view.index];
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", "step");
    button.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (hadFocus) button.focus();
  }
  for (const side of ["before", "after"]) {
    Object.assign(byId(side), { disabled: !step[side], ariaPressed: Boolean(look) && side === view.side });
  }
  for (const tab of tabs) tab.ariaSelected = String(tab.dataset.tab === view.tab);
  byId("previous").toggleAttribute("disabled", view.index === 0);
  byId("next").toggleAttribute("disabled", view.index === steps.length - 1);
  byId("play").textContent = view.player ? "Pause" : "Play";
  drawStage(step, look);
  const panel = { step: stepPanel, outline: outlinePanel, log: logPanel }[view.tab];
  byId("panel").replaceChildren(...panel(step, look));
  byId("panel").querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

function show(index) {
  if (!steps[index]) return;
  Object.assign(view, { index, side: hasAim(steps[index]) && status(steps[index]) === "ok" ? "before" : "after" });
  draw();
}

function pause() {
  clearInterval(view.player);
  view.player = null;
}

function choose(index) {
  if (!steps[index]) return;
  pause();
  show(index);
  history.replaceState(null, "", `#${steps[index].number}`);
}

function change(settings) {
  pause();
  Object.assign(view, settings);
  draw();
}

function togglePlay() {
  if (view.player) return change({});
  view.player = setInterval(() => {
    if (view.side === "before" && steps[view.index].after) {
      view.side = "after";
      draw();
    } else if (view.index + 1 < steps.length) show(view.index + 1);
    else change({});
  }, PLAY_INTERVAL);
  show(view.index + 1 < steps.length ? view.index : 0);
}

function listen() {
  const controls = {
    previous: () => choose(view.index - 1),
    next: () => choose(view.index + 1),
    play: togglePlay,
    before: () => change({ side: "before" }),
    after: () => change({ side: "after" }),
  };
  for (const [id, act] of Object.entries(controls)) byId(id).addEventListener("click", act);
  for (const tab of tabs) {
    tab.addEventListener("click", () => change({ tab: tab.dataset.tab }));
  }
  const keys = { ArrowUp: "previous", ArrowDown: "next", ArrowLeft: "before", ArrowRight: "after", p: "play" };
  addEventListener("keydown", (event) => {
    const isFree = !event.ctrlKey && !event.metaKey && !event.altKey && event.target !== byId("panel");
    if (!isFree || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    controls[keys[event.key]]();
  });
  addEventListener("hashchange", () => choose(linkedStep()));
}

function linkedStep() {
  return steps.findIndex((step) => `#${step.number}` === location.hash);
}

function followTheme() {
  const [root, system] = [document.documentElement, matchMedia("(prefers-color-scheme: dark)")];
  const set = (isDark) => (root.dataset.theme = isDark ? "dark" : "light");
  set(system.matches);
  system.addEventListener("change", () => set(system.matches));
  byId("theme").addEventListener("click", () => set(root.dataset.theme !== "dark"));
}

followTheme();
buildHeader();
buildSteps();
if (steps.length > 0) {
  listen();
  // A crash explains what fails after it. Otherwise the last failure is the one that ended a test.
  const crashed = steps.findLastIndex((step) => step.crash && step.caller?.test === steps.at(-1).caller?.test);
  show([linkedStep(), crashed, steps.findLastIndex((step) => status(step) !== "ok"), 0].find((index) => index >= 0));
} else {
  byId("stage").append(make("p", "quiet", "The trace has no steps."));
  for (const button of document.querySelectorAll("main button")) button.toggleAttribute("disabled", true);
}
