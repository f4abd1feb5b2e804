// Measures what a reader of the page would see. It runs before the page's scripts, and notes the text drawn on each canvas.
const drawn = {};
const { fillText, scale } = CanvasRenderingContext2D.prototype;

// The page scales a canvas once, each time that it has cleared it.
CanvasRenderingContext2D.prototype.scale = function (...factors) {
  drawn[this.canvas.id] = [];
  scale.apply(this, factors);
};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y, maxWidth) {
  const width = Math.min(this.measureText(text).width, maxWidth ?? Infinity);
  const left = x - width * { right: 1, center: 0.5 }[this.textAlign];
  drawn[this.canvas.id].push({ text, left, right: left + width, top: y - 5, bottom: y + 5 });
  fillText.call(this, text, x, y, maxWidth);
};

/** Returns the colours in one column of the heat map's pixels, or in one row. */
function pixels(x, y, width, height) {
  const { data } = document.getElementById('heat').getContext('2d').getImageData(x, y, width, height);
  return Array.from({ length: width * height }, (_, i) => data.slice(4 * i, 4 * i + 4));
}

window.probe = {
  labels: id => `|${drawn[id].map(label => label.text).join('|')}|`,

  rows: () => [...document.getElementById('keys').rows].map(row => [...row.cells].map(cell => cell.textContent).join('|')).join('\n'),

  /** Names the labels that touch another, or leave their canvas. */
  collisions: () => Object.entries(drawn).flatMap(([id, labels]) => labels.filter(a =>
    a.left < 0 || a.right > document.getElementById(id).clientWidth
    || labels.some(b => a !== b && a.left < b.right + 4 && b.left < a.right + 4 && a.top < b.bottom && b.top < a.bottom)))
    .map(label => label.text).join(', '),

  /** Names the elements that are wider than their box, or reach past the screen. */
  cutOff: () => [...document.querySelectorAll('body, body *')]
    .filter(element => element.clientWidth > 0)
    .filter(element => element.scrollWidth > element.clientWidth + 1 || element.getBoundingClientRect().right > visualViewport.width + 1 || visualViewport.scale !== 1)
    .map(element => `${element.tagName} ${element.textContent.trim().slice(0, 30)}`).join(', '),

  /** Returns the share of the heat map's height that the latest second's samples fill. */
  heatCoverage() {
    const { width, height } = document.getElementById('heat');
    return pixels(width - 15, 0, 1, height).filter(([, , blue, alpha]) => alpha && blue !== 60).length / height;
  },

  /** Counts the marks in the strips for values off the axis. */
  outlierMarks: () => drawn.heat.filter(label => /^[<>≤]/.test(label.text)).map(label =>
    pixels(0, label.top + 5, document.getElementById('heat').width, 1)
      .map(([red, green, blue]) => red === 240 && green === 161 && blue === 58)
      .filter((marked, i, all) => marked && !all[i - 1]).length)
    .reduce((a, b) => a + b, 0),
};
