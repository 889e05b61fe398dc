// What the service calls. The scripts share one scope, which the page cannot see.

Object.defineProperty(window, Symbol.for("webtools"), {
  value: {
    look,
    serialise,
    addClosedRoot: (root) => void closedRoots.set(root.host, root),
    addFrameBody: (owner, markup) => void frameBodies.set(owner, markup),
  },
});
