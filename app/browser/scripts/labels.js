// Finds what a step of `click` names: a label, as a model would write it, or CSS.

const CLICKABLE =
  "a[href], button, summary, label, option, input:is([type=button], [type=submit], [type=checkbox], [type=radio], [type=image]), [onclick], [aria-expanded], [role=button], [role=tab], [role=link], [role=option], [role=treeitem], [role^=menuitem], [role=switch], [role=radio], [role=checkbox]";
const TAB = "[role=tab], [aria-expanded], [aria-controls], summary";
const SITE_MENU = "nav, header, footer, aside, [role=navigation]";
const DISABLED = /(?:^|[\s_-])disabled?(?:$|\s)/i;
const SELECTED = /(?:^|[\s_-])(?:active|selected|curr(?:ent)?|checked|this)(?:$|\s)/i;
const LONGEST_LABEL = 200;
const LISTED_LABEL = 50;
// The ways in which other tools name an element by its text.
const TEXT_SELECTOR = /^text\s*=\s*(.+)$|:(?:has-text|text|text-is|contains)\((.+)\)$/is;
const ARROWS = "<>‹›«»←→⟨⟩〈〉❮❯◀▶◄►";
const DECORATION = new RegExp(`^[\\p{P}${ARROWS}+▼▾▲]+|[\\p{P}${ARROWS}+▼▾▲]+$`, "gu");
// A pager's buttons are often icons, and their names are in the page's language or only in a class.
const DIRECTIONS = [
  { label: "Next", by: 1, says: /^(?:(?:goto)?next(?:page)?|[下后後]一?[页頁]|次へ|[>›»→❯▶])$/, named: /(?<![a-z])next(?![a-z])/i },
  { label: "Previous", by: -1, says: /^(?:(?:goto)?prev(?:ious)?(?:page)?|[上前]一?[页頁]|前へ|[<‹«←❮◀])$/, named: /(?<![a-z])prev(?:ious)?(?![a-z])/i },
];
const MORE = /^(?:load|show|view|see)?more|^older|^(?:点击)?(?:加载|载入|查看|显示)?更多/;
// How well an element answers to a step.
const [AS_TAG, IN_PART, AS_TEXT, BY_DIRECTION, EXACTLY, BY_CSS] = [1, 2, 3, 4, 5, 6];

const oneLine = (text) => (text ?? "").replace(/[\s\u200b\ue000-\uf8ff]+/g, " ").trim();
const folded = (text) => oneLine(text).replace(/[\u200c-\u200f]/g, "").normalize("NFKC").toLowerCase();
const classOf = (element) => element.getAttribute("class") ?? "";

// Equal for labels that differ in case, spacing, width or the marks around them. "C++" and "C#" stay apart from "C".
function keyOf(text) {
  const whole = folded(text).replaceAll(" ", "");
  return /^\w[+#]+$/.test(whole) ? whole : whole.replace(DECORATION, "") || whole;
}

function* outwards(element, levels = Infinity) {
  for (let box = element; box && levels-- >= 0; box = parentOf(box)) yield box;
}

const pointsAt = (element) => element && getComputedStyle(element).cursor === "pointer";
const isControl = (element) => element.matches(CLICKABLE) || (pointsAt(element) && !pointsAt(parentOf(element)));
const controlOf = (element) => [...outwards(element)].find(isControl);
const isInPager = (element) =>
  [...outwards(element, 5)].some(
    (box) => PAGER.test(`${classOf(box)} ${box.getAttribute("aria-label") ?? ""}`) && sizeWithin(box) < LONGEST_LABEL,
  );

const isOpen = (box) => box.matches("[aria-selected=true], [aria-current=page]") || SELECTED.test(classOf(box));

const isDisabled = (element) =>
  [...outwards(element, 2)].some(
    (box) => box.matches(":disabled, [aria-disabled=true]") || (DISABLED.test(classOf(box)) && sizeWithin(box) < LONGEST_LABEL),
  );

function isOffered(element) {
  const shown = element instanceof HTMLOptionElement ? element.closest("select") : element;
  return Boolean(shown) && sightOf(shown) > HIDDEN;
}

// The text that it shows, unless that is long.
function captionOf(element) {
  if (textOf(element).length > 10 * LONGEST_LABEL) return "";
  let text = element.innerText ?? textOf(element);
  if (element instanceof HTMLInputElement) text = /button|submit/.test(element.type) ? element.value : "";
  else if (!text.trim() && shadowOf(element)) text = [...shadowOf(element).children].filter(isOffered).map(captionOf).join(" ");
  return text.length > LONGEST_LABEL ? "" : oneLine(text);
}

function namesOf(element) {
  const given = ["aria-label", "title", "alt", "data-tooltip-content"].map((name) => oneLine(element.getAttribute(name)));
  return [captionOf(element), ...given].filter(Boolean);
}

function shownElements() {
  const elements = [];
  walk(document.body, (node) => {
    if (isElement(node) && node !== document.body && isOffered(node)) elements.push(node);
  });
  return elements;
}

function selected(css) {
  try {
    return latest.roots.flatMap((root) => [...root.querySelectorAll(css)]).filter(isOffered);
  } catch {
    return [];
  }
}

function holdsWords(name, words) {
  const isLetter = (character) => /[a-z\d]/.test(character ?? "");
  const at = name.indexOf(words);
  // A long label is listed cut short.
  const edges = words.length > LISTED_LABEL / 2 ? [0] : [0, words.length];
  return at >= 0 && !edges.some((edge) => isLetter(name[at + edge - 1]) && isLetter(name[at + edge]));
}

function isArrow(element, direction) {
  const isNamed = direction.named.test(classOf(element)) && !/jump|last|first|more|quick/i.test(classOf(element));
  return isNamed && !/[\p{L}\d]/u.test(captionOf(element)) && isInPager(element);
}

// Where a pager's arrows have no name at all: the number beside that of the open page.
function neighbouringPage(elements, direction) {
  const numbers = elements.filter((element) => /^\s*\d{1,5}\s*$/.test(textOf(element)) && isInPager(element));
  const open = numbers.find(isOpen);
  return open && numbers.findLast((element) => Number(textOf(element)) === Number(textOf(open)) + direction.by);
}

function fitOf(element, label, key, direction) {
  const names = namesOf(element);
  const keys = names.map(keyOf);
  const saysDirection = direction && keys.some((each) => direction.says.test(each));
  if (direction && isArrow(element, direction)) return EXACTLY;
  // A double arrow may lead to the last page.
  if (saysDirection && isInPager(element)) return keys.every((each) => /^[«»]$/.test(each)) ? AS_TEXT : EXACTLY;
  if (keys.includes(key)) return controlOf(element) ? EXACTLY : AS_TEXT;
  if (direction) return saysDirection && controlOf(element) ? BY_DIRECTION : 0;
  return key.length > 1 && names.some((name) => holdsWords(folded(name), label)) && isControl(element) ? IN_PART : 0;
}

// The elements that answer best to a step, the likeliest first, and how well they do.
function candidatesFor(step) {
  const text = TEXT_SELECTOR.exec(step)?.slice(1).find(Boolean) ?? step;
  const [label, key] = [folded(text).replace(DECORATION, ""), keyOf(text)];
  const direction = DIRECTIONS.find(({ says }) => says.test(key));
  const fits = new Map(shownElements().map((element) => [element, fitOf(element, label, key, direction)]));
  const isPagersOwn = ([element, fit]) => fit === EXACTLY && isInPager(element);
  const neighbour = direction && ![...fits].some(isPagersOwn) && neighbouringPage([...fits.keys()], direction);
  if (neighbour) fits.set(neighbour, EXACTLY);
  // "Details" and "menu" are valid CSS too, and "#reviews" is a label with a mark before it.
  const cssFit = /^[\p{L}\d\s]+$/u.test(step) ? (/^[a-z\d\s]+$/.test(step) ? AS_TAG : 0) : BY_CSS;
  for (const element of cssFit ? selected(step) : []) fits.set(element, Math.max(fits.get(element) ?? 0, cssFit));
  const fit = [...fits.values()].reduce((best, each) => Math.max(best, each), 0);
  let elements = [...fits.keys()].filter((element) => fit && fits.get(element) === fit);
  if (fit === cssFit) return { fit, elements, direction };

  const wrappers = new Set(elements.flatMap((element) => [...outwards(parentOf(element))]));
  elements = elements.filter((element) => !wrappers.has(element));
  const merit = (element) =>
    8 * Boolean(direction && isInPager(element)) +
    4 * Boolean(element.closest("dialog[open], [aria-modal=true]")) +
    2 * Boolean(element.closest(TAB)) -
    Boolean(element.closest(SITE_MENU)) -
    (fit === IN_PART ? captionOf(element).length / 1000 : 0);
  const merits = new Map(elements.map((element) => [element, merit(element)]));
  return { fit, elements: elements.sort((one, other) => merits.get(other) - merits.get(one)), direction };
}

// What can be clicked, for a caller whose step matched nothing. Tabs and buttons come before links, and menus last.
function labels() {
  const ranked = [[], [], [], []];
  for (const control of shownElements().filter(isControl)) {
    const icon = control.querySelector("[aria-label], [title], [alt]");
    const name = namesOf(control)[0] ?? (icon && namesOf(icon)[0]) ?? DIRECTIONS.find((each) => isArrow(control, each))?.label;
    const isLink = control.matches("a[href]:not([href^='#'], [href^=javascript])");
    const rank = control.matches(TAB) || isInPager(control) ? 0 : control.closest(SITE_MENU) ? 3 : isLink ? 2 : 1;
    if (name && !isDisabled(control)) ranked[rank].push(name.slice(0, LISTED_LABEL).toWellFormed());
  }
  return [...new Set(ranked.flat())];
}

// The label of the tab that is open in the same strip as `element`.
function openTabBeside(element) {
  for (const box of outwards(element, 3)) {
    const others = [...(parentOf(box)?.children ?? [])].filter((other) => other !== box && tagOf(other) === tagOf(box));
    const open = others.find((other) => [other, ...other.children].some(isOpen));
    // The open part of an accordion holds its text too.
    const label = open && oneLine(open.innerText?.trim().split("\n")[0]);
    if (open) return label.length <= LISTED_LABEL ? label : "";
  }
  return "";
}
