// What all charts share: the slots in view, and the one under the cursor.
const view = { from: 0, to: data.slots, cursor: data.start };

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function element(tag, parent, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

// A cleared context that draws in CSS pixels.
function surface(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight, g = canvas.getContext("2d");
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  g.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(g, { font: "11px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
  return { g, width, height };
}

function stroke(g, points, style, lineWidth) {
  g.beginPath();
  for (const [x, y] of points) g.lineTo(x, y);
  Object.assign(g, { strokeStyle: style, lineWidth }).stroke();
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find(k => k * power >= least * 0.999);
}

function timeStep(least) {
  if (least <= 10) return roundStep(least);
  return [15, 30, 60, 120, 300, 600, 900, 1800, 3600].find(step => step >= least) ?? 3600 * roundStep(least / 3600);
}

const decimalsOf = step => Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
const figure = v => Math.abs(v) >= 100 || Number.isInteger(v) ? v.toFixed(0) : v.toFixed(2);

const LEFT = 38, BOTTOM = 16, PENS = ["first", "second", "third"];

// lines are {column, label, pen}. options are span, the least height of the scale; limits, which are
// dashed where they are near; and counts, for columns that count events.
class Chart {
  constructor(parent, title, lines, options) {
    Object.assign(this, { lines, limits: [], ...options });
    const box = element("figure", parent), caption = element("figcaption", box);
    element("b", caption, "", title);
    this.readouts = lines.map((line, i) => {
      const item = element("span", caption);
      element("i", item, `key ${line.pen ??= PENS[i]}`);
      return element("span", item);
    });
    this.plot = element("div", box, "plot");
    this.canvas = element("canvas", this.plot);
    this.cursor = element("i", this.plot, "cursor");
    this.listen(element("i", this.plot, "brush"));
  }

  x(slot) {
    return LEFT + (slot - view.from) / (view.to - view.from) * (this.width - LEFT);
  }

  listen(brush) {
    const slotOf = e => clamp(Math.round(view.from + (e.offsetX - LEFT) / (this.width - LEFT) * (view.to - view.from)), view.from, view.to - 1);
    let start = null;
    const span = e => [Math.min(start, slotOf(e)), Math.max(start, slotOf(e))];
    const release = () => { start = null; brush.style.width = 0; };
    this.plot.onpointerdown = e => {
      this.plot.setPointerCapture(e.pointerId);
      seek(start = slotOf(e));
    };
    this.plot.onpointermove = e => {
      if (start === null) return;
      const [from, to] = span(e).map(slot => this.x(slot));
      Object.assign(brush.style, { left: `${from}px`, width: `${to - from}px` });
    };
    this.plot.onpointerup = e => {
      const [from, to] = span(e);
      if (start !== null && this.x(to) - this.x(from) > 5) zoom(from, to + 1);
      release();
    };
    this.plot.onpointercancel = release;
    this.plot.ondblclick = () => zoom(0, data.slots);
  }

  // A line's points in view, at most one for each pixel, as runs between holes.
  runs(line, s) {
    const [lows, highs] = s.band(line.column), first = Math.max(s.row(view.from), 0), last = Math.min(s.row(view.to), s.rows - 1);
    const group = Math.max(1, Math.round((last - first) / this.width)), runs = [[]];
    for (let row = first; row <= last; row += group) {
      let low = Infinity, high = -Infinity;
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
    let low = this.counts ? 0 : Infinity, high = -low;
    for (const p of points) [low, high] = [Math.min(low, p.low), Math.max(high, p.high)];
    if (low > high) low = high = 0;
    const reach = (high - low) / 2;
    for (const limit of this.limits) if (limit > low - reach && limit < high + reach) [low, high] = [Math.min(low, limit), Math.max(high, limit)];
    const lack = Math.max(this.span - (high - low), 0);
    const below = low >= 0 ? Math.min(lack / 2, low) : lack / 2;
    return [low - below, high + lack - below];
  }

  draw() {
    const { g, width, height } = surface(this.canvas), floor = height - BOTTOM;
    this.width = width;
    const s = seriesOver(view.from, view.to), lines = this.lines.map(line => this.runs(line, s));
    const [low, high] = this.scale(lines.flat(2)), y = v => floor - 4 - (v - low) / (high - low) * (floor - 11);
    this.axes(g, floor, low, high, y);
    if (this.counts && !lines.flat(2).some(p => p.high > 0)) g.fillText("none", (LEFT + width) / 2, floor / 2);
    g.beginPath();
    g.rect(LEFT, 0, width, floor);
    g.clip();
    g.setLineDash([4, 3]);
    for (const limit of this.limits) stroke(g, [[LEFT, y(limit)], [width, y(limit)]], colour("faint"), 1);
    g.setLineDash([]);
    for (const slot of data.faults) stroke(g, [[this.x(slot), 0], [this.x(slot), floor]], colour("bad"), 1.5);
    lines.forEach((runs, i) => {
      const pen = g.fillStyle = colour(this.lines[i].pen);
      for (const run of runs) {
        if (this.counts) {
          g.globalAlpha = 0.75;
          for (const p of run) if (p.high > 0) g.fillRect(p.x - 1, y(p.high), 2, y(0) - y(p.high));
          continue;
        }
        g.globalAlpha = 0.9;
        if (run.length === 1) g.fillRect(run[0].x - 1, y(run[0].high) - 1, 2, y(run[0].low) - y(run[0].high) + 2);
        stroke(g, [...run.map(p => [p.x, y(p.high)]), ...run.map(p => [p.x, y(p.low)]).reverse()], pen, 1.2);
        g.globalAlpha = 0.3;
        g.fill();
      }
    });
  }

  axes(g, floor, low, high, y) {
    const grid = colour("line"), step = Math.max(roundStep((high - low) / 4), this.counts ? 1 : 0);
    Object.assign(g, { fillStyle: colour("faint"), textAlign: "right" });
    for (let k = Math.ceil(low / step); k * step <= high; k++) {
      stroke(g, [[LEFT, y(k * step)], [this.width, y(k * step)]], grid, 1);
      g.fillText((k * step + 0).toFixed(decimalsOf(step)), LEFT - 5, y(k * step));
    }
    const seconds = timeStep((view.to - view.from) * data.period * 75 / Math.max(this.width, 75));
    g.textAlign = "center";
    for (let k = Math.ceil(view.from * data.period / seconds); k * seconds <= view.to * data.period; k++) {
      const x = this.x(k * seconds / data.period), text = clock(k * seconds, decimalsOf(seconds));
      stroke(g, [[x, 0], [x, floor]], grid, 1);
      if (x + g.measureText(text).width / 2 < this.width) g.fillText(text, x, floor + 9);
    }
  }

  showCursor() {
    this.cursor.hidden = view.cursor < view.from || view.cursor >= view.to;
    this.cursor.style.left = `${this.x(view.cursor)}px`;
    this.lines.forEach((line, i) => {
      const [low, high] = valuesAt(line.column, view.cursor);
      const text = !Number.isFinite(low) ? "–" : low === high ? figure(low) : `${figure(low)} to ${figure(high)}`;
      this.readouts[i].textContent = `${line.label ?? ""} ${text}`;
    });
  }
}
