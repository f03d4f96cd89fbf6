// Terrain is a simulated ground, as seen from the base. Its tile repeats along x and y.
class Terrain {
  constructor(tile, base) {
    Object.assign(this, { tile, base });
  }

  // The grid's lines that span a stretch of one axis, each with its distance from the base and its index in the tile.
  lines(axis, from, to) {
    const marks = this.tile["xy"[axis]];
    const period = marks.at(-1) - marks[0];
    const lines = [];
    const turns = at => Math.floor((this.base[axis] + at - marks[0]) / period);
    for (let turn = turns(from); turn <= turns(to) + 1; turn++) {
      lines.push(...marks.slice(0, -1).map((mark, index) => ({ at: mark + turn * period - this.base[axis], index })));
    }
    return lines.slice(Math.max(lines.findLastIndex(l => l.at <= from), 0), lines.findIndex(l => l.at > to) + 1);
  }

  corner(x, y) {
    return [x.at, y.at, this.tile.z[x.index][y.index] - this.base[2]];
  }

  under([x, y]) {
    const [x0, x1] = this.lines(0, x, x);
    const [y0, y1] = this.lines(1, y, y);
    const between = (a, b, at, height) => height(a) + (height(b) - height(a)) * (at - a.at) / (b.at - a.at);
    return between(x0, x1, x, i => between(y0, y1, y, j => this.corner(i, j)[2]));
  }

  // Near faces cover far ones, and steeper ones are shaded darker, so that risers and ramps stand out.
  draw({ g, project }, radius) {
    const xs = this.lines(0, -radius, radius);
    const ys = this.lines(1, -radius, radius);
    const faces = [];
    for (let i = 1; i < xs.length; i++) {
      for (let j = 1; j < ys.length; j++) {
        const corners = [[i - 1, j - 1], [i, j - 1], [i, j], [i - 1, j]].map(([u, v]) => this.corner(xs[u], ys[v]));
        const middle = add(corners[0], corners[2]).map(v => v / 2);
        faces.push({ corners, middle, depth: project([middle[0], middle[1], 0])[2] });
      }
    }
    for (const { corners, middle } of faces.sort((p, q) => q.depth - p.depth)) {
      const fade = Math.max(1 - Math.hypot(middle[0], middle[1]) / radius, 0);
      const steepness = Math.atan2(Math.abs(corners[1][2] - corners[0][2]), corners[1][0] - corners[0][0]);
      const outline = [...corners, corners[0]].map(project);
      stroke(g, outline, "transparent", 0);
      Object.assign(g, { fillStyle: colour("card"), globalAlpha: Math.min(3 * fade, 1) }).fill();
      Object.assign(g, { fillStyle: colour("faint"), globalAlpha: 0.5 * fade * Math.min(steepness, 1) }).fill();
      g.globalAlpha = 0.7 * fade;
      stroke(g, outline, colour("faint"), 1);
    }
  }
}
