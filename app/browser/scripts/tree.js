// The page as it is drawn: shadow roots in place of their hosts' children, and slots filled.

// Taken now, because pages declare globals of the same names.
const { DOMRect, Element, Event, Map, Set, Node, Promise, Reflect, URL, getComputedStyle, reportError } = window;

const closedRoots = new WeakMap();
const UNREAD = new Set(["script", "style", "noscript", "template"]);

// Read from the prototypes, because a form's fields shadow the form's own properties of the same name.
const getter = (type, name) => Function.prototype.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const childNodesOf = getter(Node, "childNodes");
const attributesOf = getter(Element, "attributes");
const tagOf = getter(Element, "localName");
const elementsOf = getter(Element, "children");
const typeOf = getter(Node, "nodeType");
const openRootOf = getter(Element, "shadowRoot");

const isElement = (node) => typeOf(node) === Node.ELEMENT_NODE;
const isText = (node) => typeOf(node) === Node.TEXT_NODE || typeOf(node) === Node.CDATA_SECTION_NODE;
const holderOf = (text) => text.parentElement ?? text.parentNode.host;
const shadowOf = (element) => openRootOf(element) ?? closedRoots.get(element);

function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : childNodesOf(shadowOf(element) ?? element);
}

// Visits elements and text nodes in reading order. A stack, since scripts can nest deeper than calls can.
function walk(top, visit) {
  const stack = top ? [top] : [];
  while (stack.length) {
    const node = stack.pop();
    if (isText(node)) visit(node);
    else if (isElement(node) && !UNREAD.has(tagOf(node))) {
      visit(node);
      const children = childrenOf(node);
      for (let index = children.length; index--; ) stack.push(children[index]);
    }
  }
}

// A number counts as one letter, so that a clock never grows. A Chinese character counts as two.
const sizeOf = (text) => text.replace(/\s+/g, "").replace(/\d+/g, "0").replace(/[\u3040-\ud7ff]/g, "00").length;

function sizeWithin(element) {
  let size = 0;
  walk(element, (node) => {
    if (isText(node)) size += sizeOf(node.data);
  });
  return size;
}
