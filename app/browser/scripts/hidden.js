// What an element's computed style does to its text. app/content/html/marks.py describes the marks.

const FAR_OUTSIDE = -999;
const FAR_AFTER = 5000;
const FAINT = 0.05;
const SMALLEST_FONT = 3.5;
const SMALLEST_GAP = 3;
// The style of an element that is not displayed is worked out on demand, at a cost that grows with its depth.
const DEEPEST_UNDRAWN = 40;
const PICTURES = "img, picture, video, canvas, svg, iframe";
const NEVER_MARKED = new Set("html body title meta link script source track area slot br wbr col option".split(" "));
const NOT_LOOKED_INTO = new Set(["head", "math", "select", "mjx-container"]);
const INLINE = new Set("span a b strong i em small label time cite font s del ins".split(" "));
// The states that a reader brings about with no script, and those that scripts commonly set.
const READERS_STATE = /:(?:hover|focus-within|checked|target)|\[open\]/g;
const STATE = new RegExp(
  String.raw`${READERS_STATE.source}|\[aria-(?:expanded|selected)="true"\]|\.(?:is-)?(?:active|open(?:ed)?|show(?:n|ing)?|expanded|visible|current|selected|on)(?![\w-])`,
  "g",
);
const UNTIL_READERS_STATE = new RegExp(String.raw`:not\((?:${READERS_STATE.source})\)`);
// A selector that is left with no name would match everything.
const NAMELESS = /(?:^|,)\s*(?::is\(\*\))+\s*(?:,|$)/;
// Nesting multiplies selectors.
const LONGEST_SELECTOR = 20000;
const COSMETIC = /color|background|border|shadow|outline|fill|stroke|decoration/;

const isMark = (attributeName) => attributeName.startsWith("data-wt-");
const mark = (name, value = "") => ` data-wt-${name}="${value.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;
const numbersIn = (value) => (value.match(/-?[\d.]+(?:e[-+]?\d+)?/g) ?? []).map(Number);
const alphaOf = (colour) => (colour.startsWith("rgba(") || colour.includes("/") ? numbersIn(colour).at(-1) : 1);
const isPlaced = (style) => style.position === "absolute" || style.position === "fixed";
const parentOf = (element) => element.assignedSlot ?? element.parentElement ?? element.parentNode?.host;
const textOf = getter(Node, "textContent");
const hasTransition = (style) =>
  parseFloat(style.transitionDuration) > 0 && !style.transitionProperty.split(",").every((name) => COSMETIC.test(name));

const channels = new Map();
const channelsOf = (colour) => channels.get(colour) ?? channels.set(colour, numbersIn(colour)).get(colour);

function areAlike(ink, paper) {
  if (ink === paper) return true;
  if (!ink.startsWith("rgb") || !paper.startsWith("rgb")) return false;
  const [ours, theirs] = [channelsOf(ink), channelsOf(paper)];
  return [0, 1, 2].every((channel) => Math.abs(ours[channel] - theirs[channel]) < 7);
}

// The background colour nearest behind an element's text, given that behind its parent's.
function paperOf(style, behind) {
  const colour = style.backgroundColor;
  return colour === "rgba(0, 0, 0, 0)" ? behind : colour;
}

const isPainted = (style) => style.backgroundImage !== "none" || alphaOf(style.backgroundColor) > 0;
const hasPaintedPseudo = (element) =>
  ["::before", "::after"].map((side) => getComputedStyle(element, side)).some((s) => s.content !== "none" && isPainted(s));

const backdrops = new WeakMap();

// Whether a child without text may be drawn under its siblings. Pictures are not loaded, so their boxes tell nothing.
function holdsBackdrop(box, style) {
  const isLayered = style.position === "relative" || style.display.includes("grid");
  const isBackdrop = (child) => {
    const layer = getComputedStyle(child);
    const isUnder = isLayered || isPlaced(layer) || parseFloat(layer.marginBottom) < 0;
    if (!isUnder || layer.display === "none" || textOf(child).trim()) return false;
    return isPainted(layer) || child.matches(PICTURES) || elementsOf(child).length > 0;
  };
  if (!backdrops.has(box)) backdrops.set(box, [...elementsOf(box)].some(isBackdrop));
  return backdrops.get(box);
}

// Whether nothing but the nearest background colour can lie behind an element's text.
function liesOnPlainPaper(element) {
  for (let box = element; box; box = parentOf(box)) {
    const style = getComputedStyle(box);
    if (style.backgroundImage !== "none" || style.mixBlendMode !== "normal" || hasPaintedPseudo(box)) return false;
    if (style.boxShadow.includes("inset") || style.borderImageSource !== "none") return false;
    if (box !== element && holdsBackdrop(box, style)) return false;
    if ([...attributesOf(box)].some(({ name }) => /^data-.*(?:bg|background|ima?g|src|parallax)/.test(name))) return false;
    const alpha = alphaOf(style.backgroundColor);
    if (alpha > 0) return alpha > 1 - FAINT;
    if (isPlaced(style) || style.position === "sticky" || style.transform !== "none") return false;
    if (style.filter.includes("invert(")) return false;
    if (Math.min(parseFloat(style.marginTop), parseFloat(style.top) || 0) < 0) return false;
  }
  const declared = document.querySelector("meta[name=color-scheme]")?.content ?? "";
  const schemes = getComputedStyle(document.documentElement).colorScheme + declared;
  return !schemes.includes("dark") || schemes.includes("light");
}

// Letters of no colour can be outlined, shadowed, or filled by a gradient behind them.
function isDrawnOtherwise(element, style) {
  if (style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0) return true;
  for (let box = element; box; box = parentOf(box)) {
    if (getComputedStyle(box).backgroundClip.includes("text")) return true;
  }
  return false;
}

// How the inherited properties hide an element's own text. Its descendants can undo them.
function inkHiding(element, style, paper) {
  if (style.visibility !== "visible") return "transparent";
  if (element instanceof SVGElement) return "";
  if (parseFloat(style.fontSize) < SMALLEST_FONT) return "illegible";
  const ink = style.webkitTextFillColor;
  const blends = alphaOf(ink) < FAINT || (areAlike(ink, paper) && liesOnPlainPaper(element));
  return blends && !isDrawnOtherwise(element, style) ? "illegible" : "";
}

const hasOwnText = (element) => [...childrenOf(element)].some((node) => isText(node) && node.data.trim());

function showsAnything(top, topPaper) {
  const stack = [[top, topPaper]];
  while (stack.length) {
    const [element, behind] = stack.pop();
    const style = getComputedStyle(element);
    if (style.display === "none") continue;
    const paper = paperOf(style, behind);
    if (element.matches(PICTURES) && style.visibility === "visible") return true;
    if (hasOwnText(element) && !inkHiding(element, style, paper)) return true;
    for (const child of childrenOf(element)) if (isElement(child)) stack.push([child, paper]);
  }
  return false;
}

function isClippedAway(path) {
  const [, shape, given] = /^(\w+)\(([^()]*?)(?: (?:at|round) .*)?\)$/.exec(path) ?? [];
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = given.split(" ").map((side) => side.endsWith("%") * parseFloat(side));
    return Math.max(top + bottom, left + right) >= 99;
  }
  if (shape === "polygon") return [0, 1].some((axis) => new Set(numbersIn(given).filter((_, i) => i % 2 === axis)).size === 1);
  return (shape === "circle" || shape === "ellipse") && numbersIn(given)[0] <= 1;
}

function isOutOfSight(element, style, transform) {
  const indent = style.textIndent;
  const isPushedOut = indent === "100%" && style.whiteSpace === "nowrap" && style.overflowX !== "visible";
  if ((isPushedOut || parseFloat(indent) <= FAR_OUTSIDE) && style.display !== "inline") return true;
  const path = style.clipPath;
  if (path !== "none" && isClippedAway(path)) return true;
  const offsets = [parseFloat(style.marginLeft), parseFloat(style.marginTop)];
  if (style.position !== "static") {
    const [top, right, bottom, left] = numbersIn(style.clip);
    if (isPlaced(style) && Math.min(bottom - top, right - left) <= 1) return true;
    offsets.push(parseFloat(style.left), parseFloat(style.top));
  }
  // A slider moves its track by whole screens.
  offsets.push(...[...transform.slice(4), ...numbersIn(style.translate)].filter((shift) => shift < 9 * FAR_OUTSIDE));
  const isLifted = style.position === "absolute" && parseFloat(style.top) <= -innerHeight / 4;
  if (!isLifted && !offsets.some((offset) => offset <= -innerHeight || offset >= FAR_AFTER)) return false;
  const box = element.getBoundingClientRect();
  return box.right + scrollX <= 0 || box.bottom + scrollY <= 0 || (isPlaced(style) && box.left >= FAR_AFTER);
}

function isSqueezedShut(element, style) {
  if (style.overflowY === "visible" || style.display === "contents") return false;
  const box = element.getBoundingClientRect();
  if (Math.min(box.width, box.height) > 1) return false;
  // Positioned children escape the clip, and a wrapper of images has no height while they are skipped.
  return Boolean(textOf(element).trim()) && ![...elementsOf(element)].some((child) => isPlaced(getComputedStyle(child)));
}

// How an element is hidden with all that is in it. Inside what is already hidden, boxes have no size or place.
function boxHiding(element, style, display, isLaidOut) {
  if (tagOf(element) === "img") return "";
  // Formulas are drawn with spans, beside a copy in MathML that is clipped away but is the one to read.
  if (element.firstElementChild?.localName === "math") return "";
  if (style.contentVisibility === "hidden") return "collapsed";
  if (style.opacity < FAINT || /opacity\(0(?:\.0[0-4]\d*)?\)/.test(style.filter)) return "transparent";
  if (!isLaidOut) return "";
  // Transforms and overflow do not apply to an inline box.
  if (display === "inline") return isOutOfSight(element, style, []) ? "out-of-sight" : "";
  const { transform: matrix, scale } = style;
  const transform = matrix.startsWith("matrix(") ? numbersIn(matrix) : [];
  const [a, b, c, d] = transform;
  const scales = [Math.hypot(a, b), Math.hypot(c, d), ...(scale === "none" ? [] : numbersIn(scale).slice(0, 2)), style.zoom];
  if (scales.some((factor) => Math.abs(factor) < FAINT)) return "collapsed";
  if (isOutOfSight(element, style, transform)) return "out-of-sight";
  return isSqueezedShut(element, style) ? "collapsed" : "";
}

// Which kinds of hiding a rule's declarations would undo.
function undoneBy({ display, visibility, opacity, maxHeight, height, transform, gridTemplateRows, color }) {
  const isOpen = (size) => size && parseFloat(size) !== 0;
  return {
    any: (display && display !== "none") || visibility === "visible" || opacity > 0.5 || isOpen(maxHeight),
    box: isOpen(height) || /^none|scale[XY]?\(1/.test(transform),
    child: isOpen(gridTemplateRows),
    ink: color,
  };
}

// For each kind of hiding, a selector of what is shown on hover, when ticked or when opened, with that state left out.
function revealingSelectors(isScripted) {
  const found = { any: [], box: [], child: [], ink: [] };
  const stack = [...document.styleSheets].map((sheet) => [sheet, ""]);
  while (stack.length) {
    const [rule, outer] = stack.pop();
    let selector = rule.selectorText;
    if (selector) {
      if (outer) selector = selector.replaceAll("&", () => `:is(${outer})`);
      if (selector.length > LONGEST_SELECTOR) continue;
      const relaxed = selector.replace(isScripted ? STATE : READERS_STATE, ":is(*)");
      if (UNTIL_READERS_STATE.test(selector)) {
        const { display, visibility, opacity } = rule.style;
        if (display === "none" || visibility === "hidden" || opacity === "0") found.any.push(selector);
      } else if (relaxed !== selector && !selector.includes(":not(") && !NAMELESS.test(relaxed)) {
        const undone = undoneBy(rule.style);
        // A spoiler has a class of its own, whereas any link changes colour.
        undone.ink &&= selector.includes(":hover") && /[.#][^\s>+~,]*$/.test(selector);
        for (const kind in found) if (undone[kind]) found[kind].push(relaxed);
      }
    } else if (rule.media?.length && !matchMedia(rule.media.mediaText).matches) continue;
    try {
      for (const inner of rule.cssRules ?? rule.styleSheet?.cssRules ?? []) stack.push([inner, selector ?? outer]);
    } catch {
      // Another origin's sheet cannot be read.
    }
  }
  return Object.fromEntries(Object.entries(found).map(([kind, selectors]) => [kind, `:is(${selectors.join()})`]));
}

function isRevealed(element, style, hiding, page) {
  const isDisplayed = style.display !== "none";
  const isTiny = hiding === "illegible" && parseFloat(style.fontSize) < SMALLEST_FONT;
  if (isDisplayed && !isTiny && style.animationName !== "none") return true;
  page.isScripted ??= Boolean(document.querySelector("script:not([type*=json]), [onclick], [onload], [onmouseover]"));
  if (page.isScripted && isDisplayed && hiding !== "illegible") {
    if (hasTransition(style) || style.willChange.includes("opacity")) return true;
    // Scripts fade things in by their inline style, often from a shifted position.
    if (hiding === "transparent" && style.transform !== "none" && !isPlaced(style)) return true;
  }
  const isBlotted = hiding === "illegible" && !isTiny;
  if ((!isBlotted && textOf(element).trim().length < 12) || element.style?.display === "none") return false;
  const { any, box, child, ink } = (page.revealing ??= revealingSelectors(page.isScripted));
  if (hiding === "illegible") return isBlotted && element.matches(ink);
  const isShut = isDisplayed && hiding === "collapsed";
  return element.matches(any) || (isShut && (element.matches(box) || Boolean(element.parentElement?.matches(child))));
}

function apartOf(style, parentDisplay) {
  const display = style.display;
  if (/flex|grid/.test(parentDisplay) || style.float !== "none" || style.position === "absolute") return "box";
  if (display === "table-cell") return "box";
  if (!display.startsWith("inline")) return display === "contents" ? "" : "line";
  const isWide = (side) => parseFloat(style[`margin${side}`]) + parseFloat(style[`padding${side}`]) >= SMALLEST_GAP;
  return `${isWide("Left") ? "left" : ""} ${isWide("Right") ? "right" : ""}`.trim();
}

const hasSetWidth = (element, style) =>
  style.display.startsWith("inline-") &&
  (parseFloat(style.minWidth) >= SMALLEST_GAP || String(element.computedStyleMap().get("width")) !== "auto");

const startsALine = ({ previousSibling: before }) => !before || before.localName === "br" || textOf(before).endsWith("\n");

function generatedMark(element, side, paper) {
  const style = getComputedStyle(element, `::${side}`);
  const content = style.content;
  if (content === "none" || content === '""' || content === "normal") return "";
  if (style.display === "none" || style.opacity < FAINT || inkHiding(element, style, paperOf(style, paper))) return "";
  if (/^matrix\(0, 0/.test(style.transform) || style.clip.startsWith("rect")) return "";
  return /icon|awesome|symbol|glyph|dings|etmodules|fontello|icomoon/i.test(style.fontFamily.split(",")[0]) ? "" : mark(side, content);
}

// `marks` are attributes, as markup, that say what an element's style does to its text. The rest is for its children.
function appearanceOf(element, parent = { page: {}, paper: "rgb(255, 255, 255)", undrawnDepth: 0 }) {
  const tag = tagOf(element);
  if (parent.isOpaque || !element.isConnected || NOT_LOOKED_INTO.has(tag)) return { marks: "", isOpaque: true };
  const style = getComputedStyle(element);
  const display = style.display;
  const { page, ink, isCode, isMenu } = parent;
  const undrawnDepth = parent.undrawnDepth && parent.undrawnDepth + 1;
  const isOpaque = undrawnDepth > DEEPEST_UNDRAWN;
  const own = { marks: "", page, ink, isCode, isMenu, undrawnDepth, isOpaque, display, paper: paperOf(style, parent.paper) };
  if (tag === "slot") own.display = parent.display;
  if (NEVER_MARKED.has(tag)) return own;
  own.isCode ||= tag === "pre";

  let hiding = display === "none" ? "collapsed" : boxHiding(element, style, display, !undrawnDepth);
  const hasText = hiding || Boolean(element.firstChild || shadowOf(element));
  if (!hiding && hasText) {
    const ownInk = inkHiding(element, style, own.paper);
    if (ownInk && ownInk !== ink) {
      if (showsAnything(element, parent.paper)) own.marks += hasOwnText(element) ? mark("inkless") : "";
      else if (textOf(element).trim()) hiding = own.ink = ownInk;
    }
  } else if (hiding && style.visibility !== "visible") own.ink = "transparent";
  if (hiding) {
    own.undrawnDepth ||= 1;
    // Closed menus are large, and nothing in them is read.
    own.isOpaque ||= Boolean(element.closest("nav, header, svg"));
    // What is taken out of the flow leaves no hole that a script has yet to fill.
    own.marks += mark("hidden", hiding === "transparent" && isPlaced(style) ? "collapsed" : hiding);
    if (!own.isOpaque && isRevealed(element, style, hiding, own.page)) own.marks += mark("revealed");
  }
  if (element instanceof SVGElement) return own;

  own.isMenu ||= tag === "nav";
  if (own.isMenu) return own;
  if (hasText && style.textDecorationLine.includes("line-through")) own.marks += mark("struck");
  if (INLINE.has(tag) && !own.isCode && display !== "none") {
    const apart = hasSetWidth(element, style) ? "box" : apartOf(style, parent.display);
    if (apart) own.marks += mark("apart", apart);
  }
  // Pseudo-elements are the dearest thing to ask about. In code, only the marker that starts a line matters.
  const isToken = parent.isCode && display === "inline" && !startsALine(element);
  if (!isToken) own.marks += generatedMark(element, "before", own.paper);
  if (!own.isCode) own.marks += generatedMark(element, "after", own.paper);
  return own;
}
