// Lays a page out for its picture: at the top, with the box that it scrolls in made as tall as its content.

// A smaller box is a part of the page, such as a menu or a piece of code.
const MAIN_PANE_SHARE = 0.3;

let foldedStyles = new Map();

function restyle(element, properties) {
  if (!foldedStyles.has(element)) foldedStyles.set(element, element.getAttribute("style"));
  for (const name in properties) element.style.setProperty(name, properties[name], "important");
}

function mainPane() {
  const areaOf = (pane) => {
    const shown = overlap(pane.getBoundingClientRect(), new DOMRect(0, 0, innerWidth, innerHeight));
    return shown && sightOf(pane) === SHOWN ? shown.width * shown.height : 0;
  };
  const boxes = [...panes.keys()].filter((pane) => pane !== document.scrollingElement && isPane(pane));
  const [largest] = boxes.sort((one, other) => areaOf(other) - areaOf(one));
  return largest && areaOf(largest) > MAIN_PANE_SHARE * innerWidth * innerHeight ? largest : null;
}

// The box grows by at most `limit`. Returns the height that all of it would take, or 0 if there is no such box.
function unfold({ limit }) {
  scroller.allowed = false;
  for (const pane of panes.keys()) movePane(pane, 0);
  const pane = mainPane();
  if (!pane) return 0;
  const whole = pane.getBoundingClientRect().top + pane.scrollHeight;
  const extra = Math.min(pane.scrollHeight - pane.clientHeight, limit);
  const heights = new Map();
  for (let box = pane; box; box = parentOf(box)) heights.set(box, box.getBoundingClientRect().height);
  heights.set(document.documentElement, Math.max(document.documentElement.scrollHeight, innerHeight));
  for (const [box, height] of heights) {
    const size = `${height + extra}px`;
    restyle(box, { "box-sizing": "border-box", "min-height": size, height: size, transition: "none" });
  }
  restyle(document.documentElement, { overflow: "visible" });
  movePane(pane, 0);
  return Math.round(whole);
}

function refold() {
  for (const [element, style] of foldedStyles) element.style.cssText = style ?? "";
  foldedStyles = new Map();
}
