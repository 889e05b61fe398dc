// Writes the page out as one HTML document.

const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const LINKS = new Set(["href", "src", "data-src", "poster"]);
const LONGEST_DATA_URL = 1000;

// The markup of each frame's body, by the element that shows it.
const frameBodies = new WeakMap();

const escaped = (text) => text.replace(/[&<>"]/g, (character) => ESCAPES[character]);
const absolute = (link) => (URL.canParse(link, document.baseURI) ? new URL(link, document.baseURI).href : link);

// A list that nobody has chosen from shows its first option, which is no choice.
function isChosen(option) {
  const list = option.selected && option.closest("select");
  return Boolean(list && (list.multiple || option.index > 0 || list.querySelector("[selected]")));
}

// Scripts set a control's state as a property, and the attribute keeps the default. A null value is left out.
function liveAttribute(element) {
  if (element instanceof HTMLOptionElement) return { name: "selected", value: isChosen(element) ? "" : null };
  if (!(element instanceof HTMLInputElement)) return null;
  const { type, checked, value } = element;
  if (type === "checkbox" || type === "radio") return { name: "checked", value: checked ? "" : null };
  return { name: "value", value: type === "password" || type === "file" ? null : value || null };
}

function liveAttributes(element) {
  const live = liveAttribute(element);
  if (!live) return attributesOf(element);
  const others = [...attributesOf(element)].filter(({ name }) => name !== live.name);
  return live.value === null ? others : [...others, live];
}

function attributesMarkup(element) {
  let markup = "";
  for (let { name, value } of liveAttributes(element)) {
    if (isMark(name) || name === "srcdoc" || /["'<>=/]/.test(name)) continue;
    if (value.length > LONGEST_DATA_URL && value.startsWith("data:")) value = "data:,";
    else if (window !== top && LINKS.has(name)) value = absolute(value);
    else if (window !== top && name === "srcset") value = value.replace(/(?<=^\s*|,\s+)[^\s,]+/g, absolute);
    markup += ` ${name}="${escaped(value)}"`;
  }
  return markup;
}

// Code has done its work. Data (JSON-LD, TeX) stays, and so do addresses, which tell a challenge page.
function scriptMarkup(script) {
  const isData = !/^(?:module|.*script)?$/i.test(script.type.trim());
  const data = isData ? script.textContent.replace(/<(?=\/script|!--)/gi, "\\u003c") : "";
  return data || script.src ? `<script${attributesMarkup(script)}>${data}</script>` : "";
}

function isLeftOut(element, tag) {
  if (tag === "meta") return element.hasAttribute("charset") || /^(?:content-type|refresh)$/i.test(element.httpEquiv);
  return UNREAD.has(tag) || tag === "noframes" || tag === "noembed";
}

function writtenTag(element, tag) {
  if (element === document.body) return window === top ? "body" : "div";
  return frameBodies.has(element) || tag === "frameset" ? "div" : tag;
}

function markupOf(start, lists) {
  const parts = [];
  const stack = [[start]];
  while (stack.length) {
    const [node, parentAppearance] = stack.pop();
    if (typeof node === "string") parts.push(node);
    else if (isText(node)) parts.push(escaped(node.data));
    if (typeof node === "string" || !isElement(node)) continue;

    const ownTag = tagOf(node);
    if (ownTag === "script" && node instanceof HTMLScriptElement) parts.push(scriptMarkup(node));
    if (isLeftOut(node, ownTag)) continue;
    const tag = writtenTag(node, ownTag);
    const appearance = appearanceOf(node, parentAppearance);
    // A slot has no box of its own, and would be moved out of a table or break up a list.
    if (tag !== "slot") {
      parts.push(`<${tag}${attributesMarkup(node)}${appearance.marks}>`);
      if (VOID.has(tag)) continue;
      stack.push([`</${tag}>`]);
    }
    if (tag === "head") parts.push('<meta charset="utf-8">');
    // A parser drops the first line break of a <pre>.
    if (tag === "pre" && node.firstChild?.data?.startsWith("\n")) parts.push("\n");
    const isField = node instanceof HTMLTextAreaElement;
    const inner = isField ? escaped(node.value) : (frameBodies.get(node) ?? lists?.get(node));
    let children = isField || tag === "iframe" || frameBodies.has(node) ? [] : childrenOf(node);
    if (lists?.has(node)) children = [...children].filter(isPinned);
    if (inner) stack.push([inner]);
    for (let index = children.length; index--; ) stack.push([children[index], appearance]);
  }
  return parts.join("");
}

// The whole document, or a frame's body if it has any text. Null past the limit.
function serialise({ limit }) {
  const lists = wholeLists();
  let markup = "";
  keepText();
  if (window === top && document.documentElement) markup = `<!DOCTYPE html>${markupOf(document.documentElement, lists)}`;
  else if (document.body && Math.min(innerWidth, innerHeight) >= SMALLEST_FRAME) {
    if (sizeWithin(document.body) || window.length) markup = markupOf(document.body, lists);
  }
  return markup.length > limit ? null : markup.toWellFormed();
}
