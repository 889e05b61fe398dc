// A virtual list holds only the rows in view, so they are written down as it is scrolled.

const FEWEST_ROWS = 3;
const MAX_LISTS = 8;
const MAX_ALIKE = 50;
const MAX_REPLACED = 300;

// The elements that lost children or text during a step, with whether one of them was an element.
const replaced = new Map();
// By the element that outlasts the redrawing: the pane, all rows so far, and where the rows last in view start.
const virtualLists = new Map();

const holdsVirtualList = (pane) => [...virtualLists.values()].some((list) => list.pane === pane);

function noteReplacements(records) {
  if (!scroller.running) return;
  for (const { type, target, removedNodes } of records) {
    if (replaced.size > MAX_REPLACED || !(type === "characterData" || removedNodes.length)) continue;
    const element = isText(target) ? target.parentElement : target;
    if (element) replaced.set(element, replaced.get(element) || [...removedNodes].some(isElement));
  }
}

const hasContent = (element) => element.textContent.trim() || shadowOf(element) || element.querySelector("img");

const isPinned = (node) => isElement(node) && getComputedStyle(node).position === "sticky";

// The element whose children are the rows: `host`, or the body of the wrappers in it.
function rowHolderIn(host) {
  const filled = [...host.children].filter((child) => hasContent(child) && !child.matches("thead, tfoot, caption"));
  return filled.length === 1 ? rowHolderIn(filled[0]) : host;
}

// In the order drawn, which recycled rows do not have in the document. Spare rows are parked far above the list.
function rowsIn(host, pane) {
  const origin = viewOf(pane).top - pane.scrollTop;
  const rows = [];
  for (const element of rowHolderIn(host).children) {
    const { top, left, height } = element.getBoundingClientRect();
    if (height && top - origin > -height && hasContent(element) && !isPinned(element)) {
      rows.push({ element, offset: Math.round(top - origin), left, height, text: element.textContent });
    }
  }
  return rows.sort((one, other) => one.offset - other.offset || one.left - other.left);
}

function isList(host, pane) {
  const rows = rowsIn(host, pane);
  const isLikeMiddle = ({ element }) => tagOf(element) === tagOf(rows[rows.length >> 1].element);
  if (rows.length < FEWEST_ROWS || rows.filter(isLikeMiddle).length < 0.7 * rows.length) return false;
  const view = pane.clientHeight;
  const [top, bottom] = [rows[0].offset, rows.at(-1).offset + rows.at(-1).height];
  const inView = Math.min(bottom, pane.scrollTop + view) - Math.max(top, pane.scrollTop);
  // The rows fill a good part of the view, and are not all that there is to scroll through.
  return inView > view / 3 && rows.at(-1).offset > top && bottom - top < pane.scrollHeight - view / 4;
}

// A list shows itself by losing a row, or by rewriting several in one step. Outer elements come first, since a tall row
// looks like a list itself.
function suspectedLists(moving) {
  const suspects = new Set();
  const changedChild = new Map();
  for (const [element, lostElement] of replaced) {
    if (lostElement) suspects.add(element);
    for (let row = element, list; (list = row.parentElement) && !moving.includes(row); row = list) {
      if ((changedChild.get(list) ?? row) !== row) suspects.add(list);
      changedChild.set(list, row);
    }
  }
  const inOrder = (one, other) => (one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1);
  return [...suspects].filter((host) => host.isConnected && isElement(host) && !virtualLists.has(host)).sort(inOrder);
}

// The first rows of a list are gone by the time it is found, so all lists of its pane start again.
function panesOfNewLists(moving) {
  const found = new Set();
  for (const host of suspectedLists(moving)) {
    const holdsHost = ([known, list]) => known.contains(host) && (list.start || found.has(list.pane));
    const isRow = [...virtualLists].some(holdsHost);
    let pane = host;
    while (pane && !panes.has(pane)) pane = parentOf(pane);
    if (!isRow && virtualLists.size < MAX_LISTS && moving.includes(pane) && isList(host, pane)) {
      virtualLists.set(host, { pane, rows: [], start: 0 });
      found.add(pane);
    }
  }
  for (const list of virtualLists.values()) if (found.has(list.pane)) Object.assign(list, { rows: [], start: 0 });
  return found;
}

// Where in `before` the rows of `after` begin. Rows may be alike, edited or moved, so each likeness is a vote.
function shiftBetween(before, after) {
  const places = new Map();
  const keysOf = (row) => [row.text, row.offset + row.left / 1e5];
  before.forEach((row, index) => {
    for (const key of keysOf(row)) places.set(key, [...(places.get(key) ?? []).slice(-MAX_ALIKE), index]);
  });
  const votes = new Map();
  after.forEach((row, index) => {
    for (const key of keysOf(row)) {
      const weight = (typeof key === "string" ? 1.5 : 1) / (places.get(key)?.length ?? 1);
      for (const place of places.get(key) ?? []) votes.set(place - index, (votes.get(place - index) ?? 0) + weight);
    }
  });
  const shared = (shift) => Math.min(before.length - Math.max(shift, 0), after.length + Math.min(shift, 0));
  const likely = [...votes].filter(([shift, count]) => count >= shared(shift) / 2);
  return likely.sort((one, other) => other[1] - one[1])[0]?.[0] ?? before.length;
}

function recordRows(moving) {
  for (const [host, list] of virtualLists) {
    const rows = moving.includes(list.pane) && isInPlace(list.pane) ? rowsIn(host, list.pane) : [];
    if (!rows.length) continue;
    list.start = Math.max(list.start + shiftBetween(list.rows.slice(list.start), rows), 0);
    const known = list.rows.splice(list.start);
    for (const [index, { element, ...row }] of rows.entries()) {
      list.rows.push({ ...row, markup: known[index]?.text === row.text ? known[index].markup : markupOf(element) });
    }
  }
}

// For each element that holds fewer rows than it has shown: the markup of them all.
function wholeLists() {
  const whole = new Map();
  for (const [host, { start, rows }] of virtualLists) {
    if (start) whole.set(rowHolderIn(host), rows.map((row) => row.markup).join(""));
  }
  return whole;
}
