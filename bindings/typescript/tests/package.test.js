// The package as it is installed, and the tests that the server exports.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import * as glass from "glass-gui";

import { FORM, ROOT, serve, temporaryFolder, TOKEN } from "./support.js";

const PACKAGE = join(ROOT, "bindings/typescript");
const read = (...parts) => readFileSync(join(...parts), "utf8");

test("the package keeps up with the server", async (t) => {
  const codes = [...read(ROOT, "src/error.rs").matchAll(/^ {4}\w+ => (\w+),$/gm)].map(([, code]) => code);
  const classes = Object.values(glass).filter((it) => it.prototype instanceof glass.GlassError);
  assert.deepEqual(classes.map((Class) => new Class("").code).sort(), codes.sort());
  assert.equal(JSON.parse(read(PACKAGE, "package.json")).version, /^version = "(.+)"$/m.exec(read(ROOT, "Cargo.toml"))[1]);

  const reply = await fetch(`${(await serve(t)).url}/openapi.json`, { headers: { Authorization: `Bearer ${TOKEN}` } });
  const posts = Object.entries((await reply.json()).paths).filter(([, methods]) => methods.post);
  const operations = posts.flatMap(([path]) => /^\/sessions\/\{name\}\/(\w+)$/.exec(path)?.[1] ?? []);
  const source = readdirSync(join(PACKAGE, "src")).map((name) => read(PACKAGE, "src", name)).join("");
  const unused = operations.filter((name) => !new RegExp(`\\("${name}"|}/${name}\``).test(source));
  assert.deepEqual(unused, ["resume", "recording"], "only the dashboard's own are left out");
});

test("exported tests run against the server, and fail on an app that has changed", async (t) => {
  const [{ url }, project] = [await serve(t), temporaryFolder(t)];
  const env = { ...process.env, GLASS_URL: url, GLASS_TOKEN: TOKEN, NODE_TEST_CONTEXT: undefined };
  const run = (program, ...words) => promisify(execFile)(program, words, { cwd: project, env });
  const succeed = (...words) => run(...words).catch((error) => assert.fail(`${error.message}\n${error.stdout}`));

  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  // The other test files are using the build that its script would make anew.
  await succeed("npm", "pack", "--ignore-scripts", PACKAGE, join(PACKAGE, "node_modules/ws"));
  const archives = readdirSync(project).filter((name) => name.endsWith(".tgz"));
  await succeed("npm", "install", "--offline", "--no-audit", ...archives.map((name) => `./${name}`));
  assert.deepEqual(readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith(".")), ["glass-gui", "ws"]);
  assert.equal(read(project, "node_modules/glass-gui/LICENSE-MIT"), read(ROOT, "LICENSE-MIT"));

  writeFileSync(join(project, "form.py"), read(FORM[1]));
  const app = await (await glass.connect(url, TOKEN)).launch([FORM[0], "form.py"], { cwd: project, windowTitle: "Form", timeout: 50_000 });
  await app.getByRole("textbox").fill(`Åsa "'$(id)\` \\`);
  await app.locator('button "Greet"').click({ timeout: 9000 });
  await glass.expect(app).toHaveLog(/CLICKED g/i);
  await app.getByRole("checkbox").check();
  await app.getByRole("combobox").selectOption("Pear");
  await app.drag([20, 20], [60, 30], { duration: 50 });
  await app.scroll(20, 20, { dy: 1 });
  await app.key("F5");
  await app.resizeWindow(500, 600);
  await app.locator('button "Crash"').click();
  await glass.expect(app).toHaveExited("SIGABRT");
  await app.exportTest({ path: join(project, "form.sh") });
  await assert.rejects(app.exportTest({ path: join(project, "package.json") }), /holds something else/);
  // With a path of its own, the server has the test find the app's folder from there.
  const body = JSON.stringify({ op: "export_test", path: join(project, "tests/form.test.ts") });
  await fetch(`${url}/sessions/${app.name}/inspect`, { method: "POST", body, headers: { Authorization: `Bearer ${TOKEN}` } });
  const source = read(project, "tests/form.test.ts");
  assert.ok(!source.includes(project) && source.includes("{ timeout: 9000 }"), source);
  await app.close();

  const types = ["--types", "node", "--typeRoots", join(PACKAGE, "node_modules/@types")];
  await succeed(join(PACKAGE, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--lib", "es2022", ...types, "tests/form.test.ts");
  const exported = [[process.execPath, "--test", "tests/form.test.js"], ["sh", "form.sh"]];
  await Promise.all(exported.map((command) => succeed(...command)));

  writeFileSync(join(project, "form.py"), read(FORM[1]).replace("Hello, ", "Bye, "));
  const failsOnGreeting = (error) => error.code > 0 && /Hello, Åsa/.test(error.stdout);
  await Promise.all(exported.map((command) => assert.rejects(run(...command), failsOnGreeting)));
  const sessions = await (await glass.connect(url, TOKEN)).sessions();
  for (const session of sessions) assert.equal((await session.status()).state, "stopped");
});
