// Runs before the page's own scripts, and records what the protocol does not report.

const nativeTimeout = setTimeout.bind(window);
const nativeListen = addEventListener.bind(window);
const nativeFrame = requestAnimationFrame.bind(window);

// `edits` counts the mutations that are not of attributes.
const watched = { mutations: 0, edits: 0, jobs: 0, worked: false, scrolling: false };
const scrollListeners = new WeakSet();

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

// A job is work on another thread, which virtual time does not wait for. Returns the function that ends it.
function startJob() {
  let running = true;
  watched.jobs++;
  watched.worked = true;
  return () => {
    if (running) watched.jobs--;
    running = false;
  };
}

function watchJobs(owner, names, whenDone = (promise, done) => promise.then(done, done)) {
  for (const name of names) afterCall(owner, name, (job) => whenDone(job, startJob()));
}

const onAnyOf = (events) => (target, done) => events.forEach((event) => target.addEventListener(event, done));

watchJobs(window.SubtleCrypto?.prototype, ["digest", "importKey", "generateKey", "deriveKey", "deriveBits", "decrypt"]);
watchJobs(window.WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]);
watchJobs(Blob.prototype, ["text", "arrayBuffer"]);
watchJobs(IDBFactory.prototype, ["open"], onAnyOf(["success", "error", "blocked"]));

// A cursor takes a task for each record. Virtual time would leap ahead and stop between any two, were the page idle.
const busyChannel = new MessageChannel();
let transactions = 0;
const stayBusy = () => transactions && busyChannel.port2.postMessage(0);
busyChannel.port1.onmessage = stayBusy;
watchJobs(IDBDatabase.prototype, ["transaction"], (transaction, done) => {
  if (!transactions++) stayBusy();
  onAnyOf(["complete", "abort"])(transaction, () => (transactions--, done()));
});

// A worker is busy from its start, and from each message to it, until it next answers.
const awaitAnswer = (worker) => onAnyOf(["message", "error"])(worker, startJob());
afterCall(Worker.prototype, "postMessage", (_, worker) => awaitAnswer(worker));
window.Worker = new Proxy(Worker, {
  construct(...args) {
    const worker = Reflect.construct(...args);
    awaitAnswer(worker);
    return worker;
  },
});

// Sizes are reported only when the browser really draws, which it never does for a frame that is out of sight.
function awaitDrawing() {
  const done = startJob();
  nativeFrame(() => nativeTimeout(done));
  if (window !== top) nativeTimeout(done, 100);
}
afterCall(ResizeObserver.prototype, "observe", awaitDrawing);

function noteShadowRoot(root, host) {
  closedRoots.set(host, root);
  watched.mutations++;
}
afterCall(Element.prototype, "attachShadow", noteShadowRoot);
afterCall(EventTarget.prototype, "addEventListener", (_, target, [type]) => {
  if (type !== "scroll" && type !== "scrollend") return;
  watched.scrolling = true;
  scrollListeners.add(target ?? window);
});

const mutationObserver = new MutationObserver((records) => {
  watched.mutations++;
  if (records.some((record) => record.type !== "attributes")) watched.edits++;
  noteReplacements(records);
  checkIntersectionsSoon();
});
const watchMutations = (root) =>
  mutationObserver.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
