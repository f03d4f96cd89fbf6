// Evidence draws one of a cause's plots: a few lines over time, or over the size of the flaw.
class Evidence {
  constructor(parent, plot) {
    const lines = plot.series.map((s, i) => ({ ...s, pen: PENS[plot.series.length > 1 ? i % PENS.length : 1] }));
    const title = plot.y_unit ? `${plot.title} (${plot.y_unit})` : plot.title;
    Object.assign(this, { lines, x: plot.x, time: plot.x_label === "time", unit: plot.x_unit });
    this.canvas = figureIn(parent, title, lines).canvas;
  }

  draw() {
    const range = values => {
      const low = Math.min(...values);
      const high = Math.max(...values);
      return high > low ? [low, high] : [low - 1, low + 1];
    };
    const up = range([0, ...this.lines.flatMap(line => line.y)]);
    const axes = new Axes(this.canvas, range(this.x), up, { time: this.time, unit: this.unit });
    for (const line of this.lines) {
      const points = line.y.map((v, i) => [axes.x(this.x[i]), axes.y(v)]);
      // A third line is what the flaw predicts, so it lies on the second.
      axes.g.setLineDash(line.pen === "third" ? [3, 5] : []);
      stroke(axes.g, points, colour(line.pen), 1.5);
      axes.g.fillStyle = colour(line.pen);
      if (!this.time) for (const [x, y] of points) axes.g.fillRect(x - 2, y - 2, 4, 4);
    }
  }
}
