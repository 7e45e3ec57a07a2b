'use strict';
// The data, and the pieces that all views are made of.

const data = JSON.parse(document.getElementById('data').textContent);

// Worst first.
const STATUSES = {
  crashed: {label: 'crashed', mark: 'C'},
  timedOut: {label: 'timed out', mark: 'T'},
  failed: {label: 'failed', mark: 'F'},
  flaky: {label: 'flaky', mark: '~'},
  notRun: {label: 'not run', mark: '-'},
  skipped: {label: 'skipped', mark: 's'},
  passed: {label: 'passed', mark: '\u00b7'},
};
const BY_SEVERITY = Object.keys(STATUSES);
const severity = status => BY_SEVERITY.indexOf(status);
const worst = statuses => statuses.reduce((a, b) => severity(b) < severity(a) ? b : a, 'passed');
const testsById = new Map(data.tests.map(test => [test.id, test]));

function visible(text) {
  return text.replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]/g,
      c => '\\u' + c.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0'));
}

// The only way that data enters the page: strings become text nodes, never markup.
function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else {
      element.setAttribute(name, value);
    }
  }
  for (const child of children.flat(Infinity)) {
    if (child) {
      element.append(typeof child === 'string' ? visible(child) : child);
    }
  }
  return element;
}

function duration(ms) {
  if (ms < 1000) {
    return `${Math.round(ms)}ms`;
  }
  return ms < 60000
      ? `${(ms / 1000).toFixed(1)}s`
      : `${Math.floor(ms / 60000)}m${Math.floor(ms / 1000) % 60}s`;
}

const count = number => number.toLocaleString('en');
const badge = status => el('span', {class: `badge ${status}`}, STATUSES[status].label);
const block = (title, text) => text && [el('h3', {}, title), el('pre', {}, text)];
const valueLabel = value => value === null ? '<unset>' : value === '' ? '""' : value;
const variables = values =>
    Object.entries(values ?? {}).map(([name, value]) => `${name}=${valueLabel(value)}`).join('\n');
const testUrl = id => '#tests/' + encodeURIComponent(id);
const testLink = id => testsById.has(id)
    ? el('a', {class: 'id', href: testUrl(id)}, id)
    : el('span', {class: 'id'}, id);

function command(text) {
  const line = el('pre', {}, text);
  const button = el('button', {class: 'copy', 'aria-live': 'polite', onclick: copy}, 'Copy');
  async function copy() {
    let copied = true;
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // Pages served over plain HTTP have no clipboard API.
      getSelection().selectAllChildren(line);
      copied = document.execCommand('copy');
    }
    button.textContent = copied ? 'Copied' : 'Selected';
    setTimeout(() => button.textContent = 'Copy', 2000);
  }
  return text && [el('h3', {}, 'Reproduce'), el('div', {class: 'command'}, line, button)];
}

// Shows a long list a page at a time, which keeps the document small.
function pager(noun, size, render) {
  let items = [];
  let from = 0;
  const label = el('span', {class: 'quiet', role: 'status'});
  const previous = el('button', {onclick: () => turn(-1)}, 'Previous');
  const next = el('button', {onclick: () => turn(1)}, 'Next');
  function draw() {
    const to = Math.min(items.length, from + size);
    const range = items.length > size ? `${count(from + 1)} to ${count(to)} of ` : '';
    label.textContent = `${noun}: ${range}${count(items.length)}`;
    previous.hidden = next.hidden = items.length <= size;
    previous.setAttribute('aria-disabled', from === 0);
    next.setAttribute('aria-disabled', to === items.length);
    render(items.slice(from, to));
  }
  function turn(pages) {
    const target = from + pages * size;
    const possible = target >= 0 && target < items.length;
    if (possible) {
      from = target;
      draw();
    }
    return possible;
  }
  function show(all, index = 0) {
    items = all;
    from = index - index % size;
    draw();
  }
  return {element: el('div', {class: 'bar'}, previous, next, label), show, turn};
}

// Makes the links or buttons in some rows one tab stop, within which the arrow keys move.
function arrowKeys(container, rowSelector) {
  const MOVES = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]};
  const rows = [...container.querySelectorAll(rowSelector)]
      .map(row => [...row.querySelectorAll('[tabindex]')])
      .filter(row => row.length);
  rows[0]?.[0].setAttribute('tabindex', 0);
  container.addEventListener('keydown', event => {
    const row = rows.findIndex(items => items.includes(event.target));
    if (row < 0 || !MOVES[event.key] || event.altKey) {
      return;
    }
    const [down, right] = MOVES[event.key];
    const items = rows[row + down] ?? rows[row];
    const column = rows[row].indexOf(event.target) + right;
    const target = items[Math.max(0, Math.min(items.length - 1, column))];
    event.target.tabIndex = -1;
    target.tabIndex = 0;
    target.focus();
    event.preventDefault();
  });
  return container;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) {
      groups.set(key, []);
    }
    groups.get(key).push(item);
  }
  return groups;
}
