// The targets that would find an element, for the recorder.

// As Go folds a label.
const folded = text => tidy(text).toLowerCase().replace(/[ :：*]+$/, '').replace(/\.\.\.$/, '').replace(/[ …]+$/, '') || tidy(text).toLowerCase();

// matching lists what a way finds, as a run would.
function matching({by, selector = '', name = '', part, within}, hiddenToo) {
  const scope = within && matching(within);
  if (scope && scope.length !== 1) return [];
  const fits = ({node, names}) => !name || (part ? textOf(node).toLowerCase().includes(name.toLowerCase()) :
    names.some(own => (by === 'test_id' ? own === name : folded(own) === folded(name))));
  let found = candidates({kind: by, selector, needle: by === 'text' ? folded(name) : '', whole: true}, scope ? elementOf(scope[0]) : null).filter(fits).map(c => c.node);
  const prefer = test => { found = found.some(test) ? found.filter(test) : found; };
  if (hiddenToo) prefer(faceOf);
  else found = found.filter(faceOf);
  if (by === 'text') found = found.filter(node => !found.some(inner => inner !== node && holds(node, inner)));
  if (by === 'label') prefer(isField);
  const modals = everywhere('dialog:modal, [aria-modal=true]').filter(shown);
  if (found.length > 1) prefer(node => !behindModal(node, modals));
  return found;
}

// Such a name is another in the next build, or on the next visit: mui-106, :r1:, css-1x2y3z, Button_root__aB3d.
const generated = token => /\d{2,}|[-_:«]\w?\d|^[:_«]|__\w{4,}$|^(css|sc|jss|mui|radix|react|ember|headlessui|svelte|ng)[-\d]/i.test(token) || /\d[a-z]+\d/i.test(token);
const stateful = token => /active|focus|hover|select|open|show|current|valid|dirty|touched|[:[/]/i.test(token);

// selectorsOf lists selectors for an element that do not go by its position.
function selectorsOf(e) {
  const id = e.getAttribute('id'), tag = CSS.escape(e.localName);
  const classes = [...e.classList].filter(c => !generated(c) && !stateful(c)).map(c => `.${CSS.escape(c)}`);
  const attribute = name => /^[\w .\/[\]-]{1,60}$/.test(e.getAttribute(name) ?? '') && !generated(e.getAttribute(name)) && `${tag}[${name}='${e.getAttribute(name)}']`;
  return [id && !generated(id) && `#${CSS.escape(id)}`, ...['name', 'title', 'href', 'src'].map(attribute), ...classes.slice(0, 3).map(c => tag + c)].filter(Boolean);
}

const testIDOf = e => testIDs.map(a => e.getAttribute(a)).find(Boolean);
const brief = text => (text && text.length <= 60 ? text : '');

function ownWays(e) {
  const role = roleOf(e), field = isField(e), name = brief(nameOf(e));
  const text = !field && !e.isContentEditable && (brief(runsOf(e)[0]?.names[0] ?? '') && !isControl(e) ? runsOf(e)[0].names[0] : brief(textOf(e)));
  return [
    testIDOf(e) && {by: 'test_id', name: testIDOf(e)},
    name && role && !/^(paragraph|generic|listitem|row|cell|group)$/.test(role) && {by: 'role', selector: role, name},
    ...[...labelsOf(e), ...looseLabel(e)].filter(brief).slice(0, 2).map(label => ({by: 'label', name: label})),
    e.getAttribute('placeholder') && field && {by: 'placeholder', name: tidy(e.getAttribute('placeholder'))},
    text && {by: 'text', name: text},
    ...selectorsOf(e).map(selector => ({by: 'css', selector})),
  ].filter(Boolean);
}

// surroundings lists ways to the rows, cards and dialogs around an element, from the inside out.
function* surroundings(e) {
  for (let around = parentOf(e); around && around !== document.body; around = parentOf(around)) {
    if (around instanceof HTMLSlotElement || !faceOf(around)) continue;
    const role = roleOf(around), words = new Set();
    const walker = document.createTreeWalker(around, NodeFilter.SHOW_TEXT);
    while (words.size < 3 && walker.nextNode()) {
      if (!closest(walker.currentNode, p => p === e) && brief(tidy(walker.currentNode.data)) && shown(walker.currentNode)) words.add(tidy(walker.currentNode.data));
    }
    const kinds = /^(row|listitem|article|dialog|group|form|region)$/.test(role) ? [{by: 'role', selector: role}] : [];
    const ways = [...ownWays(around).filter(way => way.by !== 'text'), ...kinds.flatMap(kind => [kind, ...[...words].map(name => ({...kind, name, part: true}))])];
    const way = ways.find(one => { const found = matching(one); return found.length === 1 && found[0] === around; });
    if (way) yield way;
  }
}

// waysTo returns the ways that find an element alone. Fallbacks are of other kinds than the first, and never by position.
function waysTo(e, accept = () => true) {
  const hidden = isInput(e, 'file');
  const isIt = node => node === e || !(node instanceof Element && isControl(node)) && holds(e, node);
  const unique = way => { const found = matching(way, hidden); return found.length === 1 && isIt(found[0]); };
  const own = ownWays(e).filter(accept), plain = [roleOf(e) && {by: 'role', selector: roleOf(e)}, {by: 'css', selector: CSS.escape(e.localName)}].filter(Boolean);
  let ways = own.filter(unique);
  // Its name inside a row reads better, and lasts longer, than a selector of its own.
  if (!ways.some(way => way.by !== 'css')) {
    for (const within of surroundings(e)) {
      const inside = [...own.filter(way => way.by !== 'css' || !ways.length), ...ways.length ? [] : plain].map(way => ({...way, within})).find(unique);
      if (inside) {
        ways.unshift(inside);
        break;
      }
    }
  }
  if (!ways.length) ways = plain.filter(unique).slice(0, 1);
  if (!ways.length) {
    const path = [];
    for (let p = e; p; p = p.parentElement ?? p.parentNode?.host) {
      const siblings = [...p.parentNode.children].filter(s => s.localName === p.localName);
      path.unshift(selectorsOf(p)[0] ?? CSS.escape(p.localName));
      if (siblings.length > 1 && path[0][0] !== '#') path[0] += `:nth-of-type(${siblings.indexOf(p) + 1})`;
      if (unique({by: 'css', selector: path.join(' > ')})) return [{by: 'css', selector: path.join(' > ')}];
    }
  }
  // A label and a text that repeat the first way's name would fail with it.
  const first = ways[0];
  return ways.filter((way, i) => i === 0 || way.by !== ways[i - 1].by && (!way.name || first.by === 'test_id' && i === 1 || folded(way.name) !== folded(first.name ?? ''))).slice(0, 3);
}

const locate = e => ({ways: waysTo(e)});
api.ways = locate;
