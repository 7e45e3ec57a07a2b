// Forks by job slot and time.

function timelineView() {
  data.forks.forEach((fork, index) => {
    fork.index = index;
    fork.command ??= data.forks[index - 1].command;
    fork.results = new Map();
  });
  for (const test of data.tests) {
    for (const outcome of [test.attempts ?? [], test.ranks ?? [], test].flat()) {
      data.forks[outcome.fork]?.results.set(test.id, outcome.status);
    }
  }
  // Slot 0 marks a fork that was still running when the runner was killed.
  const forks = data.forks.filter(fork => fork.slot > 0).sort((a, b) => a.startMs - b.startMs);
  const chart = el('div', {});
  const details = el('div', {'aria-live': 'polite'});
  const pages = pager('Forks', 500, draw);

  function draw(page) {
    const start = page[0] === forks[0] ? 0 : page[0].startMs;
    const span = Math.max(1, ...page.map(fork => fork.startMs + fork.durationMs - start));
    const percent = (part, whole) => `${100 * part / Math.max(1, whole)}%`;
    function bar(fork) {
      const status = worst([...fork.results.values()]);
      const [first = 'no test'] = fork.results.keys();
      const title = `fork ${fork.index}, ${STATUSES[status].label}, ${duration(fork.durationMs)}: ${first}`;
      return el('button', {
        class: status, title, 'aria-label': title, tabindex: -1, 'data-fork': fork.index,
        style: `left: ${percent(fork.startMs - start, span)}; width: ${percent(fork.durationMs, span)};`
            + `--set-up: ${percent(fork.setUpMs, fork.durationMs)}`,
        onclick: () => describe(fork), onfocus: () => describe(fork),
      });
    }
    const lanes = [...groupBy(page, fork => fork.slot)].sort((a, b) => a[0] - b[0]);
    chart.replaceChildren(arrowKeys(el('div', {},
        lanes.map(([slot, inSlot]) => el('div', {class: 'lane'},
            el('span', {class: 'quiet'}, `slot ${slot}`), el('div', {class: 'track'}, inSlot.map(bar)))),
        el('div', {class: 'scale quiet'},
            [0, 1, 2, 3, 4].map(step => el('span', {}, duration(start + span * step / 4))))), '.track'));
  }

  function describe(fork) {
    const list = el('div', {});
    const tests = pager('Tests, as they started', 50, ids => list.replaceChildren(...ids.map(id =>
        el('p', {}, fork.results.has(id) && badge(fork.results.get(id)), ' ', testLink(id)))));
    tests.show(fork.order ?? [...fork.results.keys()]);
    details.replaceChildren(el('div', {class: 'card'},
        el('h2', {}, `Fork ${fork.index}`),
        el('p', {class: 'quiet'}, `slot ${fork.slot}, started at ${duration(fork.startMs)}, `
            + `took ${duration(fork.durationMs)}, of which ${duration(fork.setUpMs)} outside tests`),
        tests.element, list,
        block('Java', fork.command.java),
        block('JVM arguments', fork.command.jvmArgs),
        block('Inherited options', variables(fork.command.inheritedOptions)),
        block('Directory', fork.command.directory),
        block('Files', fork.files)));
  }

  function open(index) {
    const at = forks.indexOf(data.forks[index]);
    if (at >= 0) {
      pages.show(forks, at);
      describe(forks[at]);
      chart.querySelector(`[data-fork="${forks[at].index}"]`).focus();
    }
  }

  pages.show(forks);
  return {
    element: el('section', {}, pages.element, chart,
        el('p', {class: 'quiet'}, 'The faded part of a fork is its time outside tests.'), details),
    open,
  };
}
