// Getting a target ready for input, and seeing that the input reaches it.

const purposes = {
  fill: {test: e => pickable(e) || e instanceof HTMLSelectElement || editable(e) && (!e.isContentEditable || !parentOf(e)?.isContentEditable || e === document.body), lack: 'it is not a field that takes text'},
  toggle: {test: e => !!toggleState(e), lack: 'it is not a check box, a radio button or a switch'},
  select: {test: e => e instanceof HTMLSelectElement},
  upload: {test: e => isInput(e, 'file')},
  value: {test: e => e.matches('input, select, textarea, output, progress, meter') || e.isContentEditable},
};

// controlOf returns the control that a node stands for: itself, the one it labels or lies in, or the only one in it.
function controlOf(node, purpose) {
  const e = elementOf(node), {test} = purposes[purpose];
  const own = closest(e, test) ?? closest(e, p => p.localName === 'label')?.control;
  if (own && test(own)) return own;
  const inner = [e, e.shadowRoot].filter(Boolean).flatMap(root => rootsUnder(root)).flatMap(root => [...root.querySelectorAll('*')]).filter(p => test(p) && faceOf(p));
  return inner.length === 1 ? inner[0] : null;
}

function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  // Over slotted text a shadow root gives its host first, and what is drawn there only in its list.
  for (let inner; hit?.shadowRoot && (inner = hit.shadowRoot.elementsFromPoint(x, y).find(e => e !== hit)) && holds(hit, inner);) hit = inner;
  return hit;
}

// reaches reports whether input to hit is input to the node.
function reaches(hit, node) {
  const e = elementOf(node), around = closest(e, isControl);
  const label = closest(hit, p => p.localName === 'label');
  // A button's text may let the pointer through to the button, and a label passes a click on to its control.
  return holds(e, hit) || !!around && closest(hit, isControl) === around && getComputedStyle(e).pointerEvents === 'none' ||
    label?.control === e && !closest(hit, p => holds(label, p) && isControl(p)) || !(node instanceof Element) && hit === node.parentNode;
}

// otherControl reports whether hit lies in a button or a link that is only a part of the node, as in a row or a label.
function otherControl(hit, node) {
  const inner = closest(hit, e => pressable.test(roleOf(e)));
  return !!inner && inner !== node && holds(node, inner) && inner !== node.control && textOf(inner) !== textOf(node);
}

// spotOn returns the middle of the node's first line that can be reached, or else what is in the way.
// For a press it keeps clear of other controls inside the node.
function spotOn(node, offset, press) {
  const rect = rectOf(node), lines = offset ? [rect] : [...shapeOf(node).getClientRects()].map(four);
  let cover = null;
  for (const [left, top, right, bottom] of lines.filter(([l, t, r, b]) => r - l > 1 && b - t > 1)) {
    const along = (from, to, limit, share) => (to - from > limit && !offset ? Math.max(from, 0) * (1 - share) + Math.min(to, limit) * share : from + (to - from) * share);
    for (const share of [0.5, 0.25, 0.75, 0.05, 0.95]) {
      const x = along(left, right, innerWidth, share) + (offset?.[0] ?? 0), y = along(top, bottom, innerHeight, 0.5) + (offset?.[1] ?? 0);
      const hit = elementAt(x, y), beside = x < left || x >= right || y < top || y >= bottom;
      const reached = hit && (beside || reaches(hit, node));
      if (reached && !(press && !offset && otherControl(hit, node))) return {rect, point: [x, y], face: beside ? 0 : refOf(node)};
      cover ??= hit && {rect, point: [x, y], cover: describe(hit)};
      if (!reached) break;
    }
  }
  return cover ?? {rect, trouble: 'it cannot be scrolled into view'};
}

// In quirks mode a bare :hover matches only links.
const hovered = e => !!e?.matches(`${CSS.escape(e.localName)}:hover`);

// The guard lets a press through only if it lands on the node that was aimed at.
let guard = null;
for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu']) {
  addEventListener(type, event => {
    if (!guard || !event.isTrusted || performance.now() > guard.until) return;
    guard.outcome ??= reaches(elementOf(event.composedPath()[0]), guard.node) ? 'hit' : 'missed';
    if (guard.outcome === 'missed') {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }, true);
}

// inset is where the page lies in its window, which only a mouse event tells.
let inset = null, probing = false;
for (const type of ['pointerover', 'pointerenter', 'pointermove', 'pointerrawupdate', 'mouseover', 'mouseenter', 'mousemove']) {
  addEventListener(type, event => {
    if (!probing || !event.isTrusted) return;
    if (type === 'pointermove') inset = {screen: [event.screenX - screenX, event.screenY - screenY], client: [event.clientX, event.clientY], real: event.screenY !== event.clientY};
    event.stopImmediatePropagation();
  }, true);
}

const nextFrame = () => new Promise(done => { requestAnimationFrame(done); setTimeout(done, 100); });

let picked = null;

const optionsOf = select => [...select.options].map(o => ({
  label: tidy(o.label), value: o.value, selected: o.selected,
  usable: !o.matches(':disabled') && getComputedStyle(o).display !== 'none' && getComputedStyle(o.parentElement).display !== 'none',
}));

function kindOf(e) {
  if (e instanceof HTMLSelectElement) return e.multiple || e.size > 1 ? 'list' : 'menu';
  return isInput(e, 'file') ? 'file' : pickable(e) ? 'picker' : editable(e) ? (isPassword(e) ? 'password' : 'text') : '';
}

Object.assign(api, {
  // aim scrolls to a target if need be, and says where to point or why not. With align it scrolls in any case.
  aim(ref, {purpose, offset, stay}, align) {
    const press = purpose !== 'hover' && purpose !== 'see';
    const node = nodeOf(ref), control = purposes[purpose] && controlOf(node, purpose);
    if (!control && purposes[purpose]?.lack) return {rect: rectOf(node), trouble: purposes[purpose].lack};
    const e = control ?? elementOf(node), face = faceOf(control ?? node), about = {control: refOf(e), kind: kindOf(e), role: roleOf(e)};
    if (press && disabled(e)) return {rect: rectOf(face ?? node), trouble: 'it is disabled'};
    if (purpose === 'upload' && control) return {...about, rect: rectOf(face ?? node), point: [0, 0]};
    if (!face) return {rect: rectOf(node), trouble: 'it is not visible'};
    if (purpose === 'fill' && (e.readOnly || e.ariaReadOnly === 'true')) return {rect: rectOf(face), trouble: 'it is read-only'};
    const scroll = block => {
      elementOf(face).scrollIntoView({block, inline: block === 'center' ? 'center' : 'nearest', behavior: 'instant'});
      return spotOn(face, offset, press);
    };
    let spot = align ? scroll(align) : spotOn(face, offset, press);
    for (const block of stay || align ? [] : ['center', 'end', 'start', 'center']) { // a sticky bar may cover one place and not the others
      if (spot.trouble || spot.cover) spot = scroll(block);
    }
    return {...spot, ...about};
  },

  // frameAt says where a frame's page lies in this one, and what covers a point of it.
  frameAt(ref, point) {
    const e = nodeOf(ref);
    if (!e.matches?.('iframe, frame, object, embed')) return null;
    const rect = e.getBoundingClientRect(), style = getComputedStyle(e), zoom = rect.width / e.offsetWidth || 1;
    const origin = [rect.left + zoom * (e.clientLeft + parseFloat(style.paddingLeft)), rect.top + zoom * (e.clientTop + parseFloat(style.paddingTop))];
    const hit = point && elementAt(origin[0] + zoom * point[0], origin[1] + zoom * point[1]);
    return {origin, zoom, outside: !!point && !hit, cover: hit && hit !== e ? describe(hit) : null};
  },

  // arm sets the guard if the pointer is on the node. The browser routes it to a frame by its last picture of the page, which may be old.
  arm(ref, point, framed) {
    const node = nodeOf(ref), hit = elementAt(...point);
    const ready = !!hit && reaches(hit, node) && !disabled(elementOf(node)) && (!framed || hovered(document.documentElement));
    guard = ready ? {node, until: performance.now() + 5000} : null; // should Lookglass die, the page is soon its user's again
    return ready;
  },

  // pressed says what became of the press. After a miss the guard stays, to swallow the release.
  // A press can shift its own target, as when the field that it leaves shows an error; then moved is where to release.
  pressed([x, y]) {
    const {outcome = '', node} = guard ?? {};
    if (outcome !== 'missed') guard = null;
    if (outcome !== 'hit' || !node.isConnected || !shown(node)) return {outcome};
    const [left, top, right, bottom] = rectOf(node), spot = (x < left || x >= right || y < top || y >= bottom) && spotOn(node, null, true);
    return {outcome, moved: spot.face ? spot.point : null};
  },
  disarm() { guard = null; },
  hovered: ref => hovered(closest(nodeOf(ref), isControl)) || hovered(elementOf(nodeOf(ref))),

  read(ref) {
    const node = nodeOf(ref), e = elementOf(node), field = controlOf(node, 'value'), toggle = controlOf(node, 'toggle');
    const typed = e.matches('textarea, input') && (editable(e) || pickable(e));
    const attributes = Object.fromEntries([...e.attributes].map(a => [a.name, a.value]));
    return {
      text: tidy(typed ? e.value : node === e ? textOf(e) : shapeOf(node).toString()), attributes, enabled: !disabled(e),
      value: field && (field.isContentEditable ? field.innerText.replace(/\n+$/, '') : String(field.value)),
      password: !!field && isPassword(field), toggle: toggle ? toggleState(toggle) : '', radio: !!toggle && /radio/.test(roleOf(toggle)),
      options: field instanceof HTMLSelectElement ? optionsOf(field) : null,
    };
  },

  focus(ref) {
    const e = nodeOf(ref), has = () => holds(e, deepFocus()) || e.isContentEditable && document.designMode === 'on';
    if (!has()) e.focus({preventScroll: true});
    return [has(), e.value === '' && !e.validity.badInput];
  },

  focused() {
    const e = deepFocus();
    if (e?.matches('iframe, frame')) return {frame: refOf(e)};
    // What has the focus inside a closed shadow root is not known.
    return {kind: !e ? '' : kindOf(e) || (e.localName.includes('-') && !e.shadowRoot || e.editContext ? 'text' : '')};
  },

  // set gives a picker its value, and returns what it holds then.
  set(ref, value) {
    const e = nodeOf(ref), before = e.value;
    e.value = value;
    const taken = e.value;
    if (taken.toLowerCase() !== value.toLowerCase()) {
      e.value = before;
      return false;
    }
    e.focus({preventScroll: true});
    for (const type of ['input', 'change']) e.dispatchEvent(new Event(type, {bubbles: true, composed: type === 'input'}));
    return true;
  },

  // isOpen also begins to listen for what is picked, which the page may undo at once.
  isOpen(ref) {
    const select = nodeOf(ref);
    picked = null;
    select.addEventListener('input', () => { picked = select.value; }, {once: true, capture: true});
    return CSS.supports('selector(:open)') ? select.matches(':open') : null;
  },
  picked: () => picked,

  // scrolled describes how far everything under a point has scrolled, once that has come to rest.
  async scrolled(point) {
    const state = () => {
      const all = [scrollX, scrollY, document.documentElement.scrollHeight];
      closest(elementAt(...point), e => { all.push(...e.scrollTop || e.scrollLeft ? [e.scrollTop, e.scrollLeft, e.scrollHeight] : []); });
      return all.join();
    };
    let last = state();
    for (let same = 0, frames = 0; same < 3 && frames < 60; frames++) {
      await nextFrame();
      [same, last] = [state() === last ? same + 1 : 0, state()];
    }
    return last;
  },

  probe(on) { if ((probing = on)) inset = null; },
  window: () => ({
    at: [screenX, screenY], outer: [outerWidth, outerHeight], inner: [innerWidth, innerHeight], inset,
    screen: [screen.availLeft, screen.availTop, screen.width, screen.height],
  }),
});
