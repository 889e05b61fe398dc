// Puts on virtual time what the browser leaves on real time: animation frames, idle callbacks and intersections.

const FRAME_MS = 16;
// A loop of frames is slowed down once it has changed nothing for a while, or no text for longer.
const IDLE_FRAMES = 32;
const TEXTLESS_FRAMES = 90;
const SLOW_FRAME_MS = 400;
const IDLE_MS = 50;
const INTERSECTION_MS = 100;
const READS_PER_MS = 200;

const pageAge = performance.now.bind(performance);

// Virtual time stands still within a task, so a script that spins until a moment has passed would never end.
const spin = { at: 0, reads: 0, skew: 0 };
function skew() {
  const at = nativeDate();
  if (at !== spin.at) Object.assign(spin, { at, reads: 0 });
  else if (++spin.reads % READS_PER_MS === 0) spin.skew++;
  return spin.skew;
}
const nativeDate = Date.now;
const now = () => pageAge() + skew();
wrap(Performance.prototype, "now", now);
wrap(Date, "now", () => nativeDate() + skew());
window.Date = Date.prototype.constructor = new Proxy(Date, {
  construct: (native, args, type) => Reflect.construct(native, args.length ? args : [nativeDate() + skew()], type),
});

// The loop whose frame is running.
let loop = null;
let drawsShaders = false;

function callPage(callback, self, ...args) {
  try {
    Reflect.apply(callback, self, args);
  } catch (error) {
    reportError(error);
  }
}

function runFrame(callback, before) {
  const { mutations, edits } = watched;
  const idle = before?.mutations === mutations ? before.idle + 1 : 0;
  const textless = before?.edits === edits ? before.textless + 1 : 0;
  loop = { mutations, edits, idle, textless, paints: before?.paints };
  callPage(callback, window, now());
  loop = null;
}

wrap(window, "requestAnimationFrame", (_, __, [callback]) => {
  const isSlow = loop && (loop.paints || loop.idle > IDLE_FRAMES || loop.textless > TEXTLESS_FRAMES);
  return nativeTimeout(runFrame, isSlow ? SLOW_FRAME_MS : FRAME_MS, callback, loop);
});
wrap(window, "cancelAnimationFrame", (_, __, [id]) => clearTimeout(id));

// Painting adds no text, and a shader can take seconds without a GPU.
for (const name of ["clearRect", "fillRect", "drawImage"]) {
  afterCall(CanvasRenderingContext2D.prototype, name, () => loop && (loop.paints = true));
}
for (const type of [window.WebGLRenderingContext, window.WebGL2RenderingContext]) {
  for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"]) {
    wrap(type?.prototype, name, (native, context, args) => {
      if (loop) loop.paints = true;
      if (drawsShaders) Reflect.apply(native, context, args);
    });
  }
}

wrap(window, "requestIdleCallback", (_, __, [callback]) =>
  nativeTimeout(() => {
    const end = now() + IDLE_MS;
    callback({ didTimeout: false, timeRemaining: () => Math.max(end - now(), 0) });
  }, FRAME_MS),
);
wrap(window, "cancelIdleCallback", (_, __, [id]) => clearTimeout(id));

// The native observer holds the options and never observes. For each: its targets, with the threshold last reported.
const observers = new Map();
const observerCallbacks = new WeakMap();
let intersectionsDue = false;

window.IntersectionObserver = new Proxy(IntersectionObserver, {
  construct(native, args, type) {
    const observer = Reflect.construct(native, args, type);
    observerCallbacks.set(observer, args[0]);
    return observer;
  },
});
wrap(IntersectionObserver.prototype, "observe", (native, observer, [target]) => {
  if (!(target instanceof Element) || !observerCallbacks.has(observer)) return native.call(observer, target);
  if (!observers.has(observer)) observers.set(observer, new Map());
  if (!observers.get(observer).has(target)) observers.get(observer).set(target, null);
  watched.scrolling = true;
  checkIntersectionsSoon(FRAME_MS);
});
afterCall(IntersectionObserver.prototype, "unobserve", (_, observer, [target]) => {
  observers.get(observer)?.delete(target);
});
afterCall(IntersectionObserver.prototype, "disconnect", (_, observer) => observers.delete(observer));

// Null where they do not touch.
function overlap(one, other) {
  const [left, top] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  const [right, bottom] = [Math.min(one.right, other.right), Math.min(one.bottom, other.bottom)];
  return right < left || bottom < top ? null : new DOMRect(left, top, right - left, bottom - top);
}

function boundsOf({ root, rootMargin }) {
  const { x, y, width, height } = root?.getBoundingClientRect?.() ?? new DOMRect(0, 0, innerWidth, innerHeight);
  const [top, right, bottom, left] = rootMargin
    .split(" ")
    .map((margin, side) => parseFloat(margin) * (margin.endsWith("%") ? (side % 2 ? width : height) / 100 : 1));
  return new DOMRect(x - left, y - top, Math.max(width + left + right, 0), Math.max(height + top + bottom, 0));
}

// Only panes that are scrolled here clip a target: what another box hides, such as a later slide, would never be shown.
function entryOf(target, observer, rootBounds) {
  const box = target.getBoundingClientRect();
  let shown = target.getClientRects().length ? overlap(box, rootBounds) : null;
  for (let pane = target; shown && (pane = parentOf(pane)) && pane !== observer.root; ) {
    if (panes.has(pane) && pane !== document.scrollingElement) shown = overlap(shown, pane.getBoundingClientRect());
  }
  const area = box.width * box.height;
  const ratio = shown ? (area ? (shown.width * shown.height) / area : 1) : 0;
  // A fraction of a pixel is lost to rounding.
  const intersectionRatio = ratio > 0.9999 ? 1 : ratio;
  const isIntersecting = Boolean(shown) && intersectionRatio >= observer.thresholds[0];
  const boxes = { rootBounds, boundingClientRect: box, intersectionRect: shown ?? new DOMRect() };
  return { target, time: now(), ...boxes, intersectionRatio, isIntersecting };
}

function checkIntersections() {
  intersectionsDue = false;
  for (const [observer, targets] of [...observers]) {
    const bounds = boundsOf(observer);
    const entries = [];
    for (const [target, before] of targets) {
      const entry = entryOf(target, observer, bounds);
      const passed = observer.thresholds.filter((each) => entry.isIntersecting && each <= entry.intersectionRatio).length;
      targets.set(target, passed);
      if (passed !== before) entries.push(entry);
    }
    if (entries.length) callPage(observerCallbacks.get(observer), observer, entries, observer);
  }
}

function checkIntersectionsSoon(delay = INTERSECTION_MS) {
  if (intersectionsDue || !observers.size) return;
  intersectionsDue = true;
  nativeTimeout(checkIntersections, delay);
}
