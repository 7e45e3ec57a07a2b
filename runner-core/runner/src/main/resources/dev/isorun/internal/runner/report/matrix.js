// Tests by cells.

function matrixView() {
  const explanations = new Map(data.matrixFindings);
  const keyOf = test => test.cellKey ??= JSON.stringify(Object.entries(test.cell).sort());
  const inCells = data.tests.filter(test => test.cell);
  const rows = [...groupBy(inCells, test => test.id.slice(0, test.rowLength))]
      .map(([name, tests]) => ({name, tests, status: worst(tests.map(test => test.status))}))
      .sort((a, b) => severity(a.status) - severity(b.status));
  const collator = new Intl.Collator('en', {numeric: true});
  const columns = [...groupBy(inCells, keyOf)]
      .map(([key, tests]) => ({key, cell: tests[0].cell}))
      .sort((a, b) => collator.compare(a.key, b.key));

  let shownRows = [];
  let shownColumns = [];
  const holder = el('div', {class: 'scroll'});
  const rowPages = pager('Tests', 50, page => draw(page, shownColumns));
  const columnPages = pager('Cells', 64, page => draw(shownRows, page));

  // Neighbours with the same value share a heading.
  function heading(axis) {
    const runs = [];
    for (const {cell} of shownColumns) {
      const label = Object.hasOwn(cell, axis) ? valueLabel(cell[axis]) : '';
      if (runs.at(-1)?.label === label) {
        runs.at(-1).span++;
      } else {
        runs.push({label, span: 1});
      }
    }
    return el('tr', {}, el('th', {scope: 'row'}, axis),
        runs.map(run => el('th', {scope: 'col', colspan: run.span}, run.label)));
  }

  function line(row) {
    const tests = new Map(row.tests.map(test => [keyOf(test), test]));
    const explanation = explanations.get(row.name);
    return el('tr', {},
        el('th', {scope: 'row'}, row.name, explanation && el('p', {}, explanation)),
        shownColumns.map(column => el('td', {}, tests.has(column.key) && mark(tests.get(column.key)))));
  }

  function mark(test) {
    const title = `${test.id} ${STATUSES[test.status].label}`;
    return el('a', {class: test.status, href: testUrl(test.id), title, 'aria-label': title, tabindex: -1},
        STATUSES[test.status].mark);
  }

  function draw(newRows, newColumns) {
    shownRows = newRows;
    shownColumns = newColumns;
    const axes = [...new Set(shownColumns.flatMap(column => Object.keys(column.cell)))].sort();
    holder.replaceChildren(arrowKeys(el('table', {class: 'grid'},
        el('thead', {}, axes.map(heading)), el('tbody', {}, shownRows.map(line))), 'tbody tr'));
  }

  columnPages.show(columns);
  rowPages.show(rows);
  const legend = Object.values(STATUSES).map(({mark, label}) => `${mark} ${label}`).join(', ');
  return {
    element: el('section', {}, el('div', {class: 'bar'}, rowPages.element, columnPages.element),
        holder, el('p', {class: 'quiet'}, legend)),
  };
}
