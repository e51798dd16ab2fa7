// Finding candidates. Go compares their names, so that a matcher means the same everywhere.

const squeezed = text => text.toLowerCase().replace(/[\s\u200b\u00ad]/g, '');

// compounds splits a selector at its top level, as [[combinator, compound], …] for each of its alternatives.
function compounds(selector) {
  const list = [[]];
  let depth = 0, compound = '', combinator = '';
  const end = next => {
    if (compound) list.at(-1).push([combinator, compound]);
    combinator = compound || next !== ' ' ? next : combinator;
    compound = '';
  };
  for (const [token] of selector.matchAll(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\\[0-9a-f]{1,6}\s?|\\.|./gis)) {
    depth += ('(['.includes(token) ? 1 : 0) - (')]'.includes(token) ? 1 : 0);
    if (depth || !/^[\s>+~,]$/.test(token)) {
      compound += token;
      continue;
    }
    end(token.trim() || ' ');
    if (token === ',') list.push([]);
  }
  end('');
  return list;
}

// matchesAcross is matches, where a shadow root's children count as its host's.
function matchesAcross(e, parts) {
  const [combinator, compound] = parts.at(-1);
  if (!e.matches(compound)) return false;
  if (parts.length === 1) return true;
  const step = '+~'.includes(combinator) ? p => p.previousElementSibling : p => p.parentElement ?? p.parentNode?.host;
  for (let p = step(e); p; p = '>+'.includes(combinator) ? null : step(p)) {
    if (matchesAcross(p, parts.slice(0, -1))) return true;
  }
  return false;
}

function byCSS(selector) {
  const plain = [...document.querySelectorAll(selector)];
  if (rootsUnder(document).length === 1) return plain;
  return compounds(selector).flatMap(parts => everywhere(parts.at(-1)[1]).filter(e => matchesAcross(e, parts)));
}

function byXPath(expression, scope) {
  const evaluate = (text, from) => {
    const result = document.evaluate(text, from, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({length: result.snapshotLength}, (_, i) => result.snapshotItem(i)).map(n => n.ownerElement ?? elementOf(n));
  };
  // A shadow root cannot be a context node, and // would lead back to the document.
  const shadows = expression.startsWith('//') ? rootsUnder(document).slice(1).filter(root => root.firstElementChild) : [];
  return [evaluate(expression, scope ?? document), ...shadows.map(root => evaluate(`..${expression}`, root.firstElementChild))].flat().filter(Boolean);
}

// runsOn reports whether an element is only some words of its parent's sentence, as in <b>ACME</b> Holdings.
function runsOn(e) {
  const word = (node, edge) => node instanceof Text && edge.test(node.data);
  return getComputedStyle(e).display === 'inline' && !isControl(e) && e.localName !== 'label' &&
    (word(e.previousSibling, /[\p{L}\p{N}]\s*$/u) || word(e.nextSibling, /^\s*[\p{L}\p{N}]/u));
}

// runsOf lists the stretches of an element's own text between its controls and blocks, if it has several.
function runsOf(e) {
  const runs = [];
  let run = null, broken = false;
  for (const child of childrenOf(e)) {
    if (child instanceof Element && !textless(child) && (getComputedStyle(child).display !== 'inline' || isControl(child) || child.localName === 'br')) {
      [run, broken] = [null, true];
    } else if (run || child instanceof Text && child.data.trim()) {
      if (!run) runs.push(run = {node: child, text: ''});
      run.text += shownText(child);
      runEnds.set(run.node, child);
    }
  }
  return broken ? runs.map(({node, text}) => ({node, names: [tidy(text)]})) : [];
}

// labelsUnder lists, outermost first, what holds the needle. parent tells Go which lies inside which.
function labelsUnder(top, needle, whole) {
  const longest = whole ? needle.length + 8 : 10000;
  const found = [], raw = new Map();
  const source = node => {
    if (!(node instanceof Element)) return node instanceof Text ? squeezed(node.data) : '';
    if (!raw.has(node)) {
      raw.set(node, textless(node) ? '' : isInput(node, 'button', 'submit', 'reset') ? squeezed(node.value) : [...childrenOf(node)].map(source).join(''));
    }
    return raw.get(node);
  };
  const add = (candidate, parent) => {
    const text = squeezed(candidate.names[0]);
    return text && text.length <= longest && text.includes(needle) ? found.push({...candidate, parent}) : parent;
  };
  const visit = (e, parent) => {
    if (!(e instanceof Element) || !source(e) || !source(e).includes(needle) || e instanceof HTMLTextAreaElement) return;
    // Hidden parts may make the source much longer than what shows, but not by this much.
    if (source(e).length < 20000 && !(whole && runsOn(e))) parent = add({node: e, names: [textOf(e)]}, parent);
    for (const run of runsOf(e)) add(run, parent);
    for (const child of childrenOf(e)) visit(child, parent);
  };
  visit(top, 0);
  return found;
}

const isField = e => e.matches('input, select, textarea') && roleOf(e) !== 'button' || fieldRoles.test(roleOf(e)) || !!toggleState(e) || isInput(e, 'file');

// looseLabel lists the text beside a field that its page has not tied to any label, as in a table of forms.
function looseLabel(e) {
  if (!isField(e)) return [];
  const fields = 'input:not([type=hidden]), select, textarea', toggle = isInput(e, 'checkbox', 'radio'), side = toggle ? 'nextSibling' : 'previousSibling';
  const isOther = node => node instanceof Element && (node.matches(fields) || !!node.querySelector(fields) || !!node.control);
  for (let from = e, up = 0; from && up < 3 && (from === e || from.querySelectorAll(fields).length === 1); from = from.parentElement, up++) {
    const beside = [];
    for (let node = from[side]; node && !(toggle && node.localName === 'br'); node = node[side]) {
      if (isOther(node) || node.localName !== 'button' && shownText(node).trim()) beside.push(node);
    }
    // If the last field on that side has no text beyond it, the labels here stand on the other side.
    if (beside.length) return isOther(beside[0]) || isOther(beside.at(-1)) && beside.at(-1).matches(fields) ? [] : [tidy(shownText(beside[0]))];
    if (toggle && from.nextSibling) break;
  }
  return [];
}

const testIDs = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa'];

function candidates({kind, selector, needle, whole}, scope) {
  const named = (list, names) => [...new Set(list)].filter(e => !scope || e !== scope && holds(scope, e)).map(node => ({node, names: names(node)}));
  switch (kind) {
    case 'text': return labelsUnder(scope ?? document.documentElement, squeezed(needle), whole);
    case 'label': return named(everywhere('input, select, textarea, button, meter, output, progress, [aria-label], [aria-labelledby]'), e => { const own = labelsOf(e); return own.length ? own : looseLabel(e); });
    case 'placeholder':
      return named(everywhere(':is(input, textarea)[placeholder], [aria-placeholder], [contenteditable][data-placeholder]'),
        e => [tidy(e.getAttribute('placeholder') ?? e.getAttribute('aria-placeholder') ?? e.getAttribute('data-placeholder'))]);
    case 'test_id': return named(everywhere(testIDs.map(a => `[${a}]`).join()), e => testIDs.map(a => e.getAttribute(a)).filter(Boolean));
    case 'role': return named(everywhere('*').filter(e => (selector ? roleOf(e) === selector : isControl(e)) && !closest(e, p => p.ariaHidden === 'true' && !shown(p))), e => [nameOf(e)]);
    case 'token': return named(everywhere('[id], [class]'), e => [e.getAttribute('id') ?? '', ...e.classList]);
  }
  try {
    return named(kind === 'css' ? byCSS(selector) : byXPath(selector, scope), () => []);
  } catch (error) {
    throw new Error(`lookglass:selector ${error.message.replace(/^Failed to execute .*?: /, '')}`);
  }
}

// behindModal reports whether a modal dialog keeps input from the node.
function behindModal(node, modals) {
  const outside = modals.length > 0 && !modals.some(m => holds(m, node));
  if (closest(node, e => e.hasAttribute('inert')) || outside && modals.some(m => m.matches('dialog:modal'))) return true;
  // A dialog that a page draws itself may have a pop-up above it that is not inside it.
  return (outside || !!closest(node, e => e.ariaHidden === 'true')) && !!faceOf(node) && !spotOn(faceOf(node)).face;
}

function listed(found, withText) {
  const modals = found.length > 1 ? everywhere('dialog:modal, [aria-modal=true]').filter(shown) : [];
  return found.map(({node, names, parent}) => {
    const face = faceOf(node);
    return {
      ref: refOf(node), names, parent, rect: rectOf(face ?? node), shown: !!face, inert: found.length > 1 && behindModal(node, modals), field: isField(elementOf(node)),
      text: withText ? textOf(node) : '',
    };
  });
}

const api = {
  page: () => ({
    title: document.title, url: location.href, state: document.readyState, scale: devicePixelRatio, size: [innerWidth, innerHeight],
    failure: location.protocol === 'chrome-error:' ? tidy(document.querySelector('.error-code')?.textContent) || 'an error' : '',
  }),

  find(query) {
    const needle = squeezed(query.needle);
    const found = candidates(query, query.within ? elementOf(nodeOf(query.within)) : null);
    return listed(query.kind === 'text' ? found : found.filter(c => !needle || c.names.some(name => squeezed(name).includes(needle))), query.withText);
  },

  // cell returns the cell in a row that lies under a heading, or nothing if they are not of a table.
  cell(row, heading) {
    const isCell = e => /^(cell|gridcell|columnheader|rowheader)$/.test(roleOf(e));
    const line = closest(nodeOf(row), e => roleOf(e) === 'row'), top = closest(nodeOf(heading), isCell);
    if (!line || !top) return null;
    const [left, , right] = rectOf(top);
    const under = everywhere('td, th, [role]').filter(e => isCell(e) && closest(e, p => roleOf(p) === 'row') === line).filter(e => {
      const [from, , to] = rectOf(e);
      return 2 * (Math.min(to, right) - Math.max(from, left)) > Math.min(to - from, right - left);
    });
    return listed(under.map(node => ({node})));
  },

  describe: ref => describe(nodeOf(ref)),
  node: nodeOf,

  // textIn returns the text whose middle lies in a box.
  textIn([left, top, right, bottom]) {
    const inside = node => {
      const [l, t, r, b] = rectOf(node), x = (l + r) / 2, y = (t + b) / 2;
      return x >= left && x < right && y >= top && y < bottom && shown(node);
    };
    const walk = node => {
      if (node instanceof Text) return !node.data.trim() || inside(node) ? node.data : '';
      if (!(node instanceof Element) || textless(node)) return '';
      const text = [...childrenOf(node)].map(walk).join('');
      return flows(node) ? text : ` ${text} `;
    };
    return tidy(walk(document.documentElement));
  },
};
