// The session's steps as a test. The server keeps the recording and writes the code; this shows it.

import { Failure, pathOf, request } from "./api.js";
import { onEvent } from "./connection.js";
import { complain, copyTextOf, counted, find, followingEnd, make, messageOf, part } from "./dom.js";
import { ask } from "./question.js";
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

/** @param {string} phase @param {ExportedTest} test */
const showTest = (phase, { steps, expectations, source }) =>
  show(`${phase}: ${counted(steps, "step")}, ${counted(expectations, "expectation")}`, source);

/** Shows a test that is not finished as it stands. */
const refresh = coalesced(
  async () => {
    const { name, tab, link, recording } = state;
    if (name === null || tab !== "recorder" || link !== "open" || !recording || recording.finished) return;
    const wanted = language.value;
    const test = await exportTest(name, wanted).catch((error) => (error instanceof Failure ? messageOf(error) : null));
    if (test === null || name !== state.name || state.recording?.finished || wanted !== language.value) return;
    if (typeof test === "string") show(test, "");
    else showTest(state.recording?.on ? "Recording" : "The session so far", test);
  },
  () => 300,
);

const load = coalesced(async () => {
  const { name, link } = state;
  const recording = name !== null && link === "open" && (await request(pathOf(name, "recording")).catch(() => null));
  if (recording && name === state.name) update({ recording });
});

function render() {
  const { recording, link } = state;
  const [isOpen, isRecording] = [link === "open" && recording !== null, recording?.on === true];
  const record = find("record", HTMLButtonElement);
  record.textContent = isRecording ? "Finish" : "Record";
  record.classList.toggle("on", isRecording);
  record.disabled = !isOpen || !(isRecording || isRunning());
  part("record-afresh").hidden = !isOpen || isRecording;
  part("undo").hidden = !isOpen || !recording?.replaced;
  // Only the server can write a test that is not finished in another language.
  language.disabled = !isOpen && !recording?.finished;
  if (recording?.finished) showTest("Recorded", recording.finished[language.value]);
  else refresh();
}

/** @param {"start" | "restart" | "finish" | "undo"} op */
async function change(op) {
  const { name } = state;
  // This goes after any input that is still on its way.
  if (!(await send("recording", { op })) || name !== state.name) return;
  update({ tab: "recorder" });
  setMode(op === "start" || op === "restart" ? "control" : "inspect");
}

export async function toggleRecording() {
  const { name, recording } = state;
  if (name === null || recording === null) return;
  if (recording.on) return change("finish");
  if (!isRunning()) return;
  /** @type {Session[]} */
  const sessions = await request("/sessions");
  if (!sessions.find((session) => session.name === name)?.used) return change("start");
  const text = "A test begins with a fresh launch. One that is recorded from here may fail when it is run.";
  const answer = await ask("The app has been used", text, ["Record from here", "Restart first"]);
  if (answer && name === state.name) await change(answer === "Restart first" ? "restart" : "start");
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
  part("record").onclick = () => toggleRecording().catch(complain);
  part("record-afresh").onclick = () => change("restart");
  part("undo").onclick = () => change("undo");
  part("copy-test").onclick = () => copyTextOf(part("test"));
  part("download").onclick = download;
  language.onchange = () => {
    show(part("recorded").textContent ?? "", "");
    render();
  };
  onEvent("action", ({ session }) => session === state.name && noteStep());
  onEvent("sessions", load);
  watch(["name"], () => show("", ""));
  watch(["run", "link"], load);
  watch(["run", "tab", "sessions", "link", "recording"], render);
  watch(["expectations"], noteStep);
  watch(["nodes"], () => performance.now() < lastStep + AFTERMATH && refresh());
}
