// Scrolls as a reader would, for pages that load content as it comes into view.

const STEPS_PER_LOOK = 12;
const SMALLEST_PANE = 100;
const FEWEST_ROWS = 4;

// For each list, the rows seen while scrolling, by their distance from the top.
const rowsSeen = new WeakMap();

// Scroll handlers and observers run when the page is next drawn. False for a frame that is out of sight, and never is.
function nextFrame() {
  return new Promise((resolve) => {
    nativeFrame(() => nativeTimeout(resolve, 0, true));
    nativeTimeout(resolve, 250, window === top);
  });
}

const hasMoreBelow = (pane) => pane.scrollHeight - pane.clientHeight - pane.scrollTop > 1;

function panesToScroll() {
  const panes = document.scrollingElement ? [document.scrollingElement] : [];
  let listening = watched.scrolling || window.onscroll || document.onscroll;
  walk(document.body, (node) => {
    if (!isElement(node)) return;
    listening ||= node.onscroll;
    const tall = node.clientHeight >= SMALLEST_PANE && hasMoreBelow(node) && !panes.includes(node);
    if (tall && /auto|scroll/.test(getComputedStyle(node).overflowY)) panes.push(node);
  });
  return listening ? panes.filter(hasMoreBelow) : [];
}

function viewOf(pane) {
  return pane === document.scrollingElement ? new DOMRect(0, 0, innerWidth, innerHeight) : pane.getBoundingClientRect();
}

const offsetIn = (pane, row) => Math.round(row.getBoundingClientRect().top - viewOf(pane).top + pane.scrollTop);

// A virtual list holds only the rows in view, so they are written down before they leave it.
function rememberRows(pane) {
  const view = viewOf(pane);
  const middle = (Math.max(view.top, 0) + Math.min(view.bottom, innerHeight)) / 2;
  let list = pane.getRootNode().elementFromPoint(view.left + view.width / 2, middle);
  while (list && list.childElementCount < FEWEST_ROWS) list = list.parentElement;
  if (!list || !pane.contains(list)) return;
  if (!rowsSeen.has(list)) rowsSeen.set(list, { pane, rows: new Map() });
  for (const row of elementsOf(list)) {
    const { top, bottom, height } = row.getBoundingClientRect();
    if (bottom > view.top && top < view.bottom && height && height < view.height) {
      rowsSeen.get(list).rows.set(offsetIn(pane, row), { text: row.textContent, html: markupOf(row) });
    }
  }
}

// The markup of the rows that lay above those which the list still holds.
function rowsScrolledAway(list) {
  if (!rowsSeen.has(list)) return "";
  const { pane, rows } = rowsSeen.get(list);
  const held = [...elementsOf(list)].filter((row) => row.textContent.trim() && row.getBoundingClientRect().height);
  const firstHeld = held.reduce((least, row) => Math.min(least, offsetIn(pane, row)), Infinity);
  const texts = new Set(held.map((row) => row.textContent));
  return [...rows]
    .sort(([one], [other]) => one - other)
    .filter(([offset, { text }]) => offset < firstHeld && !texts.has(text) && texts.add(text))
    .map(([, { html }]) => html)
    .join("");
}

// Whether anything moved.
async function scrollOn() {
  const panes = panesToScroll();
  if (!panes.length) return false;
  // An observer must first see that new rows have pushed its target out of view.
  if (!(await nextFrame())) return false;
  let moved = false;
  for (let step = 0; step < STEPS_PER_LOOK; step++) {
    const moving = panes.filter(hasMoreBelow).filter((pane) => {
      const before = pane.scrollTop;
      rememberRows(pane);
      pane.scrollTo({ top: before + Math.min(pane.clientHeight, innerHeight) * 0.9, behavior: "instant" });
      return pane.scrollTop > before;
    });
    if (!moving.length) break;
    moved = true;
    await nextFrame();
  }
  return moved;
}
