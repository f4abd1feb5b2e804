// Numbers as the page prints them.
const SHORT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const whole = new Intl.NumberFormat('en').format;

export function number(value) {
  if (value === null || value === undefined) return '–';
  const size = Math.abs(value);
  return size >= 1e15 || (size > 0 && size < 1e-3) ? value.toExponential(1).replace(/(\.0)?e\+?/, 'e') : SHORT.format(value);
}

export function duration(seconds) {
  if (seconds < 180) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
