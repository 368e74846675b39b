// The lines between panels. Dragging one, or the arrow keys on it, sizes the panel after it.

const KEY_STEP = 24;

/** @param {HTMLElement} line */
function setUp(line) {
  const panel = line.nextElementSibling;
  if (!(panel instanceof HTMLElement)) return;
  const isUpright = line.ariaOrientation === "vertical";
  /** @param {(box: DOMRect) => number} sizeFrom */
  const resize = (sizeFrom) => panel.style.setProperty("--size", `${sizeFrom(panel.getBoundingClientRect())}px`);
  line.onpointerdown = (event) => {
    event.preventDefault();
    line.setPointerCapture(event.pointerId);
  };
  line.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (line.hasPointerCapture(pointerId)) resize((box) => (isUpright ? box.right - clientX : box.bottom - clientY));
  };
  line.onkeydown = ({ key }) => {
    const growth = { ArrowUp: KEY_STEP, ArrowLeft: KEY_STEP, ArrowDown: -KEY_STEP, ArrowRight: -KEY_STEP }[key];
    if (growth) resize((box) => (isUpright ? box.width : box.height) + growth);
  };
  line.ondblclick = () => panel.style.removeProperty("--size");
}

export function setUpSplitters() {
  for (const line of document.querySelectorAll("div")) {
    if (line.role === "separator") setUp(line);
  }
}
