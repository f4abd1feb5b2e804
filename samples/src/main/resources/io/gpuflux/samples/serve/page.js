// Asks for the state once a second, and never before the last answer is drawn. Text goes in as text, never as markup.
import { drawHeat, drawThroughput, valueAxis } from './charts.js';
import { duration, number, whole } from './format.js';

const SILENT_SECONDS = 4;
const BEHIND_SECONDS = 5;
const GIVE_UP_MILLIS = 20_000;

const byId = id => document.getElementById(id);

/** What the status rests on. The mark is a number of accepted samples that the board had not reached at that time. */
const health = { answeredAt: null, failed: false, mark: { accepted: 0, time: 0 }, behind: 0 };

function setText(id, text) {
  // Leaves a selection alone if nothing has changed.
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Lists the keys by their peak, so that those an incident hit stay on top. Keys that have long been silent go last. */
function listKeys({ now, span, board }, axisTop) {
  const isActive = key => now - key.lastSeen <= span;
  const peakOf = key => key.peak?.p99 ?? -Number.MAX_VALUE;
  const keys = [...board.keys].sort((a, b) => isActive(b) - isActive(a) || peakOf(b) - peakOf(a));
  const fullBar = Math.min(axisTop, keys[0]?.peak?.p99);
  const ago = time => now - time < 3 ? 'now' : `${duration(now - time)} ago`;
  byId('keys').replaceChildren(...keys.map(key => {
    const { name, recent, lastSeen, peak, percentiles: { p50, p99, p999 } } = key;
    const row = document.createElement('tr');
    const samples = recent < 1e6 ? whole(recent) : number(recent);
    const texts = [name, number(p50), number(p99), number(p999), samples, number(peak?.p99), peak ? ago(peak.time) : '–', ago(lastSeen)];
    for (const text of texts) row.insertCell().textContent = text;
    row.classList.toggle('silent', now - lastSeen > 10);
    row.style.setProperty('--share', `${peak?.p99 > 0 && fullBar > 0 ? Math.min(100, 100 * peak.p99 / fullBar) : 0}%`);
    return row;
  }));
}

function showKeyLimit({ keyUsage: { admitted, limit }, board }) {
  const other = board.keys.find(key => key.name === '(other)');
  setText('key-count', whole(admitted));
  byId('key-limit').hidden = admitted < limit;
  setText('key-limit-text', `The limit of ${whole(limit)} keys has been reached. Further keys are counted together as (other)`
    + `${other ? `, which has ${whole(other.total)} of the samples` : ''}.`);
}

function show(full) {
  const all = full.board.seconds;
  // The plot widens as history builds up.
  const age = all.length ? full.now - all[0].time : 0;
  const state = { ...full, span: Math.min(full.span, Math.max(30, Math.ceil(age / 15) * 15)) };
  const seconds = all.filter(second => second.time >= state.now - state.span);
  const current = seconds.findLast(second => second.time >= state.now - 2);
  const axis = valueAxis(seconds);
  byId('hint').hidden = state.board.total > 0;
  setText('rate', whole(current?.count ?? 0));
  setText('total', whole(state.board.total));
  setText('p99', number(current?.percentiles.p99));
  setText('devices', state.devices.join('\n') || 'The JVM: no OpenCL device is in use');
  setText('batches', `${whole(state.deviceBatches)} batches on OpenCL, ${whole(state.jvmBatches)} on the JVM`);
  setText('plan', state.plan);
  showKeyLimit(state);
  drawHeat(byId('heat'), state, seconds, axis);
  drawThroughput(byId('throughput'), state, seconds);
  listKeys(full, axis.top);
}

/** A service can answer while its counting hangs. Then samples that it has accepted never reach the board. */
function noteAnswer({ now, accepted, board }) {
  const restarted = accepted < health.mark.accepted;
  if (restarted || board.total >= health.mark.accepted) health.mark = { accepted, time: now };
  health.behind = now - health.mark.time;
  health.answeredAt = performance.now();
}

/** Runs on a timer of its own too, since a request that hangs ends in neither an answer nor an error. */
function showStatus() {
  const silent = Math.floor((performance.now() - health.answeredAt) / 1000);
  let status = 'live';
  if (health.failed) status = 'no connection';
  else if (silent >= SILENT_SECONDS) status = `no answer for ${duration(silent)}`;
  else if (health.answeredAt === null) status = 'connecting';
  else if (health.behind >= BEHIND_SECONDS) status = `counting is ${duration(health.behind)} behind`;
  setText('status', status);
  document.body.classList.toggle('live', status === 'live');
}

async function poll() {
  try {
    const response = await fetch('state', { signal: AbortSignal.timeout(GIVE_UP_MILLIS) });
    const state = await response.json();
    show(state);
    noteAnswer(state);
    health.failed = false;
  } catch (error) {
    health.failed = error.name !== 'TimeoutError';
    console.error(error);
  }
  showStatus();
  setTimeout(poll, 1000);
}

setText('example', `printf 'key,value\\napi,12.5\\napi,31\\n' | curl --data-binary @- ${new URL('samples', location.href)}`);
setInterval(showStatus, 1000);
poll();
