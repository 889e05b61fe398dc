// Runs before the page's own scripts, and records the work that they schedule.

const now = performance.now.bind(performance);
const nativeTimeout = setTimeout.bind(window);
const nativeFrame = requestAnimationFrame.bind(window);
const sourceOf = Function.prototype.call.bind(Function.prototype.toString);

// A callback that waits for a frame is never called while its frame is out of sight.
const ABANDONED_MS = 1000;
// A slower interval is a carousel or a poll, whose first tick is not worth waiting for.
const SLOW_INTERVAL_MS = 2000;
// Every `await sleep(…)` has the same callback, so a few in a row are not yet a loop.
const SLEEPS_IN_A_ROW = 3;

const tasks = new Map();
const runsSinceProgress = new Map();
const watched = { posted: false, scrolling: false };

// A proxy still prints as native code, which some pages check.
function wrap(owner, name, apply) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply });
}

function afterCall(owner, name, record) {
  wrap(owner, name, (native, self, args) => {
    const result = Reflect.apply(native, self, args);
    record(result, self, args);
    return result;
  });
}

function finish(id) {
  const task = tasks.get(id);
  if (!task) return;
  runsSinceProgress.set(task.name, (runsSinceProgress.get(task.name) ?? 0) + 1);
  if (task.repeats) task.due = now() + task.delay;
  else tasks.delete(id);
}

function watchScheduler(schedule, cancel, family) {
  wrap(window, schedule, (native, self, [callback, ...rest]) => {
    const isCode = typeof callback !== "function";
    const source = isCode ? String(callback) : sourceOf(callback);
    const delay = family === "timer" ? Math.max(Number(rest[0]) || 0, 0) : 0;
    const repeats = schedule === "setInterval";
    function run(...args) {
      finish(family + id);
      return isCode ? (0, eval)(source) : Reflect.apply(callback, this, args);
    }
    const id = Reflect.apply(native, self, [run, ...rest]);
    let tries = source.includes("[native code]") && family === "timer" ? SLEEPS_IN_A_ROW : 1;
    if (repeats && delay > SLOW_INTERVAL_MS) tries = 0;
    // Clocks that correct their drift ask for a slightly different delay each time.
    const name = `${Math.round(delay / 100)} ${source.length} ${source.slice(0, 200)}`;
    tasks.set(family + id, { name, due: now() + delay, delay, repeats, tries, mayLapse: family === "frame" });
    return id;
  });
  afterCall(window, cancel, (_, __, [id]) => tasks.delete(family + id));
}

function watchJob(owner, name, whenDone = (promise, done) => promise.then(done, done)) {
  afterCall(owner, name, (job) => {
    tasks.set(job, { name, due: now(), tries: Infinity });
    whenDone(job, () => finish(job));
  });
}

const onAnyOf = (events) => (target, done) => events.forEach((event) => target.addEventListener(event, done));

watchScheduler("setTimeout", "clearTimeout", "timer");
watchScheduler("setInterval", "clearInterval", "timer");
watchScheduler("requestAnimationFrame", "cancelAnimationFrame", "frame");
watchScheduler("requestIdleCallback", "cancelIdleCallback", "idle");
for (const name of ["digest", "importKey", "deriveKey", "deriveBits", "decrypt"]) {
  watchJob(window.SubtleCrypto?.prototype, name);
}
for (const name of ["compile", "instantiate", "instantiateStreaming"]) watchJob(window.WebAssembly, name);
watchJob(window.Scheduler?.prototype, "postTask");
watchJob(IDBFactory.prototype, "open", onAnyOf(["success", "error", "blocked"]));
watchJob(IDBDatabase.prototype, "transaction", onAnyOf(["complete", "abort"]));

// React renders in slices, each started by a message to itself.
afterCall(MessagePort.prototype, "postMessage", () => (watched.posted = true));
afterCall(Element.prototype, "attachShadow", (root, host) => closedRoots.set(host, root));
afterCall(IntersectionObserver.prototype, "observe", () => {
  watched.scrolling = true;
  // The observer first reports after the next frame.
  requestAnimationFrame(() => setTimeout(() => {}));
});
afterCall(EventTarget.prototype, "addEventListener", (_, __, [type]) => {
  watched.scrolling ||= type === "scroll" || type === "scrollend";
});

// Seconds until the first task that may add content, and until the first that has so far only repeated itself.
function nextTasks() {
  const next = { task: null, loop: null };
  const time = now();
  for (const { name, due, tries, mayLapse } of tasks.values()) {
    if (mayLapse && time - due > ABANDONED_MS) continue;
    const kind = (runsSinceProgress.get(name) ?? 0) < tries ? "task" : "loop";
    next[kind] = Math.min(next[kind] ?? Infinity, Math.max(due - time, 0) / 1000);
  }
  return next;
}
