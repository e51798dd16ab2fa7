// Draws a page of controls in one state, and returns each control's rectangle in CSS pixels.
(page, state) => {
  const t = page.theme, size = page.fontSize;
  document.head.innerHTML = `<style>
    body { margin: 0; background: ${t.ground}; color: ${t.text}; font: ${size}px "${page.font}", "${page.chinese}"; }
    main { position: absolute; width: 880px; left: ${state.x}px; top: ${state.y}px; }
    section { display: flex; flex-wrap: wrap; align-items: center; gap: ${page.gap}px; margin-bottom: 10px; }
    .control { display: inline-flex; align-items: center; justify-content: center; gap: 6px; box-sizing: border-box; white-space: nowrap; }
    .control svg { width: ${page.iconSize}px; height: ${page.iconSize}px; }
    .control svg:not([fill]) { fill: currentColor; }
    .button, .tool { background: ${t.face}; color: ${t.faceText}; border: 1px solid ${t.border}; border-radius: ${t.radius}px; }
    .button { min-width: 72px; padding: ${t.padding}px 12px; }
    .tool { padding: ${t.padding}px; }
    .bare { padding: 3px; }
    .item { padding: 3px 8px; }
    .button.hover, .tool.hover { background: ${t.hover}; border-color: ${t.accent}; }
    .bare.hover, .item.hover { background: ${t.groundHover}; border-radius: ${t.radius}px; }
    .hover input, .hover .switch { filter: brightness(0.93); }
    .focus { outline: ${t.focus}; outline-offset: ${t.focusOffset}px; }
    .focus:not(.button, .tool, .item) { outline-offset: ${Math.max(t.focusOffset, 1)}px; }
    .disabled { ${t.disabled} }
    .hidden { visibility: hidden; }
    input { margin: 0; width: ${page.boxSize}px; height: ${page.boxSize}px; accent-color: ${t.accent}; color-scheme: ${t.dark ? "dark" : "light"}; }
    .switch { width: 36px; height: 18px; border-radius: 9px; background: #8a8a8a; position: relative; }
    .switch::after { content: ""; position: absolute; width: 12px; height: 12px; border-radius: 6px; top: 3px; left: 3px; background: white; }
    .switch.on { background: ${t.accent}; }
    .switch.on::after { left: 21px; }
    table { width: 520px; border-collapse: collapse; }
    td { padding: 2px 8px; border-bottom: 1px solid ${t.border}; }
    tr:nth-child(even) { background: ${t.groundHover}; }
    p { margin: 6px 0; }
  </style>`;
  const add = (parent, tag, className, text) => {
    const element = parent.appendChild(document.createElement(tag));
    element.className = className;
    element.textContent = text ?? "";
    return element;
  };
  document.body.replaceChildren();
  const main = add(document.body, "main", ""), section = add(main, "section", "");
  add(main, "p", "", page.prose);
  const table = add(main, "table", "");
  const elements = page.controls.map((control, i) => {
    let parent = section;
    if (control.twin) {
      const row = add(table, "tr", "");
      add(row, "td", "", "Ticket " + (7310 + 41 * i));
      parent = add(row, "td", "");
    }
    const element = add(parent, "span", "control " + control.kind), on = control.on !== (state.name === "toggled");
    element.innerHTML = control.icon;
    if (control.kind === "switch") {
      element.className = "control";
      add(element, "span", on ? "switch on" : "switch");
    } else if (control.kind === "checkbox" || control.kind === "radio") {
      Object.assign(add(element, "input", ""), {type: control.kind, checked: on});
    }
    if (control.label) add(element, "span", "", control.label);
    if (["hover", "focus", "disabled"].includes(state.name)) element.classList.add(state.name);
    if (state.name === "absent" && i % 2 === state.hide) element.classList.add("hidden");
    return element;
  });
  return document.fonts.ready.then(() => elements.map(element => {
    const r = element.getBoundingClientRect();
    return [r.left, r.top, r.right, r.bottom];
  }));
}
