// What the service calls. The scripts share one scope, which the page cannot see.

Object.defineProperty(window, Symbol.for("webtools"), {
  value: {
    look,
    serialise,
    drawShaders: () => void (drawsShaders = true),
    unfold,
    refold,
    aim,
    click,
    labels,
    hasRefusedForm: () => clicker.submitted,
    addClosedRoot: (root) => noteShadowRoot(root, root.host),
    addFrameBody: (owner, markup) => void frameBodies.set(owner, markup),
  },
});
