// Asks for the state once a second, and never before the last answer is drawn. Text goes in as text, never as markup.
const CELLS_PER_OCTAVE = 4;
const RAMP = [[27, 37, 64], [49, 85, 141], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const MARGIN = { left: 52, right: 14, top: 6 };

const byId = id => document.getElementById(id);
const colour = name => getComputedStyle(document.body).getPropertyValue(name);
const whole = new Intl.NumberFormat('en');
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

function number(value) {
  if (value === null || value === undefined) return '–';
  const size = Math.abs(value);
  return size >= 1e15 || (size > 0 && size < 1e-4) ? value.toExponential(1) : short.format(value);
}

function shade(share) {
  const place = Math.min(share, 0.999) * (RAMP.length - 1);
  const step = Math.floor(place);
  return `rgb(${RAMP[step].map((from, i) => Math.round(from + (RAMP[step + 1][i] - from) * (place - step)))})`;
}

/** Clears a canvas, and returns its pen and the plot's geometry. Time runs to the last whole second. */
function plot(id, state, bottomMargin) {
  const canvas = byId(id);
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
    pen.fillText(label, MARGIN.left - 8, y);
  };
  return { pen, x, rule, bottom, height: bottom - MARGIN.top };
}

function drawHeat(state, seconds) {
  const { pen, x, rule, bottom, height } = plot('heat', state, 8);
  let low = Infinity, high = -Infinity, most = 1;
  for (const second of seconds) {
    most = Math.max(most, second.notPositive);
    for (const [cell, count] of Object.entries(second.cells)) {
      low = Math.min(low, cell - 1);
      high = Math.max(high, +cell + 2);
      most = Math.max(most, count);
    }
  }
  if (low > high) [low, high] = [0, 40];
  // Zeros and negative values have no place on a logarithmic axis, so they get a strip of their own.
  const strip = seconds.some(second => second.notPositive > 0) ? 18 : 0;
  const y = cell => bottom - strip - (cell - low) / (high - low) * (height - strip);
  const yOf = value => value > 0 ? y(Math.log2(value) * CELLS_PER_OCTAVE) : bottom - strip / 3;

  const [first, last] = [low, high].map(cell => cell / CELLS_PER_OCTAVE * Math.log10(2));
  const multiples = last - first < 1.2 ? [1, 1.5, 2, 3, 4, 5, 7] : last - first < 3 ? [1, 2, 5] : [1];
  for (let power = Math.floor(first); power <= last; power += Math.ceil((last - first) / 10)) {
    for (const value of multiples.map(multiple => multiple * 10 ** power)) {
      if (Math.log10(value) >= first && Math.log10(value) <= last) rule(yOf(value), number(value));
    }
  }
  if (strip) rule(yOf(0), '≤ 0');

  for (const second of seconds) {
    const fill = (top, end, count) => {
      pen.fillStyle = shade((Math.log1p(count) / Math.log1p(most)) ** 2);
      pen.fillRect(x(second.time), top, x(second.time + 1) - x(second.time), Math.max(1, end - top));
    };
    for (const [cell, count] of Object.entries(second.cells)) fill(Math.round(y(+cell + 1)), Math.round(y(+cell)), count);
    if (second.notPositive) fill(bottom - strip * 2 / 3, bottom, second.notPositive);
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

function drawThroughput(state, seconds) {
  const { pen, x, rule, bottom, height } = plot('throughput', state, 22);
  const most = Math.max(1, ...seconds.map(second => second.count));
  rule(bottom, '0');
  rule(MARGIN.top, number(most));
  pen.textAlign = 'center';
  for (let ago = 0; ago <= state.span; ago += 15) {
    pen.fillText(ago ? `−${ago} s` : 'now', x(state.now - ago), bottom + 14);
  }
  pen.fillStyle = colour('--accent') + '99';
  for (const { time, count } of seconds) {
    const bar = Math.max(1, height * count / most);
    pen.fillRect(x(time), bottom - bar, Math.max(1, x(time + 1) - x(time) - 1), bar);
  }
}

function listKeys(state) {
  const keys = [...state.board.keys].sort((a, b) => b.percentiles.p99 - a.percentiles.p99);
  byId('keys').replaceChildren(...keys.map(({ name, total, lastSeen, percentiles: { p50, p99, p999 } }) => {
    const row = document.createElement('tr');
    const age = state.now - lastSeen;
    for (const text of [name, number(p50), number(p99), number(p999), whole.format(total), age < 3 ? 'now' : `${age} s ago`]) {
      row.insertCell().textContent = text;
    }
    row.cells[0].title = name;
    row.style.setProperty('--share', `${p99 > 0 ? 100 * p99 / keys[0].percentiles.p99 : 0}%`);
    return row;
  }));
}

function setText(id, text) {
  // Leaves a selection alone if nothing has changed.
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function show(full) {
  const all = full.board.seconds;
  // The plot widens as history builds up.
  const age = all.length ? full.now - all[0].time : 0;
  const state = { ...full, span: Math.min(full.span, Math.max(30, Math.ceil(age / 15) * 15)) };
  const seconds = all.filter(second => second.time >= state.now - state.span);
  const current = seconds.findLast(second => second.time >= state.now - 2);
  byId('hint').hidden = state.board.total > 0;
  setText('rate', whole.format(current?.count ?? 0));
  setText('total', whole.format(state.board.total));
  setText('key-count', whole.format(state.board.keys.length));
  setText('p99', number(current?.percentiles.p99));
  setText('devices', state.devices.join('\n') || 'The JVM: no OpenCL device is in use');
  setText('batches', `${whole.format(state.deviceBatches)} batches on OpenCL, ${whole.format(state.jvmBatches)} on the JVM`);
  setText('plan', state.plan);
  drawHeat(state, seconds);
  drawThroughput(state, seconds);
  listKeys(state);
}

async function poll() {
  const state = await fetch('state').then(response => response.json()).catch(() => null);
  setText('status', state ? 'live' : 'no connection');
  byId('status').className = state ? 'live' : '';
  setTimeout(poll, 1000);
  if (state) show(state);
}

setText('example', `printf 'key,value\\napi,12.5\\napi,31\\n' | curl --data-binary @- ${new URL('samples', location.href)}`);
poll();
