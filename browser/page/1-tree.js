// The files of this folder run, joined in order, in an isolated world of each frame: they share
// the page's DOM but none of its script. This one is the page as it is drawn, through open shadow roots.

// What is worked out about a node holds for one call from Go, in which the page cannot change.
const memories = [];

function remembered(compute) {
  const memory = new Map();
  memories.push(memory);
  return node => {
    if (!memory.has(node)) memory.set(node, compute(node));
    return memory.get(node);
  };
}

const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

function childrenOf(node) {
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return slotted.length ? slotted : (node.shadowRoot ?? node).childNodes;
}

function closest(node, test) {
  for (; node; node = parentOf(node)) {
    if (node instanceof Element && test(node)) return node;
  }
  return null;
}

const holds = (outer, node) => outer === node || !!closest(node, e => e === outer);

function rootsUnder(root, all = []) {
  all.push(root);
  for (const e of root.querySelectorAll('*')) {
    if (e.shadowRoot) rootsUnder(e.shadowRoot, all);
  }
  return all;
}

const everywhere = selector => rootsUnder(document).flatMap(root => [...root.querySelectorAll(selector)]);

// A ref is a number that stands for an element, or for a run of text by its first node.
const refs = new WeakMap(), nodes = new Map(), runEnds = new WeakMap();
const forget = new FinalizationRegistry(ref => nodes.delete(ref));
let lastRef = 0;

function refOf(node) {
  if (!refs.has(node)) {
    refs.set(node, ++lastRef);
    nodes.set(lastRef, new WeakRef(node));
    forget.register(node, lastRef);
  }
  return refs.get(node);
}

function nodeOf(ref) {
  const node = nodes.get(ref)?.deref();
  if (!node?.isConnected) throw new Error('lookglass:replaced');
  return node;
}

const elementOf = node => (node instanceof Element ? node : parentOf(node));

// shapeOf returns something with client rectangles.
function shapeOf(node) {
  if (node instanceof Element && getComputedStyle(node).display !== 'contents') return node;
  const range = new Range(), end = runEnds.get(node);
  range.selectNodeContents(node);
  if (end?.parentNode === node.parentNode) range.setEndAfter(end);
  return range;
}

const four = r => [r.left, r.top, r.right, r.bottom];
const rectOf = node => four(shapeOf(node).getBoundingClientRect());
const inViewport = ([left, top, right, bottom]) => right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;

const isInput = (e, ...types) => e instanceof HTMLInputElement && types.includes(e.type);

const drawn = remembered(e => {
  const box = closest(e, p => getComputedStyle(p).display !== 'contents');
  // A styled check box or list is often the real one, transparent, on top of its picture.
  const clear = (isInput(e, 'checkbox', 'radio', 'file', 'range') || e instanceof HTMLSelectElement) && closest(parentOf(e), p => getComputedStyle(p).display !== 'contents');
  return !!box?.checkVisibility({visibilityProperty: true, checkVisibilityCSS: true}) && (clear || box).checkVisibility({opacityProperty: true, checkOpacity: true});
});

// shown reports whether a person could see the node, if need be by scrolling.
const shown = remembered(node => {
  const [left, top, right, bottom] = rectOf(node);
  if (right - left <= 1 || bottom - top <= 1 || !drawn(elementOf(node))) return false;
  let fixed = false, scrolls = false;
  for (let e = elementOf(node), floating = false; e && e !== document.body && !fixed; e = parentOf(e)) {
    const style = getComputedStyle(e);
    floating &&= style.position === 'static' && style.transform === 'none'; // only its containing block clips it
    if (!floating && style.overflow !== 'visible' && style.display !== 'inline' && style.display !== 'contents') {
      const clip = e.getBoundingClientRect(), cuts = overflow => !scrolls && (overflow === 'hidden' || overflow === 'clip');
      if (clip.width <= 1 || clip.height <= 1 || cuts(style.overflowX) && (right <= clip.left || left >= clip.right) ||
        cuts(style.overflowY) && (bottom <= clip.top || top >= clip.bottom)) return false;
      scrolls ||= /auto|scroll/.test(style.overflow);
    }
    floating ||= style.position === 'absolute';
    fixed = style.position === 'fixed';
    if (fixed && scrolls) return inViewport(rectOf(e));
  }
  if (fixed) return inViewport([left, top, right, bottom]);
  const {scrollTop = 0, scrollLeft = 0} = document.body ?? {}; // the body may scroll in the page's place
  return scrolls || bottom + scrollY + scrollTop > 0 && (right + scrollX + scrollLeft > 0 || getComputedStyle(document.documentElement).direction === 'rtl');
});

// faceOf returns what a person sees of a node, or null: itself, the label or the box that stands
// for a hidden control, or what hangs out of a wrapper that has no size.
const faceOf = remembered(node => {
  if (shown(node)) return node;
  if (!(node instanceof Element)) return null;
  if (isInput(node, 'checkbox', 'radio', 'file')) return [...node.labels].find(shown) ?? null;
  if (node.matches('input[role=combobox]')) {
    const around = [parentOf(node), parentOf(parentOf(node))];
    return node.checkVisibility({visibilityProperty: true}) && around.find(e => e && shown(e) && e.offsetHeight < 100) || null;
  }
  const [left, top, right, bottom] = rectOf(node);
  if (right - left > 1 && bottom - top > 1 || !drawn(node) || getComputedStyle(node).overflow !== 'visible') return null;
  for (const child of childrenOf(node)) {
    if ((child instanceof Element || child instanceof Text && child.data.trim()) && faceOf(child)) return faceOf(child);
  }
  return null;
});

const tidy = text => (text ?? '').replace(/[\u200b\u00ad]/g, '').replace(/\s+/g, ' ').trim();
const textless = e => /^(script|style|noscript|template|head|title|desc|iframe|datalist)$/.test(e.localName);
const flows = e => e.localName !== 'br' && /^(inline|contents|ruby)/.test(getComputedStyle(e).display);

function joined(node, textOfChild) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || textless(node) || node instanceof HTMLTextAreaElement) return '';
  if (node.localName === 'br') return ' ';
  if (isInput(node, 'button', 'submit', 'reset')) return ` ${node.value} `;
  if (node instanceof HTMLSelectElement) return ` ${[...node.selectedOptions].map(o => o.label).join(', ')} `;
  const text = [...childrenOf(node)].map(textOfChild).join('');
  return flows(node) ? text : ` ${text} `;
}

// allText is a node's text with a space at each line break, and shownText is without its hidden parts.
const allText = remembered(node => joined(node, allText));
const shownText = remembered(node => {
  // What only a screen reader gets is still the label of a button.
  const seen = !(node instanceof Element) || faceOf(node) || !allText(node).trim() ||
    drawn(node) && faceOf(closest(parentOf(node), e => pressable.test(roleOf(e))) ?? node);
  return seen ? joined(node, shownText) : '';
});

// textOf is what shows of a node's text, or all of it if none of the node does.
const textOf = node => tidy(node instanceof Element && faceOf(node) ? shownText(node) : allText(node));

const editable = e => e.isContentEditable || e instanceof HTMLTextAreaElement ||
  isInput(e, 'text', 'search', 'email', 'password', 'number', 'tel', 'url');
// These have a picker in place of free text.
const pickable = e => isInput(e, 'date', 'time', 'datetime-local', 'month', 'week', 'color', 'range');

// A field stays a password field when a button reveals it.
const passwords = new WeakSet();

function isPassword(e) {
  if (isInput(e, 'password') || /password|one-time-code|cc-csc/.test(e.getAttribute('autocomplete') ?? '') ||
    editable(e) && getComputedStyle(e).webkitTextSecurity !== 'none') passwords.add(e);
  return passwords.has(e);
}

function deepFocus() {
  let e = document.activeElement;
  while (e?.shadowRoot?.activeElement) e = e.shadowRoot.activeElement;
  return e;
}
