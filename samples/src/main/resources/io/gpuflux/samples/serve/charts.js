// The heat map and the throughput chart. A cell of the heat map is a quarter of a doubling, by its number.
import { number } from './format.js';

const CELLS_PER_OCTAVE = 4;
const CELLS_PER_DECADE = CELLS_PER_OCTAVE * Math.log2(10);
const RAMP = [[37, 52, 96], [49, 85, 141], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const MARGIN = { left: 52, right: 14, top: 6 };
const STRIP = { height: 12, gap: 8 };

const colour = name => getComputedStyle(document.body).getPropertyValue(name);
const valueOf = cell => 2 ** (cell / CELLS_PER_OCTAVE);

function shade(share) {
  const place = Math.min(share, 0.999) * (RAMP.length - 1);
  const step = Math.floor(place);
  return `rgb(${RAMP[step].map((from, i) => Math.round(from + (RAMP[step + 1][i] - from) * (place - step)))})`;
}

/** Clears a canvas, and returns its pen and the plot's geometry. Time runs to the last whole second. */
function plot(canvas, state, bottomMargin) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '11px system-ui, sans-serif';
  pen.textBaseline = 'middle';
  const right = canvas.clientWidth - MARGIN.right;
  const bottom = canvas.clientHeight - bottomMargin;
  const x = time => Math.round(right - (state.now - time) * (right - MARGIN.left) / state.span);
  const rule = (y, label) => {
    pen.fillStyle = colour('--rule');
    pen.fillRect(MARGIN.left, Math.round(y), right - MARGIN.left, 1);
    pen.fillStyle = colour('--muted');
    pen.textAlign = 'right';
    pen.fillText(label, MARGIN.left - 6, y, MARGIN.left - 6);
  };
  return { pen, x, rule, bottom, height: bottom - MARGIN.top };
}

/**
 * Returns the first and last cell of the value axis. It holds the middle 99.8% of the samples and whatever lies within a
 * decade of those, so a stray value cannot stretch it. Among few samples one stray is more than 0.1%, so that middle also
 * ends six decades from the median.
 */
export function valueAxis(seconds) {
  const counts = new Map();
  let total = 0;
  for (const [cell, count] of seconds.flatMap(second => Object.entries(second.cells))) {
    counts.set(+cell, (counts.get(+cell) ?? 0) + count);
    total += count;
  }
  if (!total) return { low: 1, high: 39, top: valueOf(40) };
  const cells = [...counts.keys()].sort((a, b) => a - b);
  const quantile = share => {
    let seen = 0;
    return cells.find(cell => (seen += counts.get(cell)) >= share * total);
  };
  const occupied = (from, to) => [cells.find(cell => cell >= from), cells.findLast(cell => cell <= to)];
  const median = quantile(0.5);
  const [first, last] = occupied(
    Math.max(quantile(0.001), median - 6 * CELLS_PER_DECADE),
    Math.min(quantile(0.999), median + 6 * CELLS_PER_DECADE));
  const [low, high] = occupied(first - CELLS_PER_DECADE, last + CELLS_PER_DECADE);
  return { low, high, top: valueOf(high + 1) };
}

/** Returns round values between two cells, as few as keep their labels apart. */
function ticks(from, to) {
  const [first, last] = [from / CELLS_PER_DECADE, to / CELLS_PER_DECADE];
  const multiples = last - first < 1.2 ? [1, 1.5, 2, 3, 4, 5, 7] : last - first < 3 ? [1, 2, 5] : [1];
  const values = [];
  for (let power = Math.floor(first); power <= last; power += Math.ceil((last - first) / 10)) {
    values.push(...multiples.map(multiple => multiple * 10 ** power));
  }
  return values.filter(value => Math.log10(value) >= first && Math.log10(value) <= last);
}

/** Sorts a second's samples into the cells of the axis, and the three strips for those that have no place on it. */
function rows(second, { low, high }) {
  const counts = new Map(second.notPositive ? [['notPositive', second.notPositive]] : []);
  for (const [cell, count] of Object.entries(second.cells)) {
    const row = cell > high ? 'above' : cell < low ? 'below' : +cell;
    counts.set(row, (counts.get(row) ?? 0) + count);
  }
  return counts;
}

export function drawHeat(canvas, state, seconds, axis) {
  const { pen, x, rule, bottom } = plot(canvas, state, 8);
  const columns = seconds.map(second => ({ time: second.time, counts: rows(second, axis) }));
  const most = Math.max(1, ...columns.map(({ counts }) => Math.max(...counts.values())));

  // Each strip that has a sample takes its room from one end of the axis.
  const strips = {};
  let [top, end] = [MARGIN.top, bottom];
  const labels = { above: `> ${number(axis.top)}`, notPositive: '≤ 0', below: `< ${number(valueOf(axis.low))}` };
  for (const [name, label] of Object.entries(labels)) {
    if (!columns.some(({ counts }) => counts.has(name))) continue;
    strips[name] = name === 'above' ? top : end - STRIP.height;
    if (name === 'above') top += STRIP.height + STRIP.gap;
    else end -= STRIP.height + STRIP.gap;
    rule(strips[name] + STRIP.height / 2, label);
    pen.fillStyle = colour('--rule');
    pen.fillRect(MARGIN.left, strips[name], x(state.now) - MARGIN.left, STRIP.height);
  }

  // One empty cell at each end keeps the outermost samples off the edge.
  const [from, to] = [axis.low - 1, axis.high + 2];
  const y = cell => end - (cell - from) / (to - from) * (end - top);
  const yOf = value => {
    const cell = Math.log2(value) * CELLS_PER_OCTAVE;
    if (cell >= from && cell <= to) return y(cell);
    return strips[value <= 0 ? 'notPositive' : cell > to ? 'above' : 'below'] + STRIP.height / 2;
  };
  for (const value of ticks('below' in strips ? axis.low : from, 'above' in strips ? axis.high + 1 : to)) rule(yOf(value), number(value));

  for (const { time, counts } of columns) {
    for (const [row, count] of counts) {
      const share = (Math.log1p(count) / Math.log1p(most)) ** 2;
      // A strip must show a single sample, which the ramp would leave almost black, so its marks grow instead.
      const inset = STRIP.height / 4 * (1 - share);
      const inStrip = row in strips;
      const [upper, lower] = (inStrip ? [strips[row] + inset, strips[row] + STRIP.height - inset] : [y(row + 1), y(row)]).map(Math.round);
      pen.fillStyle = inStrip ? colour('--warning') : shade(share);
      pen.fillRect(x(time), upper, x(time + 1) - x(time), Math.max(1, lower - upper));
    }
  }

  for (const name of ['p50', 'p99']) {
    pen.beginPath();
    let previous = NaN;
    for (const { time, percentiles } of seconds.filter(second => second.percentiles[name] !== null)) {
      if (time !== previous + 1) pen.moveTo(x(time), yOf(percentiles[name]));
      pen.lineTo(x(time + 0.5), yOf(percentiles[name]));
      previous = time;
    }
    pen.strokeStyle = colour(`--${name}`);
    pen.lineWidth = 1.5;
    pen.stroke();
  }
}

export function drawThroughput(canvas, state, seconds) {
  const { pen, x, rule, bottom, height } = plot(canvas, state, 22);
  const most = Math.max(1, ...seconds.map(second => second.count));
  rule(bottom, '0');
  rule(MARGIN.top, number(most));
  pen.textAlign = 'center';
  const room = pen.measureText(`−${state.span} s`).width + 12;
  const step = [15, 30, 60].find(apart => x(state.now) - x(state.now - apart) >= room) ?? state.span;
  for (let ago = 0; ago <= state.span; ago += step) {
    pen.fillText(ago ? `−${ago} s` : 'now', x(state.now - ago), bottom + 14);
  }
  const gap = x(state.now) - x(state.now - 10) >= 50 ? 1 : 0;
  pen.fillStyle = colour('--accent') + '99';
  for (const { time, count } of seconds) {
    const bar = Math.max(1, height * count / most);
    pen.fillRect(x(time), bottom - bar, x(time + 1) - x(time) - gap, bar);
  }
}
