// Time is counted in slots: periods since the log's first tick. The page covers data.first up to data.end.

// Reads little-endian floats of half precision.
function unpack(base64) {
  const bytes = atob(base64);
  const values = new Float32Array(bytes.length / 2);
  for (let i = 0; i < values.length; i++) {
    const half = bytes.charCodeAt(2 * i) | bytes.charCodeAt(2 * i + 1) << 8;
    const exponent = half >> 10 & 31;
    const fraction = half & 1023;
    let size = (1024 + fraction) * 2 ** (exponent - 25);
    if (exponent === 0) size = fraction * 2 ** -24; // subnormal
    if (exponent === 31) size = NaN;
    values[i] = half >> 15 ? -size : size;
  }
  return values;
}

class Series {
  constructor(packed) {
    Object.assign(this, packed, { end: packed.first + packed.rows * packed.stride, unpacked: new Map() });
  }

  // A column's lowest and highest values.
  band(name) {
    if (!this.unpacked.has(name)) {
      const [low, high = low] = this.columns[name].map(unpack);
      this.unpacked.set(name, [low, high]);
    }
    return this.unpacked.get(name);
  }

  row(slot) {
    return Math.floor((slot - this.first) / this.stride);
  }
}

const allSeries = data.series.map(s => new Series(s));
const overview = allSeries.at(-1);

// The finest series that covers the slots from one up to the other.
const seriesOver = (from, to) => allSeries.find(s => s.first <= from && to <= s.end) ?? overview;

// A column's value at a slot or, for a band of several ticks, its two ends.
function valuesAt(name, slot) {
  const s = seriesOver(slot, slot + 1);
  return s.band(name).map(values => values[s.row(slot)]);
}

// The last value at or shortly before a slot, which bridges missed ticks.
function heldAt(name, slot) {
  const s = seriesOver(slot, slot + 1);
  const values = s.band(name)[1];
  const row = s.row(slot);
  const LONGEST_GAP = 25; // rows: half a second at the usual rate
  for (let i = row; i >= 0 && i > row - LONGEST_GAP; i--) {
    if (Number.isFinite(values[i])) return values[i];
  }
  return NaN;
}
