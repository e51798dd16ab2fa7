// What screenshots, snapshots and outlines need to know.

const framesShown = () => everywhere('iframe, frame').filter(shown);
let resume = [];

Object.assign(api, {
  // survey lists the fields and frames, for Go to choose which to paint over.
  survey(wholePage) {
    const seen = e => (wholePage || inViewport(rectOf(e))) && drawn(e);
    const fields = everywhere('input, textarea, [contenteditable]').filter(e => editable(e) && (isPassword(e) || e.value !== '') && seen(e));
    return {
      fields: fields.map(e => ({rect: rectOf(e), password: isPassword(e), value: isPassword(e) ? '' : e.isContentEditable ? e.textContent : e.value})),
      frames: framesShown().filter(seen).map(e => ({ref: refOf(e), rect: rectOf(e)})),
      scale: devicePixelRatio, scroll: [scrollX, scrollY], size: [document.documentElement.scrollWidth, document.documentElement.scrollHeight],
    };
  },

  // still ends animations that have an end, holds the others at their start, and hides the caret. It changes no node.
  async still() {
    await Promise.race([document.fonts.ready, new Promise(done => setTimeout(done, 1000))]);
    for (const animation of rootsUnder(document).flatMap(root => root.getAnimations())) {
      if (animation.playState !== 'running' || !(animation.timeline instanceof DocumentTimeline)) continue;
      if (Number.isFinite(animation.effect?.getComputedTiming().endTime) && animation.playbackRate) {
        animation.finish();
        continue;
      }
      // A rate of 0, unlike pause(), leaves animation-play-state in charge afterwards.
      const rate = animation.playbackRate;
      Object.assign(animation, {playbackRate: 0, currentTime: 0});
      resume.push(() => { animation.playbackRate = rate; });
    }
    for (const svg of everywhere('svg').filter(e => e.querySelector('animate, animateTransform, animateMotion') && !e.animationsPaused())) {
      svg.pauseAnimations();
      svg.setCurrentTime(0);
      resume.push(() => svg.unpauseAnimations());
    }
    const caret = deepFocus()?.animate({caretColor: ['transparent', 'transparent']}, {duration: Infinity});
    resume.push(() => caret?.cancel());
    return framesShown().map(refOf);
  },

  resume() {
    for (const undo of resume.splice(0).reverse()) undo();
  },

  // outline lists what shows, by role, in the order of the page.
  outline(most) {
    const lines = [];
    const visit = (node, depth) => {
      if (lines.length >= most) return;
      if (node instanceof Text) {
        const last = lines.at(-1);
        if (last?.open && last.depth === depth) last.name += node.data;
        else if (node.data.trim() && shown(node)) lines.push({depth, kind: 'text', name: node.data, open: true});
        return;
      }
      if (!(node instanceof Element) || getComputedStyle(node).display === 'none') return;
      const close = () => { if (lines.length && !flows(node)) lines.at(-1).open = false; };
      const frame = node.matches('iframe, frame'), role = frame ? 'frame' : node.localName === 'canvas' ? 'canvas' : roleOf(node);
      close();
      if (role && !/^(paragraph|rowgroup|strong|emphasis|code|time|mark|generic)$/.test(role) && faceOf(node)) {
        const field = purposes.value.test(node) && !pressable.test(role), leaf = field || /^(img|frame|canvas)$/.test(role) ||
          namedByContent(role) && role !== 'row' && ![...node.querySelectorAll('*')].some(isControl);
        const state = {on: 'checked', off: 'unchecked', mixed: 'mixed'}[toggleState(node)];
        lines.push({
          depth, kind: role, name: leaf || !namedByContent(role) ? nameOf(node) : '', frame: frame ? refOf(node) : 0,
          value: !field || isPassword(node) ? '' : node instanceof HTMLSelectElement ? textOf(node) : api.read(refOf(node)).value,
          states: [state, field && isPassword(node) && 'password', isControl(node) && disabled(node) && 'disabled', node === deepFocus() && 'focused'].filter(Boolean),
        });
        if (leaf) return;
        depth++;
      }
      if (!textless(node)) for (const child of childrenOf(node)) visit(child, depth);
      close();
    };
    visit(document.body ?? document.documentElement, 0);
    return lines.map(line => ({...line, name: tidy(line.name)}));
  },
});

return {
  ask(method, args) {
    try {
      return api[method](...args ?? []);
    } finally {
      for (const memory of memories) memory.clear();
    }
  },
};
