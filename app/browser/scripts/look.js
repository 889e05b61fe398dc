// One look at how far the page has come. `Look` in document.py describes the answer.

const WAITING_TEXT =
  /^[^\p{L}]*(?:(?:loading|fetching|please wait|one moment|redirecting)\b.{0,30}(?:\.\.\.|…)|loading|please wait|.{0,8}(?:[加装][载載]中|[載载]入中|正在[加载載跳获].{0,8}|请稍[候等后]|読み込み中))[^\p{L}]*$/iu;
const WAITING_CLASS = /(?:^|[\s_-])(?:spinner|skeleton|shimmer|loader|loading)(?:$|[\s_-])/i;
const WAITING_SIZE = 60;
const REGION_IDS = new Set(["root", "app", "__next", "__nuxt", "main", "content"]);
const REGION_TAGS = new Set(["main", "article", "tbody", "app-root"]);
const SMALLEST_FRAME = 30;

let largestSize = 0;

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
  return named && sizeWithin(node) < WAITING_SIZE && isDrawn(node);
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

async function look({ selectors, scroll, pictures }) {
  if (window !== top && Math.min(innerWidth, innerHeight) < SMALLEST_FRAME) return null;
  const scrolled = scroll && (await scrollOn());
  const roots = [document];
  const seen = { size: 0, placeholder: false, gap: false };
  walk(document.body ?? document.documentElement, (node) => {
    seen.placeholder ||= isPlaceholder(node);
    if (isText(node)) {
      if (node.parentNode.localName !== "title") seen.size += sizeOf(node.data);
      return;
    }
    seen.gap ||= isEmptyRegion(node);
    if (shadowOf(node)) roots.push(shadowOf(node));
    if (node.loading === "lazy" && (pictures || tagOf(node) === "iframe")) node.loading = "eager";
  });
  if (scrolled || seen.size > largestSize) runsSinceProgress.clear();
  largestSize = Math.max(largestSize, seen.size);
  const { posted } = watched;
  watched.posted = false;
  const matches = selectors.map((selector) => matchesAny(roots, selector));
  return { ...seen, ...nextTasks(), posted, scrolled, matches, loaded: document.readyState === "complete" };
}
