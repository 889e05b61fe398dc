// One look at how far the page has come. `Look` in page_scripts.py describes the answer.

const WAITING_TEXT =
  /^[^\p{L}]*(?:(?:loading|fetching|please wait|one moment|redirecting)\b.{0,30}(?:\.\.\.|…)|loading|please wait|.{0,8}(?:[加装][载載]中|[載载]入中|正在[加载載跳获].{0,8}|请稍[候等后]|読み込み中))[^\p{L}]*$/iu;
const WAITING_CLASS = /(?:^|[\s_-])(?:spinner|skeleton|shimmer|loader|loading)(?:$|[\s_-])/i;
const WAITING_SIZE = 60;
const REGION_IDS = new Set([...MOUNT_IDS, "main", "content"]);
const REGION_TAGS = new Set(["main", "article", "tbody", "app-root"]);
const SMALLEST_FRAME = 30;

const LEAVING_TEXT =
  /redirect|has moved|have moved|forwarded|be taken to|checking your browser|download will|跳转|跳轉|迁移|转到|移転/i;
const EXPIRY_TEXT = /session|expire|inactiv|(?:sign|log)(?:ged|ed)?[ -]?out|会话|过期|超时/i;
const NUMBER = /\d[\d,]*(?:\.\d+)?/g;
const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], div[id*=consent i], div[id*=cookie i]";
const NOTICE = `${DIALOG}, [role=alert]`;
const LONGEST_NOTICE = 400;
const [HIDDEN, CLEAR, SHOWN] = [0, 1, 2];

// The page at the last look, and when it was last serialised.
let latest = null;
let kept = null;
const keepText = () => (kept = latest);

const willEnd = ({ playState, effect }) => playState === "running" && effect?.getTiming().iterations < Infinity;

function isDrawn(element) {
  if (!element?.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1;
}

function isPlaceholder(node) {
  if (isText(node)) {
    const holder = holderOf(node);
    const says = node.length < 200 && WAITING_TEXT.test(node.data.trim());
    return says && !holder.closest("a, code, pre, th, option") && sizeWithin(holder) < WAITING_SIZE && isDrawn(holder);
  }
  if (node.getAttribute("aria-busy") === "true") return isDrawn(node);
  const named = tagOf(node) !== "img" && WAITING_CLASS.test(node.getAttribute("class") ?? "");
  // A cell that has its link may still be named for how it would look while it waited.
  return named && sizeWithin(node) < (node.querySelector("a[href]") ? 1 : WAITING_SIZE) && isDrawn(node);
}

function isEmptyRegion(element) {
  const region = REGION_TAGS.has(tagOf(element)) || REGION_IDS.has(element.id) || element.role === "main";
  return region && !element.textContent.trim() && !sizeWithin(element) && element.checkVisibility();
}

// Null for CSS that is not valid.
function matchesAny(roots, selector) {
  try {
    return roots.some((root) => root.querySelector(selector));
  } catch {
    return null;
  }
}

function sightOf(element) {
  if (element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return SHOWN;
  if (element.checkVisibility({ visibilityProperty: true })) return CLEAR;
  const parent = getComputedStyle(element).display === "contents" && parentOf(element);
  return parent ? sightOf(parent) : HIDDEN;
}

// `runs` has each text and address of the page, with its numbers blanked, so that a clock is always the same run.
function survey(pictures) {
  const page = { runs: new Map(), roots: [document], size: 0, figures: 0, placeholder: false, gap: false };
  function addRun(key, size, element, sight) {
    const run = page.runs.get(key) ?? page.runs.set(key, { size, element, counts: [0, 0, 0] }).get(key);
    for (let level = HIDDEN; level <= sight; level++) run.counts[level]++;
  }
  if (document.scrollingElement) notePane(document.scrollingElement);
  walk(document.body ?? document.documentElement, (node) => {
    if (isText(node)) {
      const text = node.data.trim();
      if (!text || node.parentNode.localName === "title") return;
      const [holder, size] = [holderOf(node), sizeOf(text)];
      const sight = sightOf(holder);
      const numbers = text.match(NUMBER);
      // By their logarithms, or one long number would swallow the changes of all others.
      for (const number of numbers ?? []) page.figures += Math.log1p(Number(number.slice(0, 30).replaceAll(",", "")));
      addRun(numbers ? text.replace(NUMBER, "0") : text, size, holder, sight);
      if (sight > HIDDEN) page.size += size;
    } else {
      const tag = tagOf(node);
      const address = tag === "a" ? node.getAttribute("href") : tag === "img" && node.getAttribute("src");
      if (address) addRun(address, 1, node, HIDDEN);
      page.gap ||= isEmptyRegion(node);
      if (shadowOf(node)) page.roots.push(shadowOf(node));
      if (node.loading === "lazy" && (pictures || tag === "iframe")) node.loading = "eager";
      notePane(node);
    }
    page.placeholder ||= isPlaceholder(node);
  });
  page.roots.forEach(watchMutations);
  const isOutermost = (box) => !box.parentElement?.closest(DIALOG);
  const dialogs = [...document.querySelectorAll(DIALOG)].filter((box) => isOutermost(box) && sightOf(box));
  page.covered = Math.min(dialogs.reduce((sum, box) => sum + sizeOf(box.innerText ?? ""), 0), page.size);
  const saysLeaving = (text) => text.length < 200 && LEAVING_TEXT.test(text) && !EXPIRY_TEXT.test(text);
  page.leaving = [...page.runs].some(([text, run]) => run.counts[SHOWN] && saysLeaving(text));
  // Animations change what is shown with no change to the document.
  page.animated = document.getAnimations().some(willEnd);
  page.mutations = watched.mutations;
  return page;
}

// A toast, or a dialog over the page. A whole app may be fixed in place too, but has more to say.
function isNotice(element, verdicts) {
  if (!element) return false;
  if (!verdicts.has(element)) {
    const floats = element.matches(NOTICE) || getComputedStyle(element).position === "fixed";
    verdicts.set(element, floats ? sizeWithin(element) < LONGEST_NOTICE : isNotice(parentOf(element), verdicts));
  }
  return verdicts.get(element);
}

// The letters that `after` has added or revealed, those that it has removed or hidden, and those of new notices.
function difference(before, after) {
  const change = { gained: 0, lost: 0, noticed: 0, figures: Math.sign(after.figures - before.figures) || 0 };
  if (before === after) return change;
  const verdicts = new Map();
  const none = [0, 0, 0];
  const longer = [];
  for (const [text, { size, element, counts }] of after.runs) {
    const earlier = before.runs.get(text)?.counts ?? none;
    const more = Math.max(...counts.map((count, level) => count - earlier[level]));
    if (more > 0) change[isNotice(element, verdicts) ? "noticed" : "gained"] += more * size;
    if (more > 0 && longer.length < 20) longer.push(text);
  }
  for (const [text, { size, counts }] of before.runs) {
    const level = counts[CLEAR] ? CLEAR : HIDDEN;
    const fewer = counts[level] - (after.runs.get(text)?.counts ?? none)[level];
    // A typewriter lengthens a run, and loses nothing.
    if (fewer > 0 && !longer.some((other) => other !== text && other.startsWith(text))) change.lost += fewer * size;
  }
  return change;
}

function look({ selectors, scroll, pictures, answered }) {
  if (window !== top && Math.min(innerWidth, innerHeight) < SMALLEST_FRAME) return null;
  const before = latest;
  finishTransitions();
  // A style sheet that arrives changes what is shown, and not the document.
  if (!before || answered || before.animated || before.mutations !== watched.mutations) latest = survey(pictures);
  const step = difference(before ?? latest, latest);
  const { size, covered, placeholder, gap, leaving, roots } = latest;
  // The end of a transition, which may lift a veil from the page, is reported only when the browser really draws.
  if (size < WAITING_SIZE && (before?.animated || latest.animated)) awaitDrawing();
  const working = watched.worked || watched.jobs > 0;
  watched.worked = false;
  if (latest !== before) checkIntersectionsSoon(0);
  return {
    ...{ size, covered, placeholder, gap, leaving, working, answered },
    ...(kept ? difference(kept, latest) : { gained: size }),
    ...steerScrolling(scroll),
    changed: Boolean(step.gained || step.lost || step.figures),
    virtual: [...virtualLists.values()].some((list) => list.start > 0),
    age: pageAge() / 1000,
    loaded: document.readyState === "complete",
    matches: selectors.map((selector) => matchesAny(roots, selector)),
  };
}
