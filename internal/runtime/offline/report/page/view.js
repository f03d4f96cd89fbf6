// The view is what the robot, the readouts and the charts share: the slots on show, and the one under the cursor.
// The cursor is always among those slots.
const view = {
  from: data.first,
  to: data.end,
  cursor: clamp(data.start, data.first, data.end - 1),
  // The page sets these. The first is called when the slots on show change, and the second after any change.
  onZoom() {},
  onSeek() {},

  get length() {
    return this.to - this.from;
  },

  // If the cursor would be left outside, it goes to the middle.
  show(from, length) {
    const FEWEST = 5; // slots, so that there is always a line to see
    length = Math.min(Math.max(Math.round(length), FEWEST), data.end - data.first);
    this.from = clamp(Math.round(from), data.first, data.end - length);
    this.to = this.from + length;
    if (this.cursor < this.from || this.cursor >= this.to) this.cursor = this.from + (length >> 1);
    this.onZoom();
    this.onSeek();
  },

  // The slots on show follow a cursor that leaves them.
  seek(slot) {
    this.cursor = clamp(Math.round(slot), data.first, data.end - 1);
    if (this.cursor < this.from || this.cursor >= this.to) this.show(this.cursor - this.length / 2, this.length);
    else this.onSeek();
  },

  zoom(factor) {
    this.show(this.cursor - this.length * factor / 2, this.length * factor);
  },

  // Moves by half of what is on show, and takes the cursor along.
  pan(way) {
    const by = clamp(way * (this.length >> 1), data.first - this.from, data.end - this.to);
    this.cursor += by;
    this.show(this.from + by, this.length);
  },

  whole() {
    this.show(data.first, data.end - data.first);
  },

  // Shows what led up to a slot, as finely as the page has it.
  visit(slot) {
    this.cursor = clamp(slot, data.first, data.end - 1);
    const s = seriesOver(this.cursor, this.cursor + 1);
    const BEFORE = 150, AFTER = 50; // rows: three seconds and one, at the usual rate
    const from = Math.max(this.cursor - BEFORE * s.stride, s.first);
    const to = Math.min(this.cursor + AFTER * s.stride, s.end);
    this.show(from, to - from);
  },
};
