// Vectors are arrays of three, and matrices are arrays of rows. A frame is a place, at, and a rotation, turn.

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const apply = (m, v) => m.map(row => dot(row, v));
const add = (a, b) => a.map((v, i) => v + b[i]);
const multiply = (m, n) => m.map(row => [0, 1, 2].map(j => dot(row, n.map(r => r[j]))));
const place = (frame, point) => add(frame.at, apply(frame.turn, point));

function fromQuaternion(q) {
  const norm = Math.hypot(...q);
  const [w, x, y, z] = norm > 0 ? q.map(v => v / norm) : [1, 0, 0, 0];
  return [
    [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
    [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
    [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)]];
}

const about = (axis, angle) => fromQuaternion([Math.cos(angle / 2), ...axis.map(v => v * Math.sin(angle / 2))]);
