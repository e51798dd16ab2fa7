// Turning a person's events into deeds. A target is worked out when the button goes down, before the page changes.

const documentID = String(Math.random());
let recording = false, picking = null, highlight = null;

function report(deed) {
  globalThis.lookglassReport(JSON.stringify({...deed, document: documentID, page: window === top ? {title: document.title, url: location.href} : null}));
}

// subjectOf returns what a person means by the innermost element of an event, through shadow roots.
function subjectOf(event) {
  let e = elementOf(event.composedPath()[0]);
  if (!e) return document.documentElement;
  e = closest(e, p => p.localName === 'svg') ?? e;
  if (e.isContentEditable) return controlOf(e, 'fill') ?? e;
  const control = closest(e, p => isControl(p) || p.localName === 'label' && p.control);
  return control?.control ?? control ?? [e, parentOf(e)].find(p => p && testIDOf(p) && textOf(p) === textOf(e)) ?? e;
}

function pointIn(e, {clientX, clientY}) {
  const [left, top, right, bottom] = rectOf(e);
  return {...locate(e), offset: [Math.round(clientX - (left + right) / 2), Math.round(clientY - (top + bottom) / 2)]};
}

// A hover counts as a step only if it revealed the next target. So each element that newly shows is put down to what the pointer had just come to.
const revealedBy = new WeakMap();
let showing = new WeakSet(), resting = {e: null, since: 0}, acted = 0, scanned = false;

function scan() {
  const {e, since} = resting, fresh = scanned && e && since > acted && performance.now() - since < 700;
  const all = everywhere('*'), now = new WeakSet();
  for (const one of all.length > 5000 ? all.filter(isControl) : all) {
    if (!one.checkVisibility({visibilityProperty: true, opacityProperty: true})) continue;
    now.add(one);
    if (showing.has(one)) continue;
    // Something that loads by itself meanwhile is not the pointer's doing.
    const related = fresh && !holds(one, e) && e !== document.body && e !== document.documentElement && (isControl(e) || holds(parentOf(e) === document.body ? e : parentOf(e), one));
    revealedBy.set(one, related ? e : null);
  }
  [showing, scanned] = [now, true];
}

function hoversFor(e) {
  const chain = [];
  for (let by = revealedBy.get(e); by?.isConnected && chain.length < 4; by = revealedBy.get(by)) chain.unshift(by);
  return chain.map(locate).filter(l => l.ways.length);
}

function safely(work) {
  return event => {
    try {
      work(event);
    } catch (error) { // one odd event must not end the recording
      report({action: 'step'});
    } finally {
      for (const memory of memories) memory.clear();
    }
  };
}

const scanSoon = (...delays) => delays.forEach(delay => setTimeout(safely(scan), delay));

function act(deed) {
  acted = performance.now();
  report(deed);
  scanSoon(0, 100, 400);
}

function pick(e) {
  const state = api.read(refOf(e));
  if (picking.text && state.toggle && !state.text) return {action: 'checked', value: String(state.toggle === 'on'), target: locate(e)};
  if (picking.text && state.value !== null && isField(e) && !state.password) return {action: 'value', value: state.value, target: locate(e)};
  // To find it by the very text that is checked would say nothing of what it shows instead.
  const other = picking.text && state.text && !state.password ? waysTo(e, way => !way.name || folded(way.name) !== folded(state.text)) : [];
  const own = waysTo(e, way => !picking.text || folded(way.name ?? '') === folded(state.text)), byText = own[0]?.name && folded(own[0].name) === folded(state.text);
  if (other.length && !(byText && other[0].selector?.includes(':nth-'))) return {action: 'text', value: state.text, target: {ways: other}};
  return {action: 'visible', target: {ways: own}};
}

let down = null, lastClick = null, swallowing = false;
const fields = new WeakMap(); // to their targets, from before their text changed

function fill(e) {
  if (!fields.has(e)) fields.set(e, locate(e));
  act({action: 'fill', target: fields.get(e), value: e.isContentEditable ? e.innerText.replace(/\n+$/, '') : e.value, secret: isPassword(e), field: refOf(e)});
}

// What the page made of an Enter is known once its handlers have run, and must be told before the next key or click.
let afterEnter = null;

function settleEnter() {
  afterEnter?.();
  afterEnter = null;
}

const handlers = {
  pointerover(event) {
    const e = subjectOf(event);
    if (!resting.e) report({action: 'enter'});
    if (e !== resting.e) {
      resting = {e, since: performance.now()};
      scan();
      scanSoon(120, 350, 650);
    }
    highlight?.cancel();
    highlight = picking && e.animate({outline: ['2px solid #e000c0', '2px solid #e000c0']}, {duration: Infinity});
  },

  pointerdown(event) {
    const e = subjectOf(event), bar = event.composedPath()[0];
    lastClick = null;
    settleEnter();
    if ((swallowing = !!picking)) return act({...pick(e), picked: true, hovers: hoversFor(e)});
    const onScrollBar = bar.clientWidth > 0 && (bar.scrollHeight > bar.clientHeight && event.offsetX >= bar.clientWidth || bar.scrollWidth > bar.clientWidth && event.offsetY >= bar.clientHeight);
    if (onScrollBar) return;
    scan();
    const dragged = closest(e, p => p.getAttribute('draggable') === 'true');
    down = {
      e, event, selected: String(getSelection()), target: e.localName === 'canvas' ? pointIn(e, event) : locate(e), hovers: hoversFor(e), exact: pointIn(e, event), dragged: dragged && locate(dragged),
      modified: event.button === 1 || event.ctrlKey || event.shiftKey || event.altKey || event.metaKey,
    };
    if (editable(e)) fields.set(e, down.target);
  },

  pointerup(event) {
    const from = down;
    down = null;
    // What a click does to these is told by their own events.
    if (!from || from.e.matches('select, option') && event.button === 0 || isInput(from.e, 'checkbox', 'radio', 'file') || pickable(from.e)) return;
    if (Math.hypot(event.clientX - from.event.clientX, event.clientY - from.event.clientY) > 8 && event.button === 0) {
      if (editable(from.e) || ![from.selected, ''].includes(String(getSelection()))) return; // text was selected
      const under = document.elementsFromPoint(event.clientX, event.clientY).find(e => !holds(from.e, e) && getComputedStyle(e).position !== 'fixed');
      const within = holds(under, from.e) || from.e.localName === 'canvas';
      return act({action: 'drag', target: within ? from.exact : from.target, to: within ? pointIn(from.e.localName === 'canvas' ? from.e : under, event) : locate(under), hovers: from.hovers});
    }
    lastClick = {target: from.target, hovers: from.hovers};
    act({action: from.modified ? 'modified' : event.button === 2 ? 'right_click' : 'click', ...lastClick});
  },

  dblclick(event) {
    if (lastClick && !editable(subjectOf(event))) act({action: 'double_click', target: lastClick.target});
  },

  // The browser's own menu opens as the button goes down, and keeps its release.
  contextmenu() {
    if (down?.event.button === 2) act({action: 'right_click', target: down.target, hovers: down.hovers});
    down = null;
  },

  drop(event) {
    if (down) act({action: 'drag', target: down.dragged ?? down.target, to: locate(subjectOf(event)), hovers: down.hovers});
    down = null;
  },

  focusin(event) {
    const e = subjectOf(event);
    if (editable(e) && down?.e !== e) fields.set(e, locate(e));
  },

  input(event) {
    const e = subjectOf(event), state = toggleState(e);
    if (event.isComposing) return; // half a word
    if (editable(e) || pickable(e)) fill(e);
    else if (isInput(e, 'checkbox', 'radio')) act({action: state === 'on' ? 'check' : 'uncheck', target: locate(e), hovers: hoversFor(e)});
    else if (isInput(e, 'file') && !chosen.has(e)) act({action: 'upload', target: locate(e), field: refOf(e)});
    else if (e instanceof HTMLSelectElement) act({action: e.selectedOptions.length > 1 ? 'several' : 'select', target: locate(e), value: tidy([...e.selectedOptions].at(-1)?.label)});
  },

  compositionend(event) {
    if (editable(subjectOf(event))) fill(subjectOf(event));
  },

  keydown(event) {
    settleEnter();
    // Autofill sends events without a key, and an input method's Enter only ends its word.
    if (!event.key || event.isComposing || event.keyCode === 229 || /^(Control|Shift|Alt|Meta|AltGraph|CapsLock|NumLock|Dead|Unidentified|Process|F5|F11|F12)$/.test(event.key)) return;
    if (picking) return event.key === 'Escape' && report({action: 'unpick'});
    const e = subjectOf(event), command = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState('AltGraph');
    const key = event.key === ' ' ? 'space' : event.key.replace(/^Arrow/, '').replace('ContextMenu', 'menu').toLowerCase();
    const multiline = e.isContentEditable || e instanceof HTMLTextAreaElement, suggests = e.matches('[role=combobox], [aria-autocomplete], [list]');
    const edits = command ? /^([acvxyz]|left|right|home|end|backspace|delete)$/.test(key) : !(/^(tab|escape|f\d+)$/.test(key) || key === 'enter' && !multiline || suggests && /^(up|down)$/.test(key));
    const changes = (e instanceof HTMLSelectElement || isInput(e, 'checkbox', 'radio') || pickable(e)) && !command && key !== 'tab' && (key !== 'enter' || e instanceof HTMLSelectElement);
    const browsers = event.ctrlKey && /^([ltnwr]|tab)$/.test(key) || event.altKey && /^(left|right|d)$/.test(key);
    // Enter makes a new line, unless the page takes it to send a message.
    if (multiline && key === 'enter' && !command && !event.shiftKey) {
      const text = () => e.value ?? e.innerHTML, before = text();
      afterEnter = () => event.defaultPrevented && text().length <= before.length && act({action: 'press', value: 'enter'});
      setTimeout(settleEnter);
    }
    if (editable(e) && edits || changes || browsers || event.metaKey) return;
    const shift = event.shiftKey && (key.length > 1 || command || key !== event.key);
    act({action: 'press', value: [event.ctrlKey && command && 'ctrl', event.altKey && command && 'alt', shift && 'shift', key].filter(Boolean).join('+')});
  },
};

Object.assign(api, {
  record() {
    if (recording) return;
    recording = true;
    for (const [type, handle] of Object.entries(handlers)) addEventListener(type, safely(event => event.isTrusted && handle(event)), true);
    for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu']) {
      addEventListener(type, event => {
        if (!swallowing) return;
        event.preventDefault();
        event.stopImmediatePropagation();
        if (/click/.test(type)) swallowing = false;
      }, true);
    }
    addEventListener('DOMContentLoaded', safely(() => { report({action: 'enter'}); scanSoon(0, 300); }));
  },

  pick(mode) {
    picking = mode;
    highlight?.cancel();
  },

  // watch reports the files of a field that a script has made and clicked, which need not be in the page.
  watch(e) {
    if (!e.isConnected || !faceOf(e) || lastClick && performance.now() - acted < 1000) {
      chosen.add(e);
      e.addEventListener('input', () => act({action: 'upload', field: refOf(e)}), {once: true});
    }
  },

  file: (ref, i) => nodes.get(ref).deref().files[i],
});

const chosen = new Set();
