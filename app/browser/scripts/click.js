// Clicks for the caller. The events are the page's own kind, so no banner is in the way and no popup is allowed.

const clicker = { armed: false, submitted: false, target: null, clicked: new WeakSet() };

// From now on no form is submitted, and what would open in a new window opens in this one.
function arm() {
  const refuse = () => void (clicker.submitted = true);
  if (!clicker.armed) {
    for (const name of ["submit", "requestSubmit"]) wrap(HTMLFormElement.prototype, name, refuse);
    wrap(window, "open", (_, __, [url]) => (url && location.assign(url), null));
    clicker.onSubmit = (event) => (event.preventDefault(), event.stopImmediatePropagation(), refuse());
  }
  clicker.armed = true;
  // The event does not leave a shadow root.
  for (const root of [window, ...latest.roots]) root.addEventListener("submit", clicker.onSubmit, true);
}

// The type of a form's button. One that is a tab or turns a page is there for its script.
function formButtonType(element) {
  const control = element.closest("label")?.control ?? element.closest("button, input");
  return control?.form && !control.matches(TAB) && !isInPager(control) ? control.type : "";
}

// Where a pointer would land: handlers listen on the element, or on what is in it.
function innermostOf(element) {
  const inner = element.matches(CLICKABLE) ? [] : element.querySelectorAll(CLICKABLE);
  if (inner.length === 1 && isOffered(inner[0])) return inner[0];
  const children = [...elementsOf(element)].filter(isOffered);
  return children.length === 1 && !hasOwnText(element) ? innermostOf(children[0]) : element;
}

// Chooses what `click` will click. `Target` in page_scripts.py describes the answer; null if nothing matches.
function aim({ step }) {
  latest ??= survey(false);
  arm();
  const { fit, elements, direction } = candidatesFor(step);
  if (!elements.length) return direction ? { is_repeatable: true, disabled: true } : null;
  const turnsPage = Boolean(direction) || isInPager(elements[0]) || namesOf(elements[0]).some((name) => MORE.test(keyOf(name)));
  // A step that is repeated goes on to the next of several alike, such as each row's "Details".
  const fresh = turnsPage ? elements : elements.filter((element) => !clicker.clicked.has(element));
  const element = (clicker.target = fresh[0] ?? elements[0]);
  const inner = innermostOf(element);
  const addressOf = (each) => each.closest("a[href]:not([href^='#'], [href^=javascript])")?.href;
  const others = fresh.slice(1).filter((each) => !addressOf(each) || addressOf(each) !== addressOf(element));
  return {
    fit,
    label: (namesOf(element)[0] ?? "").toWellFormed(),
    open_tab: turnsPage ? "" : openTabBeside(element).toWellFormed(),
    turns_page: turnsPage,
    is_repeatable: Boolean(direction) || (turnsPage && !/^\d+$/.test(captionOf(element))),
    in_pager: isInPager(element),
    others: turnsPage ? 0 : others.length,
    disabled: isDisabled(inner) || isDisabled(element),
    submits: /submit|image/.test(formButtonType(inner)),
    in_form: formButtonType(inner) === "button",
  };
}

function press(element) {
  if (element instanceof HTMLOptionElement) {
    element.selected = true;
    for (const type of ["input", "change"]) element.closest("select").dispatchEvent(new Event(type, { bubbles: true }));
    return;
  }
  const link = element.closest("a[href]");
  if (link && (link.target || document.querySelector("base[target]"))) link.target = "_self";
  const { x, y, width, height } = element.getBoundingClientRect();
  const place = { clientX: x + width / 2, clientY: y + height / 2, view: window, pointerType: "mouse", isPrimary: true };
  for (const type of ["pointerover", "mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    const options = { ...place, bubbles: true, cancelable: true, composed: true, detail: 1, buttons: +type.endsWith("down") };
    element.dispatchEvent(new (type.startsWith("mouse") ? MouseEvent : PointerEvent)(type, options));
  }
}

// Runs on the page's clock, so a handler that hangs is stopped like any other script.
function click() {
  const { target } = clicker;
  clicker.clicked.add(target);
  // What the click brings is scrolled through afresh.
  for (const pane of panes.keys()) if (holdsVirtualList(pane)) movePane(pane, 0);
  panes.clear();
  virtualLists.clear();
  watched.mutations++;
  nativeTimeout(() => press(innermostOf(target)));
}

// What a click opens is read as it will stand. The end of a transition is reported only when the browser really draws.
function finishTransitions() {
  const running = clicker.armed ? document.getAnimations().filter(willEnd) : [];
  for (const animation of running) if (animation.playbackRate) animation.finish();
  if (running.length) awaitDrawing();
}
