// Roles and accessible names, after HTML-AAM and the accessible name computation.

const rolesByTag = {
  article: 'article', aside: 'complementary', blockquote: 'blockquote', button: 'button', caption: 'caption', code: 'code',
  datalist: 'listbox', dd: 'definition', del: 'deletion', details: 'group', dialog: 'dialog', dt: 'term', em: 'emphasis',
  fieldset: 'group', figure: 'figure', form: 'form', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading',
  h6: 'heading', hr: 'separator', ins: 'insertion', li: 'listitem', main: 'main', mark: 'mark', math: 'math', menu: 'list',
  meter: 'meter', nav: 'navigation', ol: 'list', optgroup: 'group', option: 'option', output: 'status', p: 'paragraph',
  progress: 'progressbar', search: 'search', strong: 'strong', sub: 'subscript', summary: 'button', sup: 'superscript', svg: 'img',
  table: 'table', tbody: 'rowgroup', textarea: 'textbox', tfoot: 'rowgroup', thead: 'rowgroup', time: 'time', tr: 'row', ul: 'list',
};
const rolesByType = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button', checkbox: 'checkbox', radio: 'radio',
  range: 'slider', number: 'spinbutton', search: 'searchbox', hidden: '',
};

function roleOf(e) {
  const given = tidy(e.getAttribute('role')).toLowerCase().split(' ')[0];
  if (given) return {none: '', presentation: '', image: 'img'}[given] ?? given;
  switch (e.localName) {
    case 'a': case 'area': return e.hasAttribute('href') ? 'link' : '';
    case 'input': return e.list ? 'combobox' : rolesByType[e.type] ?? 'textbox';
    case 'select': return e.multiple || e.size > 1 ? 'listbox' : 'combobox';
    case 'img': return e.getAttribute('alt') === '' ? '' : 'img';
    case 'td': return e.closest('[role=grid], [role=treegrid]') ? 'gridcell' : 'cell';
    case 'th': return e.scope === 'row' || e.scope !== 'col' && !e.closest('thead') && e.parentElement.querySelector('td') ? 'rowheader' : 'columnheader';
    case 'section': return e.matches('[aria-label], [aria-labelledby]') ? 'region' : '';
    case 'header': case 'footer':
      return e.closest('article, aside, main, nav, section') ? '' : {header: 'banner', footer: 'contentinfo'}[e.localName];
  }
  if (e.isContentEditable && !parentOf(e)?.isContentEditable) return 'textbox';
  return Object.hasOwn(rolesByTag, e.localName) ? rolesByTag[e.localName] : '';
}

const pressable = /^(button|link|checkbox|radio|switch|tab|option|treeitem|menuitem\w*)$/;
const fieldRoles = /^(textbox|searchbox|combobox|listbox|slider|spinbutton)$/;
const isControl = e => pressable.test(roleOf(e)) || fieldRoles.test(roleOf(e));
const namedByContent = role => pressable.test(role) || /^(heading|cell|gridcell|columnheader|rowheader|row|tooltip)$/.test(role);

// spoken is the text that a node adds to the name of another, which is skipped inside its own label.
function spoken(node, named, all) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node === named || textless(node)) return '';
  if (!all && (node.getAttribute('aria-hidden') === 'true' || node.localName !== 'br' && !drawn(node))) return '';
  const own = tidy(node.getAttribute('aria-label') ?? node.getAttribute('alt') ?? (node.localName === 'svg' ? node.querySelector('title')?.textContent : ''));
  if (own || node.matches('select, textarea, input')) return ` ${own} `;
  const text = [...childrenOf(node)].map(child => spoken(child, named, all)).join('');
  return flows(node) ? text : ` ${text} `;
}

// labelsOf lists what labels an element, the strongest first.
function labelsOf(e) {
  const by = tidy(e.getAttribute('aria-labelledby')).split(' ').map(id => e.getRootNode().getElementById(id)).filter(Boolean);
  const labels = e.labels instanceof NodeList ? [...e.labels] : [];
  return [by.map(l => spoken(l, null, !drawn(l))).join(' '), e.getAttribute('aria-label'),
    ...[...labels, ...by.length > 1 ? by.filter(l => l !== e) : []].map(l => spoken(l, e, !drawn(l)))]
    .map(tidy).filter(Boolean);
}

function nameOf(e) {
  const legend = e.matches('fieldset, table, figure, svg') && e.querySelector(':scope > :is(legend, caption, figcaption, title)');
  return labelsOf(e)[0] || tidy(e.getAttribute('alt') || legend?.textContent) ||
    isInput(e, 'button', 'submit', 'reset') && tidy(e.value || {submit: 'Submit', reset: 'Reset'}[e.type]) ||
    namedByContent(roleOf(e)) && tidy([...childrenOf(e)].map(child => spoken(child, e, !drawn(e))).join('')) ||
    tidy(e.getAttribute('title') || e.getAttribute('placeholder'));
}

function disabled(e) {
  const control = closest(e, p => p.localName === 'label')?.control;
  return !!(control?.matches(':disabled') && !isControl(e) ||
    closest(e, p => p.matches(':is(button, input, select, textarea, option):disabled, [aria-disabled=true]')));
}

// toggleState is on, off or mixed; or "" for what is no toggle.
function toggleState(e) {
  if (isInput(e, 'checkbox', 'radio')) return e.indeterminate ? 'mixed' : e.checked ? 'on' : 'off';
  return {true: 'on', false: 'off', mixed: 'mixed'}[e.getAttribute('aria-checked') ?? e.getAttribute('aria-pressed')] ?? '';
}

// describe names an element for a message, as {kind, name}. Go quotes the name, once it has masked it.
function describe(node) {
  const e = elementOf(node), id = e.getAttribute('id'), first = e.classList[0];
  const name = isPassword(e) || node !== e ? '' : nameOf(e);
  return {
    kind: roleOf(e) || e.localName + (id ? `#${id}` : first ? `.${first}` : ''),
    name: name || (editable(e) ? '' : textOf(node)),
  };
}
