// The list of tests, with its search and filters.

function outcomeFacts(outcome) {
  const facts = [
    duration(outcome.durationMs),
    'pid' in outcome && `pid ${outcome.pid}`,
    'exitCode' in outcome && `exit code ${outcome.exitCode}`,
    outcome.signal,
  ];
  const fork = data.forks[outcome.fork]?.slot > 0
      && [', ', el('a', {href: `#timeline/${outcome.fork}`}, `fork ${outcome.fork}`)];
  return el('p', {class: 'quiet'}, facts.filter(Boolean).join(', '), fork);
}

function outcomeText(outcome) {
  return [
    block('Warnings', outcome.warnings),
    block('Stack trace', outcome.stackTrace),
    block('Standard output', outcome.stdout),
    block('Standard error', outcome.stderr),
  ];
}

function sideBySide(title, outcomes, nameOf) {
  return outcomes && [
    el('h3', {}, title),
    el('div', {class: 'columns'}, outcomes.map((outcome, index) => el('div', {class: 'card'},
        el('h2', {}, nameOf(index), ' ', badge(outcome.status)),
        outcomeFacts(outcome), block('Message', outcome.message), outcomeText(outcome)))),
  ];
}

function testDetails(test) {
  return el('div', {},
      test.displayName && el('p', {}, test.displayName),
      outcomeFacts(test),
      block('Message', test.message),
      command(test.repro),
      data.findings.filter(finding => finding.test === test.id).map(finding =>
          el('p', {}, el('a', {href: '#findings'}, `This test ${data.kinds[finding.kind]}`))),
      sideBySide('Ranks', test.ranks, index => `Rank ${index}`),
      outcomeText(test),
      sideBySide('Earlier attempts', test.attempts, index => `Attempt ${index + 1}`),
      block('Environment', variables(test.env ?? test.cell)));
}

function nameInGroup(test) {
  const name = test.label ?? test.id;
  return name.startsWith(test.group + '#') ? name.slice(test.group.length + 1) : name;
}

// The heading above the tests of one class, with the counts and time of all of them.
function groupHeading(name, tests) {
  const byStatus = groupBy(tests, test => test.status);
  const counts = BY_SEVERITY.filter(status => byStatus.has(status))
      .map(status => `${count(byStatus.get(status).length)} ${STATUSES[status].label}`);
  const time = duration(tests.reduce((sum, test) => sum + test.durationMs, 0));
  return el('h2', {class: 'group'}, name, el('span', {class: 'quiet'}, [...counts, time].join(', ')));
}

function testRow(test) {
  const gist = test.message ?? test.attempts?.[0].message ?? test.warnings ?? test.stackTrace;
  const row = el('details', {class: 'test', ontoggle: () => row.fill()},
      el('summary', {},
          badge(test.status),
          el('span', {class: 'id', title: test.id}, nameInGroup(test)),
          el('span', {class: 'quiet'}, test.reused ? 'reused' : duration(test.durationMs)),
          gist && el('span', {class: 'gist quiet'}, gist.slice(0, 300))));
  row.test = test;
  row.fill = () => row.children.length > 1 || row.append(testDetails(test));
  return row;
}

function testsView() {
  const ORDERS = {
    'Failures first': (a, b) => severity(a.status) - severity(b.status),
    'Slowest first': (a, b) => b.durationMs - a.durationMs,
    'By id': () => 0,
  };
  const chosen = new Set();
  const list = el('div', {});
  const byClass = groupBy(data.tests, test => test.group);
  const rows = () => [...list.querySelectorAll('.test')];
  const pages = pager('Tests', 100, tests => list.replaceChildren(
      ...[...groupBy(tests, test => test.group)].flatMap(([name, shown]) =>
          [groupHeading(name, byClass.get(name)), ...shown.map(testRow)])));
  const search = el('input', {
    type: 'search', id: 'search', 'aria-label': 'Search',
    placeholder: 'Search names, messages and stack traces', oninput: () => update(),
  });
  const order = el('select', {'aria-label': 'Order', onchange: () => update()},
      Object.keys(ORDERS).map(name => el('option', {}, name)));
  const byStatus = groupBy(data.tests, test => test.status);
  const filters = BY_SEVERITY.filter(status => byStatus.has(status)).map(status =>
      el('button', {class: `filter ${status}`, 'aria-pressed': false, onclick(event) {
        const pressed = !chosen.delete(status) && Boolean(chosen.add(status));
        event.currentTarget.setAttribute('aria-pressed', pressed);
        update();
      }}, `${count(byStatus.get(status).length)} ${STATUSES[status].label}`));

  function update(target) {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const textOf = test => test.searched ??= [
      test.id, test.displayName,
      [test, test.attempts ?? [], test.ranks ?? []].flat().map(it => [it.message, it.stackTrace]),
    ].flat(2).join('\n').toLowerCase();
    const sorted = data.tests
        .filter(test => !chosen.size || chosen.has(test.status))
        .filter(test => words.every(word => textOf(test).includes(word)))
        .sort(ORDERS[order.value]);
    // A class stands where its first test in that order would.
    const tests = [...groupBy(sorted, test => test.group).values()].flat();
    pages.show(tests, Math.max(0, tests.indexOf(target)));
  }

  function open(id) {
    const test = testsById.get(id);
    search.value = '';
    chosen.clear();
    filters.forEach(filter => filter.setAttribute('aria-pressed', false));
    update(test);
    const row = rows().find(child => child.test === test);
    if (row) {
      row.open = true;
      row.firstChild.focus();
      row.scrollIntoView();
    }
  }

  function move(step) {
    const row = document.activeElement.closest('.test');
    let target = rows()[row ? rows().indexOf(row) + step : 0];
    if (!target && pages.turn(step)) {
      target = rows().at(step > 0 ? 0 : -1);
    }
    target?.firstChild.focus();
  }

  function copy() {
    const row = document.activeElement.closest('.test');
    if (row) {
      row.fill();
      row.open = true;
      row.querySelector('.copy')?.click();
    }
  }

  search.addEventListener('keydown', event => {
    if (event.key === 'Enter' || event.key === 'ArrowDown') {
      move(1);
      event.preventDefault();
    }
  });
  update();
  return {
    element: el('section', {},
        el('div', {class: 'bar'}, search, filters, order), pages.element, list),
    open,
    keys: {'/': () => search.focus(), j: () => move(1), k: () => move(-1), c: copy},
  };
}
