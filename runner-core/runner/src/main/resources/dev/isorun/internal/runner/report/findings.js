// What bisect and audit found.

function stateTable(changes) {
  const columns = {State: 'name', Path: 'path', Before: 'before', After: 'after', Detail: 'detail',
      'Changed at': 'changedAt', Confirmation: 'confirmation'};
  return el('div', {class: 'scroll'}, el('table', {},
      el('thead', {}, el('tr', {}, Object.keys(columns).map(title => el('th', {scope: 'col'}, title)))),
      el('tbody', {}, changes.map(change =>
          el('tr', {}, Object.values(columns).map(field => el('td', {}, change[field])))))));
}

function findingCard(finding) {
  return el('div', {class: 'card'},
      el('h2', {}, testLink(finding.test)),
      el('p', {}, el('b', {}, finding.kind), `: ${data.kinds[finding.kind]}`),
      finding.culprits.length && [el('h3', {}, 'Culprits'), finding.culprits.map(id => el('p', {}, testLink(id)))],
      finding.failure && [el('h3', {}, 'Failure'), el('pre', {}, finding.failure)],
      finding.state.length && [el('h3', {}, 'Changed state'), stateTable(finding.state)],
      finding.notes.map(note => el('p', {}, note)),
      finding.cures.length && [el('h3', {}, 'Cure'), finding.cures.map(cure => el('pre', {}, cure))],
      command(finding.repro));
}

function findingsView() {
  const list = el('section', {});
  const pages = pager('Findings', 50, page => list.replaceChildren(...page.map(findingCard)));
  pages.show(data.findings);
  return {element: el('section', {}, pages.element, list)};
}
