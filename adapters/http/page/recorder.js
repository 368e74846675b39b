// The session's steps as a test. The session keeps them and writes the code; this marks and shows.

import { pathOf, request } from "./api.js";
import { onEvent } from "./connection.js";
import { complain, copyTextOf, counted, find, followingEnd, make, messageOf, part } from "./dom.js";
import { send } from "./remote.js";
import { setMode } from "./stage.js";
import { coalesced, isRunning, state, update, watch } from "./state.js";

/** @type {Record<string, string>} */
const FILES = {
  pytest: "test_recorded.py",
  rust: "recorded.rs",
  typescript: "recorded.test.ts",
  curl: "recorded.sh",
  flow: "recorded.yaml",
};
/** For so many milliseconds after a step, a change in the app may still add an expectation. */
const AFTERMATH = 5000;
const COMMENT_OR_STRING = /(^[ \t]*(?:#|\/\/).*$|r#".*?"#|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')/m;

const language = find("language", HTMLSelectElement);
/** For each session, that it is being recorded, or its finished test in every language. */
const takes = /** @type {Map<string | null, "recording" | Map<string, ExportedTest>>} */ (new Map());
let lastStep = -Infinity;

/**
 * @param {string} session
 * @param {string} language
 * @returns {Promise<ExportedTest>}
 */
const exportTest = (session, language) => request(pathOf(session, "inspect"), { op: "export_test", language });

/**
 * @param {string} summary
 * @param {string} source
 */
function show(summary, source) {
  part("recorded").textContent = summary;
  for (const id of ["copy-test", "download"]) find(id, HTMLButtonElement).disabled = !source;
  if (part("test").textContent === source) return;
  const pieces = source.split(COMMENT_OR_STRING).map((piece, index) => {
    return index % 2 ? make("span", /^[r"']/.test(piece) ? "string" : "comment", piece) : piece;
  });
  followingEnd(part("recorder-panel"), () => part("test").replaceChildren(...pieces));
}

const refresh = coalesced(
  async () => {
    const { name, tab, link } = state;
    if (name === null || tab !== "recorder" || link !== "open") return;
    const [take, wanted] = [takes.get(name), language.value];
    const test = (take instanceof Map && take.get(wanted)) || (await exportTest(name, wanted).catch(messageOf));
    if (name !== state.name || take !== takes.get(name) || wanted !== language.value) return;
    if (typeof test === "string") return show(test, "");
    const phase = take === "recording" ? "Recording" : take ? "Recorded" : "The session so far";
    show(`${phase}: ${counted(test.steps, "step")}, ${counted(test.expectations, "expectation")}`, test.source);
  },
  () => 300,
);

function render() {
  const isRecording = takes.get(state.name) === "recording";
  const record = find("record", HTMLButtonElement);
  record.textContent = isRecording ? "Finish" : "Record";
  record.classList.toggle("on", isRecording);
  record.disabled = state.link !== "open" || !(isRecording || isRunning());
  part("record-afresh").hidden = isRecording || state.link !== "open";
  refresh();
}

async function begin() {
  const { name } = state;
  if (!(await send("inspect", { op: "export_test", record: true }))) return;
  takes.set(name, "recording");
  update({ tab: "recorder" });
  setMode("control");
  render();
}

/** @param {string} name */
async function finish(name) {
  // This goes after any input that is still on its way.
  await send("inspect", { op: "export_test" });
  /** @type {Map<string, ExportedTest>} */
  const tests = new Map();
  for (const language of Object.keys(FILES)) tests.set(language, await exportTest(name, language));
  takes.set(name, tests);
  update({ tab: "recorder" });
  setMode("inspect");
  render();
}

export function toggleRecording() {
  const { name } = state;
  if (name !== null && takes.get(name) === "recording") finish(name).catch(complain);
  else if (isRunning()) begin();
}

function download() {
  const href = URL.createObjectURL(new Blob([part("test").textContent ?? ""]));
  Object.assign(make("a", ""), { href, download: FILES[language.value] }).click();
  URL.revokeObjectURL(href);
}

function noteStep() {
  lastStep = performance.now();
  refresh();
}

export function setUpRecorder() {
  part("record").onclick = toggleRecording;
  part("record-afresh").onclick = async () => (await send("restart")) && begin();
  part("copy-test").onclick = () => copyTextOf(part("test"));
  part("download").onclick = download;
  language.onchange = () => {
    show(part("recorded").textContent ?? "", "");
    refresh();
  };
  onEvent("action", ({ session, action }) => {
    if (action === "launch") takes.delete(session);
    if (session === state.name) noteStep();
  });
  watch(["name"], () => show("", ""));
  watch(["run", "tab", "sessions", "link"], render);
  watch(["expectations"], noteStep);
  watch(["nodes"], () => performance.now() < lastStep + AFTERMATH && refresh());
}
