'use strict';
// The page reads whole without this, as in a mail program's preview.
const root = document.documentElement, all = (selector, within = document) => [...within.querySelectorAll(selector)];
const cases = all('.case'), tools = document.querySelector('.tools');
root.classList.add('alive');

document.getElementById('theme').onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = dark ? 'light' : 'dark';
};

function filter() {
  const status = tools.status.value, words = tools.words.value.toLowerCase().split(/\s+/);
  for (const one of cases) {
    const text = one.textContent.toLowerCase();
    one.hidden = status && one.dataset.status !== status || !words.every(word => text.includes(word));
  }
  document.getElementById('nothing').hidden = cases.some(one => !one.hidden);
}

tools.oninput = filter;
tools.onsubmit = event => event.preventDefault();
for (const link of all('.problems a')) {
  link.onclick = () => {
    tools.reset();
    filter();
    document.querySelector(link.hash).open = true;
  };
}

for (const slider of all('.slider')) slider.oninput = event => slider.style.setProperty('--at', `${event.target.value}%`);

// The playback shows the pictures of the cases that pass the filter, in the order that they ran.
const dialog = document.querySelector('dialog'), controls = dialog.querySelector('form');
const stepTime = 900;
let shots = [], timer = 0;

function show(place) {
  controls.place.value = place;
  const shot = shots[controls.place.value], step = shot.closest('.step');
  dialog.querySelector('img').src = shot.src;
  dialog.querySelector('b').textContent = step.closest('.case').querySelector('h3').textContent;
  dialog.querySelector('code').textContent = step.querySelector('code').textContent;
  dialog.querySelector('.caption > span').className = step.classList[1];
  controls.count.value = `${+controls.place.value + 1} / ${shots.length}`;
}

const atEnd = () => +controls.place.value === shots.length - 1;

function play(on) {
  clearInterval(timer);
  timer = on && setInterval(() => (atEnd() ? play(false) : show(+controls.place.value + 1)), stepTime);
  controls.toggle.textContent = controls.toggle.dataset[on ? 'pause' : 'play'];
}

function move(by) {
  play(false);
  show(+controls.place.value + by);
}

function open(first) {
  const shown = cases.filter(one => !one.hidden).sort((a, b) => a.dataset.order - b.dataset.order);
  shots = shown.flatMap(one => [...all('.try .shot', one), ...all(':scope > .steps .shot', one)]);
  if (!shots.length) return;
  controls.place.max = shots.length - 1;
  show(Math.max(0, shots.indexOf(first)));
  play(!first);
  dialog.showModal();
}

Object.assign(document.getElementById('playback'), {onclick: () => open(), hidden: !document.querySelector('.shot')});
for (const shot of all('.shot')) shot.onclick = () => open(shot);
controls.toggle.onclick = () => {
  if (!timer && atEnd()) show(0);
  play(!timer);
};
controls.back.onclick = () => move(-1);
controls.next.onclick = () => move(1);
controls.place.oninput = () => move(0);
dialog.onclose = () => play(false);
dialog.onkeydown = event => {
  const by = {ArrowLeft: -1, ArrowRight: 1}[event.key];
  if (by && event.target !== controls.place) move(by);
};
