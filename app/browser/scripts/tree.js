// The page as it is drawn: shadow roots in place of their hosts' children, and slots filled.

const closedRoots = new WeakMap();
const UNREAD = new Set(["script", "style", "noscript", "template"]);

// Read from the prototypes, because a form's fields shadow the form's own properties of the same name.
const getter = (type, name) => Function.prototype.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const childNodesOf = getter(Node, "childNodes");
const attributesOf = getter(Element, "attributes");
const tagOf = getter(Element, "localName");

const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);

function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : childNodesOf(shadowOf(element) ?? element);
}

// Visits elements and text nodes in reading order. A stack, since scripts can nest deeper than calls can.
function walk(top, visit) {
  const stack = top ? [top] : [];
  while (stack.length) {
    const node = stack.pop();
    if (node.nodeType === Node.TEXT_NODE) visit(node);
    else if (node.nodeType === Node.ELEMENT_NODE && !UNREAD.has(tagOf(node))) {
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
    if (node.nodeType === Node.TEXT_NODE) size += sizeOf(node.data);
  });
  return size;
}
