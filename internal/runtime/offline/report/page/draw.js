// What every drawing uses: elements, canvases, numbers in words, and axes.

const byId = id => document.getElementById(id);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const PENS = ["first", "second", "third"];

function element(tag, parent, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

// A cleared context that draws in CSS pixels.
function surface(canvas) {
  const width = canvas.clientWidth;
  const height = canvas.clientHeight;
  const g = canvas.getContext("2d");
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

// A number that is never -0.00.
const fixed = (v, decimals) => (Number(v.toFixed(decimals)) + 0).toFixed(decimals);
const figure = v => fixed(v, Math.abs(v) >= 100 || Number.isInteger(v) ? 0 : 2);
const decimalsOf = step => Math.max(0, -Math.floor(Math.log10(step) + 1e-9));

// With no decimals, parts that are zero are left out.
function clock(seconds, decimals) {
  seconds = Number(seconds.toFixed(decimals));
  const hours = Math.floor(seconds / 3600);
  const minutes = Math.floor(seconds / 60) % 60;
  const parts = [];
  if (hours) parts.push(`${hours} h`);
  if (minutes || hours && seconds % 3600) parts.push(`${minutes} min`);
  if (decimals || seconds % 60 || !seconds) parts.push(`${(seconds % 60).toFixed(decimals)} s`);
  return parts.join(" ");
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find(k => k * power >= least * 0.999);
}

function timeStep(least) {
  if (least <= 10) return roundStep(least);
  return [15, 30, 60, 120, 300, 600, 900, 1800, 3600].find(step => step >= least) ?? 3600 * roundStep(least / 3600);
}

// Round values from low to high, at least that far apart if that leaves two: one label alone gives no scale.
function marks(low, high, least, round = roundStep) {
  for (; ; least *= 0.8) {
    const step = round(least);
    const values = [];
    for (let k = Math.ceil(low / step - 1e-9); k * step <= high + step * 1e-9; k++) values.push(k * step);
    if (values.length > 1 || !(high > low)) return { values, decimals: decimalsOf(step) };
  }
}

// Axes draws the grid and its labels, and maps values to pixels. across and up are each [low, high].
class Axes {
  static LEFT = 40;

  constructor(canvas, across, up, { time = true, whole = false, unit = "" } = {}) {
    const { g, width, height } = surface(canvas);
    const left = Axes.LEFT;
    const floor = height - 16;
    const grid = colour("line");
    Object.assign(this, { g, width, floor, across, up });
    Object.assign(g, { fillStyle: colour("faint"), textAlign: "right" });
    const rows = marks(...up, Math.max((up[1] - up[0]) / 4, whole ? 1 : 0));
    for (const v of rows.values) {
      stroke(g, [[left, this.y(v)], [width, this.y(v)]], grid, 1);
      g.fillText(fixed(v, rows.decimals), left - 5, this.y(v));
    }
    const room = time && across[1] > 60 ? 115 : 70; // pixels for a label
    const least = (across[1] - across[0]) * room / Math.max(width - left, room);
    const columns = marks(...across, least, time ? timeStep : roundStep);
    g.textAlign = "center";
    let free = 0;
    for (const v of columns.values) {
      const text = time ? clock(v, columns.decimals) : `${fixed(v, columns.decimals)} ${unit}`;
      const half = g.measureText(text).width / 2;
      const x = clamp(this.x(v), free + half, width - half);
      stroke(g, [[this.x(v), 0], [this.x(v), floor]], grid, 1);
      if (x - half < free - 1) continue;
      g.fillText(text, x, floor + 9);
      free = x + half + 6;
    }
    g.beginPath();
    g.rect(left, 0, width, floor);
    g.clip();
  }

  x(v) {
    return Axes.LEFT + (v - this.across[0]) / (this.across[1] - this.across[0]) * (this.width - Axes.LEFT);
  }

  y(v) {
    return this.floor - 4 - (v - this.up[0]) / (this.up[1] - this.up[0]) * (this.floor - 11);
  }
}

// A figure with a title, a key for each line, and a canvas. The caption's height never depends on its text.
function figureIn(parent, title, lines) {
  const box = element("figure", parent, lines.some(line => line.label) ? "labelled" : "");
  const caption = element("figcaption", box);
  element("b", caption, "", title).title = title;
  const keys = element("span", caption, "keys");
  const readouts = lines.map(line => {
    element("i", keys, `key ${line.pen}`);
    return element("span", keys, "", line.label);
  });
  const plot = element("div", box, "plot");
  const canvas = element("canvas", plot);
  Object.assign(canvas, { role: "img", ariaLabel: `Chart: ${title}` });
  return { readouts, plot, canvas };
}
