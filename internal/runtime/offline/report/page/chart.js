// Chart draws a signal over the slots in view. A signal has a title and lines of {column, label, pen}. It may have
// span, the least height of its scale; limits, which are dashed where they are near; and counts, if it counts events.
class Chart {
  constructor(parent, signal) {
    Object.assign(this, { limits: [], ...signal }, figureIn(parent, signal.title, signal.lines));
    this.cursor = element("i", this.plot, "cursor");
    this.listen(element("i", this.plot, "brush"));
  }

  x(slot) {
    return Axes.LEFT + (slot - view.from) / view.length * (this.width - Axes.LEFT);
  }

  // Nothing happens until the pointer lifts, since a finger that comes down may be about to scroll.
  listen(brush) {
    const LEAST_DRAG = 8; // pixels
    const slotAt = x => {
      const slot = view.from + (x - Axes.LEFT) / (this.width - Axes.LEFT) * view.length;
      return clamp(Math.round(slot), view.from, view.to - 1);
    };
    let start = null;
    const span = e => [Math.min(start, e.offsetX), Math.max(start, e.offsetX)];
    const release = () => {
      start = null;
      brush.style.width = 0;
    };
    this.plot.onpointerdown = e => {
      if (e.button !== 0 || !e.isPrimary) return release();
      this.plot.setPointerCapture(e.pointerId);
      start = e.offsetX;
    };
    this.plot.onpointermove = e => {
      if (start === null) return;
      const [left, right] = span(e);
      Object.assign(brush.style, { left: `${left}px`, width: `${right - left}px` });
    };
    this.plot.onpointerup = e => {
      if (start === null) return;
      const [left, right] = span(e);
      release();
      if (right - left < LEAST_DRAG) view.seek(slotAt(e.offsetX));
      else view.show(slotAt(left), slotAt(right) + 1 - slotAt(left));
    };
    this.plot.onpointercancel = release;
    this.plot.ondblclick = () => view.whole();
  }

  // A line's points in view, at most one for each pixel, as runs between holes.
  runs(line, s) {
    const [lows, highs] = s.band(line.column);
    const first = Math.max(s.row(view.from), 0);
    const last = Math.min(s.row(view.to), s.rows - 1);
    const group = Math.max(1, Math.round((last - first) / this.width));
    const runs = [[]];
    for (let row = first; row <= last; row += group) {
      let low = Infinity;
      let high = -Infinity;
      for (let i = row; i < row + group && i <= last; i++) {
        if (lows[i] < low) low = lows[i];
        if (highs[i] > high) high = highs[i];
      }
      if (low <= high) runs.at(-1).push({ x: this.x(s.first + row * s.stride), low, high });
      else if (runs.at(-1).length) runs.push([]);
    }
    return runs;
  }

  scale(points) {
    let low = this.counts ? 0 : Infinity;
    let high = -low;
    for (const p of points) {
      low = Math.min(low, p.low);
      high = Math.max(high, p.high);
    }
    if (low > high) low = high = 0;
    const reach = (high - low) / 2;
    for (const limit of this.limits) {
      if (limit > low - reach && limit < high + reach) [low, high] = [Math.min(low, limit), Math.max(high, limit)];
    }
    const lack = Math.max(this.span - (high - low), 0);
    const below = low >= 0 ? Math.min(lack / 2, low) : lack / 2;
    return [low - below, high + lack - below];
  }

  draw() {
    this.width = this.canvas.clientWidth;
    const s = seriesOver(view.from, view.to);
    const lines = this.lines.map(line => this.runs(line, s));
    const points = lines.flat(2);
    const seconds = [view.from * data.period, view.to * data.period];
    const axes = new Axes(this.canvas, seconds, this.scale(points), { whole: this.counts });
    const { g, width, floor } = axes;
    const y = v => axes.y(v);
    if (this.counts ? !points.some(p => p.high > 0) : !points.length) {
      g.fillText(this.counts ? "none" : "no value at this time", (Axes.LEFT + width) / 2, floor / 2);
    }
    g.setLineDash([4, 3]);
    for (const limit of this.limits) stroke(g, [[Axes.LEFT, y(limit)], [width, y(limit)]], colour("faint"), 1);
    g.setLineDash([]);
    for (const slot of data.marks) stroke(g, [[this.x(slot), 0], [this.x(slot), floor]], colour("bad"), 1.5);
    // The first line is the target, which a wide band would bury, so it goes on top.
    [...lines.keys()].map(i => (i + 1) % lines.length).forEach(i => {
      const pen = colour(this.lines[i].pen);
      g.fillStyle = pen;
      for (const run of lines[i]) {
        if (this.counts) {
          for (const p of run) if (p.high > 0) g.fillRect(p.x - 1, y(p.high), 2, y(0) - y(p.high));
          continue;
        }
        g.globalAlpha = this.lines[i].faint ? 0.55 : 0.9;
        if (run.length === 1) g.fillRect(run[0].x - 1, y(run[0].high) - 1, 2, y(run[0].low) - y(run[0].high) + 2);
        stroke(g, [...run.map(p => [p.x, y(p.high)]), ...run.map(p => [p.x, y(p.low)]).reverse()], pen, 1.2);
        g.globalAlpha = 0.3;
        g.fill();
      }
    });
  }

  showCursor() {
    this.cursor.style.left = `${this.x(view.cursor)}px`;
    this.lines.forEach((line, i) => {
      const [low, high] = valuesAt(line.column, view.cursor).map(v => Number.isFinite(v) ? figure(v) : "–");
      this.readouts[i].textContent = `${line.label ?? ""} ${low === high ? low : `${low}…${high}`}`;
    });
  }
}
