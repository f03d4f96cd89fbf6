const byId = id => document.getElementById(id), charts = [];
const chart = (parent, ...rest) => charts.push(new Chart(byId(parent), ...rest));
const skeleton = new Skeleton(byId("skeleton"));

["Forward velocity (m/s)", "Leftward velocity (m/s)", "Yaw rate (rad/s)"].forEach((title, i) => chart("velocity", title,
  [{ column: `commanded${i}`, label: "commanded" }, { column: `estimated${i}`, label: i < 2 ? "estimated" : "measured" }], { span: 0.2 }));
data.robot.joints.forEach((joint, i) => {
  const has = column => `${column}${i}` in overview.columns, pair = (...columns) => columns.map(column => ({ column: `${column}${i}` }));
  if (has("position")) chart("positions", joint.name, pair("target", "position"), { span: 0.1, limits: [joint.min_rad, joint.max_rad] });
  if (has("speed")) {
    const most = joint.max_velocity_rad_s;
    chart("positions", `${joint.name} (rad/s)`, pair("target_speed", "speed"), { span: 1, limits: [-most, most] });
  }
  const asked = has("target_torque") ? [{ column: `target_torque${i}`, label: "asked" }] : [];
  chart("torques", joint.name, [...asked, { column: `torque${i}`, pen: "third" }], { span: joint.max_torque_nm / 20, limits: [-joint.max_torque_nm, joint.max_torque_nm] });
});
const counted = (title, labels) => chart("health", title, Object.entries(labels).map(([column, label]) => ({ column, label })), { span: 1, counts: true });
counted("Clamped ticks", { range_clamp: "range", torque_clamp: "torque" });
counted("Link", { link_errors: "errors", no_state: "no good state" });
counted("Ticks", { missed: "missed", bad_action: "bad action" });
for (const [column, title, span, limits = []] of [
  ["tilt", "Tilt (rad)", 0.1, [data.maxTilt]], ["delay", "Sense to command (ms)", 1], ["temperature", "Hottest motor (°C)", 10], ["voltage", "Battery (V)", 1],
]) {
  if (overview.band(column)[0].some(v => v > 0)) chart("health", title, [{ column, pen: "second" }], { span, limits });
}
data.externals.forEach(({ name, maxAge }, i) => {
  chart("health", name, [{ column: `external_low${i}`, label: "lowest" }, { column: `external_high${i}`, label: "highest" }], { span: 0.1 });
  chart("health", `Age of ${name} (ms)`, [{ column: `external_age${i}`, pen: "second" }], { span: 20, limits: [maxAge] });
});

const words = mode => data.modes[mode]?.replaceAll("_", " ") ?? "no data";

function drawTimeline() {
  const { g, width, height } = surface(byId("timeline")), modes = overview.band("mode")[0];
  const x = slot => 2 + slot / data.slots * (width - 4), xOfRow = row => x(Math.min(row * overview.stride, data.slots));
  g.textAlign = "center";
  for (let from = 0, to = 1; from < modes.length; from = to++) {
    while (modes[to] === modes[from]) to++;
    if (Number.isNaN(modes[from])) continue;
    const left = xOfRow(from), wide = xOfRow(to) - left, label = words(modes[from]);
    g.fillStyle = colour(data.modes[modes[from]]);
    g.fillRect(left, 5, Math.max(wide, 1), height - 10);
    g.fillStyle = "#fff";
    if (g.measureText(label).width + 8 < wide) g.fillText(label, left + wide / 2, height / 2);
  }
  Object.assign(g, { fillStyle: colour("card"), globalAlpha: 0.6 });
  g.fillRect(0, 0, x(view.from), height);
  g.fillRect(x(view.to), 0, width, height);
  g.globalAlpha = 1;
  for (const slot of data.faults) stroke(g, [[x(slot), 0], [x(slot), height]], colour("bad"), 3);
}

function seek(slot) {
  byId("scrubber").value = view.cursor = clamp(Math.round(slot), 0, data.slots - 1);
  byId("now").textContent = clock(view.cursor * data.period, data.period < 0.01 ? 3 : 2);
  byId("mode").textContent = words(heldAt("mode", view.cursor));
  for (const c of charts) c.showCursor();
  skeleton.draw();
}

function zoom(from, to) {
  view.from = clamp(from, 0, Math.max(data.slots - 5, 0));
  view.to = clamp(to, Math.min(view.from + 5, data.slots), data.slots);
  byId("whole").disabled = view.to - view.from === data.slots;
  drawTimeline();
  for (const c of charts) c.draw();
  seek(view.cursor);
}

let frame = null;

// Playing goes round and round the slots in view.
function play() {
  let last = null, slot = view.cursor;
  const step = now => {
    if (Math.round(slot) !== view.cursor) slot = view.cursor;
    slot += (now - (last ?? now)) / 1000 * byId("speed").value / data.period;
    if (slot < view.from || slot > view.to - 1) slot = view.from;
    last = now;
    seek(slot);
    frame = requestAnimationFrame(step);
  };
  frame = frame === null ? requestAnimationFrame(step) : cancelAnimationFrame(frame) ?? null;
  byId("play").textContent = frame === null ? "Play" : "Pause";
}

for (const button of document.querySelectorAll("[data-at]")) {
  button.onclick = () => {
    const slot = view.cursor = Math.round(button.dataset.at / data.period), s = seriesOver(slot, slot + 1);
    zoom(Math.max(slot - 150 * s.stride, s.first), Math.min(slot + 50 * s.stride, s.end));
    document.querySelector(".tiles").scrollIntoView({ behavior: "smooth" });
  };
}
byId("scrubber").max = data.slots - 1;
byId("scrubber").oninput = e => seek(Number(e.target.value));
byId("play").onclick = play;
byId("whole").onclick = () => zoom(0, data.slots);
const redraw = () => zoom(view.from, view.to);
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
redraw();
