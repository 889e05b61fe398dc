// Scrolls as a reader would, for pages that load or draw content as it comes into view. The steps run on virtual time.

const STEP_MS = 2 * FRAME_MS + 2;
// Handlers are often debounced, by up to this long.
const RESPONSE_MS = 300;
// Less than a view, so that each shares rows with the one before.
const STEP_SHARE = 0.8;
const SMALLEST_PANE = 100;
const JOB_MS = 3000;
const TRIAL_STEPS = 3;
const MAX_LOADS = 30;

// For each box that scrolls: how far it has been read, and how tall its content then was.
const panes = new Map();
const scroller = { allowed: false, running: false, moved: false, loads: 0, trials: 0, lag: 0 };

function isPane(element) {
  if (element.clientHeight < SMALLEST_PANE || element.scrollHeight - element.clientHeight < 2) return false;
  if (element === document.scrollingElement) return true;
  // A list that draws its own scroll bar hides its overflow, and still listens.
  const { overflowY } = getComputedStyle(element);
  return /auto|scroll/.test(overflowY) || (overflowY === "hidden" && scrollListeners.has(element));
}

function notePane(element) {
  watched.scrolling ||= Boolean(element.onscroll);
  if (!panes.has(element) && isPane(element)) panes.set(element, { reached: 0, height: element.scrollHeight });
}

function panesWithMore() {
  if (!(watched.scrolling || window.onscroll || document.onscroll) || scroller.loads > MAX_LOADS) return [];
  return [...panes.keys()].filter((pane) => pane.scrollHeight - pane.clientHeight - panes.get(pane).reached > 1);
}

function viewOf(pane) {
  return pane === document.scrollingElement ? new DOMRect(0, 0, innerWidth, innerHeight) : pane.getBoundingClientRect();
}

const SCROLL_EVENTS = ["scroll", "scrollend"];
// By the target of the events: the position that the page was last told of.
const announced = new WeakMap();
const positionOf = (pane) => `${pane?.scrollLeft} ${pane?.scrollTop}`;

// The browser would tell the page only when it next really draws, and that late echo is dropped.
function movePane(pane, top) {
  pane.scrollTo({ top, behavior: "instant" });
  const target = pane === document.scrollingElement ? document : pane;
  announced.set(target, positionOf(pane));
  for (const type of SCROLL_EVENTS) target.dispatchEvent(new Event(type, { bubbles: target === document }));
}

function dropEcho(event) {
  const { isTrusted, target } = event;
  const position = positionOf(target === document ? document.scrollingElement : target);
  if (isTrusted && announced.get(target) === position) event.stopImmediatePropagation();
  else if (isTrusted) announced.delete(target);
}
for (const type of SCROLL_EVENTS) nativeListen(type, dropEcho, { capture: true, passive: true });

// The page may correct the position a little, as a list does when it has measured its rows.
const isInPlace = (pane) => Math.abs(pane.scrollTop - panes.get(pane).reached) < pane.clientHeight / 2;

function stepDown(pane) {
  const progress = panes.get(pane);
  const view = pane.clientHeight;
  const wasNearEnd = progress.height - progress.reached < 3 * view;
  if (wasNearEnd && pane.scrollHeight - progress.height > view / 2) scroller.loads++;
  const from = isInPlace(pane) ? pane.scrollTop : progress.reached;
  movePane(pane, from + view * STEP_SHARE);
  progress.height = pane.scrollHeight;
  progress.reached = pane.scrollTop > from ? pane.scrollTop : progress.height - view;
}

const delay = (ms) => new Promise((resolve) => nativeTimeout(resolve, ms));

// Waits until the page has changed and come to rest, or it is clear that it will not. A list may draw stand-ins first,
// and its rows only after a pause, so its first steps are watched to the end to learn how long that is.
async function awaitRedrawing() {
  const isTrial = scroller.trials-- > 0;
  const before = watched.mutations;
  for (let waited = STEP_MS, { mutations, edits } = watched; waited < RESPONSE_MS; waited += STEP_MS) {
    await delay(STEP_MS);
    if (isTrial && watched.edits > edits) scroller.lag = Math.max(scroller.lag, waited);
    if (!isTrial && waited >= scroller.lag && mutations > before && mutations === watched.mutations) return;
    ({ mutations, edits } = watched);
  }
}

async function scrollOn() {
  scroller.running = true;
  await delay(0);
  for (let moving; scroller.allowed && (moving = panesWithMore()).length; ) {
    // An observer must first see that new rows have pushed its target out of view.
    checkIntersections();
    recordRows(moving);
    replaced.clear();
    moving.forEach(stepDown);
    checkIntersections();
    scroller.moved = true;
    const mayBeVirtual = moving.some((pane) => pane !== document.scrollingElement || holdsVirtualList(pane));
    await (mayBeVirtual || !panesWithMore().length ? awaitRedrawing() : delay(STEP_MS));
    for (let waited = 0; mayBeVirtual && watched.jobs && waited < JOB_MS; waited += STEP_MS) await delay(STEP_MS);
    recordRows(moving);
    for (const pane of panesOfNewLists(moving)) {
      // Its first rows are gone, so it is read again from the top.
      panes.get(pane).reached = 0;
      scroller.trials = TRIAL_STEPS;
      movePane(pane, 0);
      await delay(RESPONSE_MS);
    }
  }
  scroller.running = false;
}

// Lets the scrolling go on, or not, and says how it stands.
function steerScrolling(allowed) {
  const scrolled = scroller.moved;
  const scrolling = scroller.running || panesWithMore().length > 0;
  Object.assign(scroller, { allowed, moved: false });
  if (allowed && scrolling && !scroller.running) scrollOn();
  return { scrolled, scrolling, endless: scroller.loads > MAX_LOADS };
}
