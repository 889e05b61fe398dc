// Gives the search box's form the fields that a visitor would choose from menus.
(box, fields) => {
  for (const [name, value] of Object.entries(fields)) {
    if (box.form && !box.form.elements.namedItem(name)) {
      box.form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
  }
}
