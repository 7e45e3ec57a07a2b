// Chooses the view from the URL's fragment, as in #matrix or #tests/ID, and hands it the keys.

const views = [
  {name: 'tests', title: 'Tests', make: testsView, present: data.tests.length > 0 || !data.findings.length},
  {name: 'matrix', title: 'Matrix', make: matrixView, present: data.tests.some(test => test.cell)},
  {name: 'timeline', title: 'Timeline', make: timelineView, present: data.forks.some(fork => fork.slot > 0)},
  {name: 'findings', title: 'Order dependence', make: findingsView, present: data.findings.length > 0},
].filter(view => view.present);
let current;

function route() {
  const [name, argument] = location.hash.slice(1).split('/');
  const view = views.find(candidate => candidate.name === name) ?? views[0];
  current = view.made ??= view.make();
  document.querySelector('main').replaceChildren(current.element);
  document.querySelector('nav [aria-current]')?.removeAttribute('aria-current');
  view.link.setAttribute('aria-current', 'page');
  if (argument) {
    current.open?.(decodeURIComponent(argument));
  }
}

for (const view of views) {
  view.link = el('a', {href: `#${view.name}`}, view.title);
  document.querySelector('nav').append(view.link);
}
const started = new Date(data.run.startedAt);
document.getElementById('run').textContent = [
  !isNaN(started) && started.toLocaleString(undefined, {
    year: 'numeric', month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', timeZoneName: 'short',
  }),
  ...(views[0].name === 'findings' ? [] :
      [duration(data.run.durationMs), `isolation ${data.run.isolation}`, `jobs ${data.run.jobs}`]),
  data.run.shard && `shard ${data.run.shard}`,
  !data.run.complete && 'the run did not finish, so these results are partial',
].filter(Boolean).join(', ');

addEventListener('hashchange', route);
addEventListener('keydown', event => {
  if (event.target.matches('input, select') || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  if (event.key === '/' && !current.keys) {
    history.pushState(null, '', '#tests');
    route();
  }
  if (current.keys?.[event.key]) {
    event.preventDefault();
    current.keys[event.key]();
  }
});
route();
