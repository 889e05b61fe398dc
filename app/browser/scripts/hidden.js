// Whether a reader can see an element, by its computed style.

const FAR_OUTSIDE = -999;
const NEVER_MARKED = new Set(["html", "body", "title", "meta", "link", "script", "source", "track", "area", "slot"]);

const isClear = (colour) => /^rgba\(.*, 0\)$/.test(colour);
const isAnimated = (style) =>
  parseFloat(style.transitionDuration) > 0 || style.animationName !== "none" || style.willChange.includes("opacity");

// Descendants can undo these, so they hide an element only if they hide all that is in it.
function hasNoInk(style, paper) {
  if (style.visibility !== "visible" || parseFloat(style.fontSize) < 2) return true;
  const blends = isClear(style.color) || style.color === (isClear(style.backgroundColor) ? paper : style.backgroundColor);
  return blends && style.backgroundImage === "none" && style.textShadow === "none";
}

// Text filled with a gradient is itself transparent.
function showsAncestorsFill(element) {
  for (let box = element; box; box = box.parentElement) {
    if (getComputedStyle(box).backgroundClip.includes("text")) return true;
  }
  return false;
}

function isInkless(element, paper) {
  let inked = false;
  let written = false;
  walk(element, (node) => {
    if (inked || !(isText(node) ? node.data.trim() : tagOf(node) === "img")) return;
    const style = getComputedStyle(isText(node) ? holderOf(node) : node);
    written = true;
    inked = isText(node) ? !hasNoInk(style, paper) : style.visibility === "visible";
  });
  return written && !inked;
}

function isOutOfSight(element, style) {
  if (parseFloat(style.textIndent) <= FAR_OUTSIDE) return true;
  if (style.position === "absolute" || style.position === "fixed") {
    const placed = Math.min(parseFloat(style.left), parseFloat(style.top)) <= FAR_OUTSIDE;
    const box = placed && element.getBoundingClientRect();
    if (placed && (box.right + scrollX <= 0 || box.bottom + scrollY <= 0)) return true;
    if (/^rect\([01]px, [01]px, [01]px, [01]px\)$/.test(style.clip)) return true;
  }
  return /^inset\((?:50|100)%\)$/.test(style.clipPath);
}

function isSqueezedShut(element, style) {
  if (style.overflowY === "visible" || style.display === "inline" || style.display === "contents") return false;
  const box = element.getBoundingClientRect();
  if (Math.min(box.width, box.height) > 1) return false;
  // Positioned children escape the clip, and a wrapper of images has no height while they are skipped.
  const escapes = (child) => /absolute|fixed/.test(getComputedStyle(child).position);
  return Boolean(element.textContent.trim()) && ![...elementsOf(element)].some(escapes);
}

// Scripts fade things in by their inline style, often from a shifted position.
const mayFadeIn = (element, style) =>
  isAnimated(style) || style.transform !== "none" || Boolean(element.querySelector("main, article, h1"));

function isHidden(element) {
  if (NEVER_MARKED.has(tagOf(element)) || !element.isConnected) return false;
  const style = getComputedStyle(element);
  if (style.display === "none") return true;
  if (tagOf(element) === "img") return false;
  if (style.opacity === "0" && !mayFadeIn(element, style)) return true;
  // Formulas are drawn with spans, beside a copy in MathML that is clipped away but is the one to read.
  if (element.firstElementChild?.localName === "math") return false;
  if (isOutOfSight(element, style) || isSqueezedShut(element, style)) return true;
  if (!hasNoInk(style) || (isClear(style.color) && showsAncestorsFill(element))) return false;
  // A positioned box may have a picture between its background and its text, as a banner does.
  if (style.color === style.backgroundColor && style.position !== "static") return false;
  return isInkless(element, style.backgroundColor);
}

const isMark = (attributeName) => attributeName.startsWith("data-wt-");

// `marks` are attributes, as markup, that say what an element's style does to its text. The rest is for its children.
function appearanceOf(element, parent) {
  if (parent?.hidden || tagOf(element) === "head") return { marks: "", hidden: true };
  const hidden = isHidden(element);
  return { marks: hidden ? ' data-wt-hidden=""' : "", hidden };
}
