// The tabs under the picture.

import { part } from "./dom.js";
import { state, update, watch } from "./state.js";

const TABS = /** @type {const} */ (["feed", "logs", "recorder"]);

function render() {
  for (const tab of TABS) {
    const isShown = tab === state.tab;
    Object.assign(part(`${tab}-tab`), { ariaSelected: String(isShown), tabIndex: isShown ? 0 : -1 });
    document.getElementById(`${tab}-tools`)?.toggleAttribute("hidden", !isShown);
    const panel = part(`${tab}-panel`);
    panel.hidden = !isShown;
    panel.scrollTop = panel.scrollHeight;
  }
}

export function setUpDrawer() {
  for (const tab of TABS) part(`${tab}-tab`).onclick = () => update({ tab });
  part("tabs").onkeydown = ({ key }) => {
    const step = { ArrowLeft: TABS.length - 1, ArrowRight: 1 }[key];
    if (!step) return;
    update({ tab: TABS[(TABS.indexOf(state.tab) + step) % TABS.length] });
    part(`${state.tab}-tab`).focus();
  };
  watch(["tab"], render);
}
