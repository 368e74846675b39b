// Notes where a press lands, and keeps one that misses its element from the page.

// How long a press is expected, in case the call that expects it is cancelled.
const PRESS_TIMEOUT = 2000;

let press = null;

const isEnabled = (target) => !closest.call(target, ":disabled:not(fieldset), [aria-disabled=true]");

function expectPress(id) {
  // An element that has just gone is no error here: its press has to be withheld too.
  const target = things.get(id)?.element;
  press = { id, wasEnabled: target && isEnabled(target), landing: "unseen", until: performance.now() + PRESS_TIMEOUT };
}

function takeLanding() {
  const landing = press?.landing;
  press = null;
  return landing;
}

function followPress(event) {
  if (!press || !event.isTrusted || performance.now() > press.until) return;
  const target = things.get(press.id)?.element;
  const misses = () => !target?.isConnected || coverOf(press.id, event.clientX, event.clientY) !== null;
  if (event.type === "pointerdown" && press.landing === "unseen") {
    // The pointer's arrival may also have disabled it.
    press.landing = misses() || (press.wasEnabled && !isEnabled(target)) ? "withheld" : "hit";
    press.box = target?.getBoundingClientRect();
  } else if (event.type === "pointerup" && press.landing === "hit" && press.box) {
    // What the press itself removes or covers, as by opening a menu, has had its effect.
    const box = target.getBoundingClientRect();
    if (box.width && (box.x !== press.box.x || box.y !== press.box.y) && misses()) press.landing = "slipped";
    press.box = null;
  }
  if (press.landing === "withheld") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

for (const type of words("pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu")) {
  addEventListener(type, followPress, { capture: true });
}
