// Sessions, locators and expectations, judged by what the app prints.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import * as glass from "glass-gui";
import { expect } from "glass-gui";

import { failure, FORM, TIMEOUT, ROOT, serve, temporaryFolder, texts, TOKEN } from "./support.js";

test("a desktop app", async (t) => {
  const remote = await glass.connect((await serve(t)).url, TOKEN);
  const withForm = (name, body) =>
    t.test(name, async (t) => {
      const folder = temporaryFolder(t);
      const app = await remote.launch(FORM, { evidence: join(folder, "evidence"), baselines: folder });
      await body(app, folder).finally(() => app.close());
    });

  await t.test("has the home that it is given", async (t) => {
    const home = temporaryFolder(t);
    const app = await remote.launch(["sh", "-c", 'touch ~/made; exec "$@"', "sh", ...FORM], { home });
    assert.equal((await app.status()).home, home);
    await app.close();
    assert.ok(existsSync(join(home, "made")));
  });

  await withForm("is filled in", async (app) => {
    const name = app.getByRole("textbox", { name: "Name" });
    assert.equal((await name.fill('Åsa "Ö" 🙂')).element.value, 'Åsa "Ö" 🙂');
    const { changes } = await app.locator('button "Greet"').click({ observe: "changes" });
    assert.deepEqual([changes.logs.map((line) => line.text), changes.earlierLogs], [["clicked Greet"], 0]);
    const agree = app.getByLabel("Agree");
    assert.equal((await agree.check()).method, "pointer");
    await agree.uncheck();
    await agree.toggle();
    assert.deepEqual(texts(await app.logs({ contains: "agree" })), ["agree True", "agree False", "agree True"]);
    await app.getByRole("combobox").selectOption("Pear");
    assert.equal((await app.waitForLog(/FRUIT p/i)).line.text, "fruit Pear");
    await app.batch([
      { action: "set_value", target: name, text: "ab" },
      { action: "key", chord: "End" },
    ]);
    await name.typeText("cd");
    await name.key("BackSpace");
    assert.equal(await name.text(), "abc");
    await app.clipboardSet("å".repeat(100_000));
    assert.equal(await app.clipboardGet(), "å".repeat(100_000));
  });

  await withForm("passes files and pictures to a second app", async (first) => {
    const app = await remote.launch(["/usr/bin/python3", join(ROOT, "tests/apps/inbox.py")], { beside: first, clock: "2031-01-01" });
    const [note, picture] = ["note.txt", "form.png"].map((name) => join(temporaryFolder(t), name));
    await app.setClock("2032-01-01");
    writeFileSync(note, "a note");
    await app.getByRole("button", { name: "Inbox" }).dropFiles(note);
    await app.dropText("some words");
    await app.waitForLog("dropped text some words");
    assert.deepEqual(texts(await app.logs({ contains: "dropped file" })), ["dropped file note.txt a note"]);

    const { width } = await first.screenshot({ path: picture });
    await first.clipboardSetImage(picture);
    assert.equal((await app.clipboardGetImage()).width, width);
    await first.clipboardSetHtml("<b>å</b>");
    assert.equal(await app.clipboardGetHtml(), "<b>å</b>");
    await first.clipboardSetFiles(note);
    assert.match((await app.clipboardGetFiles())[0], /note.txt$/);
    await app.close();
  });

  await withForm("has locators in which text stays text", async (app) => {
    const buttons = app.getByRole("button", { name: /^(greet|FINISH|[/])$/gi });
    const [greet, finish] = await buttons.elements();
    assert.deepEqual([greet.name, finish.states.includes("disabled"), await buttons.count()], ["Greet", true, 2]);
    assert.equal((await buttons.last().element()).id, finish.id);
    assert.equal(await (await buttons.all())[1].text(), "Finish");
    assert.equal(await app.locator("text=Greet").first().text(), "Greet");
    const holding = (role) => app.locator("role=window;name=Form").nth(0).has(app.getByRole(role));
    assert.equal(await holding("checkbox").getByRole("push button").first().text(), "Greet");
    assert.equal(await holding("slider").count(), 0);
    const counts = [
      app.getByRole("button", { name: "gree", exact: false }),
      app.getByRole("button", { name: "gree" }),
      app.getByText("nobody"),
      app.getByText("nobody", { exact: true }),
      app.getByLabel("AGR", { exact: false }),
      app.getByLabel(/^Agree$/),
    ];
    assert.deepEqual(await Promise.all(counts.map((it) => it.count())), [1, 0, 1, 0, 1, 1]);

    const text = String.raw`a" >> button [nth=0] \" ' \u{41} )] /x/`;
    await app.getByRole("textbox").fill(text);
    await app.locator(greet).click();
    await expect(app.getByText(text)).toHaveText(`Hello, ${text}`);
    await expect(app.getByRole("text", { name: `Hello, ${text}` })).toBeVisible();
    assert.equal(await app.getByLabel(`${text}\n\0\\`).count(), 0);
    assert.throws(() => app.getByRole('button "Quit"'), glass.InvalidInputError);
    assert.throws(() => app.getByRole("button", "Quit"), glass.InvalidInputError);
    assert.throws(() => app.getByRole("button", { nmae: "Quit" }), glass.InvalidInputError);
    assert.throws(() => buttons.nth("0 >> button"), glass.InvalidInputError);
    assert.equal((await app.resolve("the greet button")).candidates[0].element.id, greet.id);
  });

  await withForm("takes the real pointer, and shows its pixels and windows", async (app, folder) => {
    await app.moveTo(20, 20);
    await app.drag([20, 20], [60, 30], { duration: 50 });
    await app.scroll(20, 20, { dy: 1 });
    await expect(app).toHaveLog("scroll");
    const pointer = ["pointer button-press 12,12", "pointer button-release 52,22", "pointer scroll 12,12"];
    assert.deepEqual(texts(await app.logs({ stream: "stdout" })), pointer);

    assert.equal((await app.resizeWindow(700, 600)).window.width, 700);
    assert.ok((await app.waitStable({ quiet: 100 })).settled);
    const [window] = await app.listWindows();
    assert.deepEqual([window.title, (await app.geometry()).height], ["Form", 600]);
    const shot = await app.screenshot({ window, path: join(folder, "new/form.png") });
    assert.deepEqual([shot.width, shot.height, shot.covered], [700, 600, false]);
    assert.deepEqual(readFileSync(join(folder, "new/form.png")), shot.png);
    const box = app.getByRole("checkbox");
    const [{ bounds }, { origin, width, height }] = [await box.element(), await box.screenshot()];
    assert.deepEqual({ ...origin, width, height }, bounds);
    assert.equal((await app.a11yMarks()).screenshot.width, 700);
    assert.equal((await box.highlight()).screenshot.png.readUInt32BE(16), 700);

    await app.baselineSave("before");
    await box.check({ observe: "settle" });
    const changed = await app.diff("before", { includeImage: true });
    assert.ok(changed.changedPixels > 0 && changed.image.width === 700);
    assert.ok((await app.waitForRegion("changes", { baseline: "before" })).matched);
    assert.equal((await app.waitForLog("never", { optional: true, timeout: 10 })).matched, false);
    await assert.rejects(app.waitForLog("never", { timeout: 10 }), { code: "timeout" });
    assert.match((await app.locator('button "Finish"').waitFor("enabled", { optional: true, timeout: 500 })).lastSeen[0], /disabled/);
    assert.ok((await app.lint()).checked > 5);
  });

  await withForm("meets each expectation, and not its opposite", async (app) => {
    const [name, agree, hello] = [app.getByRole("textbox"), app.getByRole("checkbox"), app.getByText("Hello")];
    await agree.check();
    await name.fill("Ada");
    await app.locator('button "Greet"').click();
    await name.focus();
    for (const [subject, claim, ...values] of [
      [hello, "toBeVisible"],
      [app.getByText("Nobody"), "toBeHidden"],
      [name, "toBeEnabled"],
      [app.locator('button "Finish"'), "toBeDisabled"],
      [agree, "toBeChecked"],
      [name, "toBeFocused"],
      [hello, "toHaveText", "Hello, Ada"],
      [hello, "toHaveText", /ADA$/i],
      [hello, "toContainText", "lo, A"],
      [name, "toHaveValue", "Ada"],
      [agree, "toHaveCount", 1],
      [app, "toHaveLog", /clicked \w+/],
      [app, "toMatchOutline", 'checkbox "Agree" [checked]'],
    ]) {
      await expect(subject)[claim](...values);
      const denial = expect(subject).not[claim](...values, { timeout: 0 });
      assert.match((await failure(denial, glass.ExpectationError)).message, / not to /);
    }
    await expect(app).not.toHaveExited();
    await app.locator('button "Quit"').click();
    await expect(app).toHaveExited(3);
    await failure(expect(app).toHaveExited("SIGABRT"), glass.ExpectationError);
  });

  await withForm("fails with typed errors and evidence", async (app, folder) => {
    const late = await failure(app.locator('button "Finish"').click({ timeout: 1000 }), glass.TimedOutError);
    assert.deepEqual([late.code, late.delivered, late.evidence], ["timeout", "none", join(folder, "evidence")]);
    assert.match(late.message, /^click button "Finish": .*disabled/s);
    const files = ["failure.txt", "logs.txt", "outline.txt", "screenshot.png", "trace.html", "trace.jsonl", "video.webm"];
    assert.deepEqual(readdirSync(late.evidence).sort(), files);
    assert.equal(statSync(join(late.evidence, "trace.html")).mode & 0o777, 0o600);

    const missed = await failure(app.getByRole("button", { name: "Gret" }).text({ timeout: 500 }), glass.NotFoundError);
    assert.ok(missed.appText.some((line) => line.includes('"Greet"')));
    assert.equal(missed.evidence, join(late.evidence, "2"));
    await failure(app.getByRole("button").click({ timeout: 500 }), glass.AmbiguousError);
    const { revision } = await app.a11ySnapshot();
    await app.getByRole("checkbox").check();
    await failure(app.locator('button "Greet"').click({ expectedRevision: revision }), glass.StaleError);
    const steps = ["a", "nokey"].map((chord) => ({ action: "key", chord }));
    assert.equal((await failure(app.batch(steps), glass.InvalidInputError)).step, 1);
    await failure(app.web.text(), glass.UnsupportedError);
    await failure(app.click(1, 1, { count: NaN }), glass.InvalidInputError);
    await failure(app.click(1, 1, { timeout: -1 }), glass.InvalidInputError);
    await failure(app.click(1, 1, { cuont: 2 }), glass.InvalidInputError);
    assert.deepEqual(texts(await app.logs({ stream: "stdout" })), ["agree True"]);

    await app.locator('button "Crash"').click();
    await expect(app).toHaveExited("SIGABRT");
    assert.deepEqual((await failure(app.screenshot(), glass.AppExitedError)).exit, { signal: "SIGABRT" });
    await app.restart();
    assert.equal(await app.stop(), "close");
    await failure(app.click(1, 1), glass.NoSessionError);
    const build = await failure(remote.launch(FORM, { build: "echo no such crate; exit 4" }), glass.BuildFailedError);
    assert.deepEqual([build.exit, build.appText.at(-1).endsWith("no such crate")], [{ code: 4 }, true]);
  });

  await t.test("fails on close for a fault that was not expected", async () => {
    for (const [code, Class] of [
      [["segfault()"], glass.AppExitedError],
      [["", "os.abort()"], glass.AppExitedError],
      [["1 / 0"], glass.UncaughtExceptionError],
    ]) {
      const app = await remote.launch(["/usr/bin/python3", join(ROOT, "tests/apps/faulty.py"), ...code]);
      await app.locator("button").click();
      assert.ok((await failure(app.close(), glass.ExpectationError)).reason instanceof Class);
      assert.equal((await app.status()).state, "stopped");
    }
  });

  await withForm("keeps its baselines on this side", async (app, folder) => {
    const check = (app, options) => expect(app).toMatchScreenshot("form", { mask: [app.getByText("clock")], ...options });
    const baseline = join(folder, "form.x11.png");
    process.env.CI = "true";
    await failure(check(app), glass.ExpectationError).finally(() => delete process.env.CI);
    assert.ok(!existsSync(baseline));
    assert.ok((await failure(check(app), glass.ExpectationError)).message.includes(`${baseline} was written`));
    await check(app);

    const blue = await remote.launch([...FORM, "--colour", "blue"], { baselines: folder });
    const { reason } = await failure(check(blue, { timeout: 500 }), glass.ExpectationError);
    assert.equal(reason.evidence, join(folder, "form.x11.failed"));
    assert.deepEqual(readdirSync(reason.evidence).sort(), ["actual.png", "diff.png", "expected.png"]);
    process.env.GLASS_UPDATE_SNAPSHOTS = "1";
    await check(blue).finally(() => delete process.env.GLASS_UPDATE_SNAPSHOTS);
    await check(blue);
    await blue.close();

    const beside = join(ROOT, "bindings/typescript/tests/snapshots");
    const box = (await remote.session(app.name)).getByRole("checkbox");
    try {
      await failure(expect(box).toMatchOutlineFile("agree"), glass.ExpectationError);
      assert.match(readFileSync(join(beside, "session.test/agree.x11.outline"), "utf8"), /checkbox "Agree"/);
      await expect(box).toMatchOutlineFile("agree");
    } finally {
      rmSync(beside, { recursive: true, force: true });
    }
  });

  await withForm("lets go of the button when a drag is aborted", async (app) => {
    const stop = new AbortController();
    const drag = failure(app.drag([20, 20], [300, 20], { duration: 60_000, signal: stop.signal }), glass.CallCancelledError);
    await expect(app).toHaveLog("button-press", { timeout: TIMEOUT });
    stop.abort("enough");
    assert.equal((await drag).cause, "enough");
    await expect(app).toHaveLog("button-release", { timeout: 20_000 });
    assert.equal((await failure(app.key("a", { signal: stop.signal }), glass.CallCancelledError)).delivered, "none");
  });
});
