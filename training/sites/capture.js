// Scrolls through the page as a reader would, then gives its drawn text and its markup.
async () => {
  const MOST_SCREENS = 25;
  const LANDMARKS = [
    "nav", "[role=navigation]", "aside", "dialog", "[role=dialog]", "button", "select",
    "header:not(main *, article *)", "footer:not(main *, article *)",
  ].join();
  const NAMES = /aside|breadcrumb|consent|cookie|copyright|footer|menu|nav|sidebar|toc\b|widget/i;
  const CODE = /^(?:module|.*(?:script|babel))?$/i;
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  const root = document.documentElement;
  for (let screens = MOST_SCREENS; screens && root.scrollHeight - scrollY - innerHeight > 2; screens--) {
    window.scrollTo({ top: scrollY + innerHeight, behavior: "instant" });
    await sleep(80);
  }
  await sleep(1000);

  const isFurniture = (element) =>
    element.matches(LANDMARKS) ||
    (NAMES.test(`${element.id} ${element.getAttribute("class") ?? ""}`) && !element.querySelector("main, article, h1"));

  // A document with no window runs nothing that is copied into it.
  const copy = document.implementation.createHTMLDocument().importNode(root, true);
  const runs = [];

  // Collects the runs below an element, marks its twin in the copy, and says whether any of it is drawn.
  function visit(element, twin, inFurniture) {
    const isDrawn = element.checkVisibility({ visibilityProperty: true });
    let showsAnything = isDrawn;
    const undrawn = [];
    let nodeTwin = twin.firstChild;
    for (let node = element.firstChild; node; node = node.nextSibling, nodeTwin = nodeTwin.nextSibling) {
      if (node.nodeType === Node.TEXT_NODE && node.data.trim()) {
        if (isDrawn) runs.push([node.data.trim(), inFurniture]);
        else showsAnything ||= isUnboxed(element);
      } else if (node.nodeType === Node.ELEMENT_NODE) {
        if (visit(node, nodeTwin, inFurniture || isFurniture(node))) showsAnything = true;
        else if (!node.matches("script, option, optgroup, source, track, col, colgroup, wbr")) undrawn.push(nodeTwin);
      }
    }
    if (showsAnything || element === document.body) for (const child of undrawn) child.setAttribute("data-wt-hidden", "");
    return showsAnything;
  }

  function isUnboxed(element) {
    return getComputedStyle(element).display === "contents" && element.parentElement.checkVisibility();
  }

  if (document.body) visit(document.body, copy.children[[...root.children].indexOf(document.body)], false);
  for (const spent of copy.querySelectorAll("style, noscript, template, meta[charset], meta[http-equiv]")) spent.remove();
  for (const script of copy.querySelectorAll("script")) if (CODE.test(script.getAttribute("type") ?? "")) script.textContent = "";
  return JSON.stringify({
    runs: runs.map(([text, flag]) => [text.toWellFormed(), flag]),
    markup: `<!DOCTYPE html>${copy.outerHTML}`.toWellFormed(),
  });
}
