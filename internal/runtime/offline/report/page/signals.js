// signals has all that a Chart can draw, by the names that the page's links use.
const signals = new Map();

// A line whose column the log lacks is left out, and so is a signal with no line.
function addSignal(name, title, lines, options) {
  lines = lines.map((line, i) => ({ pen: PENS[i], ...line })).filter(line => line.column in overview.columns);
  if (lines.length) signals.set(name, { title, lines, ...options });
}

const alone = column => [{ column, pen: "second" }];
const hasValues = column => overview.band(column)[1].some(v => v > 0);

["Forward velocity (m/s)", "Leftward velocity (m/s)", "Yaw rate (rad/s)"].forEach((title, i) => {
  const sensed = { column: `estimated${i}`, label: i < 2 ? data.source : "measured" };
  const lines = `true${i}` in overview.columns
    ? [{ ...sensed, pen: "third", faint: true }, { column: `true${i}`, label: "true", pen: "second" }]
    : [sensed];
  addSignal(`velocity${i}`, title, [{ column: `commanded${i}`, label: "commanded" }, ...lines], { span: 0.2 });
});
addSignal("attitude", "Attitude (rad)",
  [{ column: "roll", label: "roll (right down)" }, { column: "pitch", label: "pitch (nose down)" }], { span: 0.1 });
addSignal("tilt", "Tilt (rad)", alone("tilt"), { span: 0.1, limits: [data.maxTilt] });
if (hasValues("height")) addSignal("height", "Base above the lowest foot (m)", alone("height"), { span: 0.05 });

data.robot.joints.forEach((joint, i) => {
  const add = (column, what, target, options) => {
    const label = `${target}${i}` in overview.columns ? "actual" : "";
    const lines = [{ column: `${target}${i}`, label: "sent" }, { column: `${column}${i}`, label }];
    addSignal(`${column}${i}`, `${joint.name} ${what}`, lines, options);
  };
  const speed = joint.max_velocity_rad_s;
  const torque = joint.max_torque_nm;
  add("position", "position (rad)", "target", { span: 0.1, limits: [joint.min_rad, joint.max_rad] });
  add("speed", "speed (rad/s)", "target_speed", { span: 1, limits: [-speed, speed] });
  add("torque", "torque (N·m)", "target_torque", { span: torque / 20, limits: [-torque, torque] });
  add("action", "action", "none", { span: 0.1 });
});

const COUNTS = {
  range_clamp: "Range clamps", torque_clamp: "Torque clamps", bad_action: "Bad actions",
  link_errors: "Link errors", no_state: "Ticks with no good state", missed: "Missed ticks",
};
for (const [name, title] of Object.entries(COUNTS)) addSignal(name, title, alone(name), { span: 1, counts: true });

const HEALTH = {
  delay: ["Sense to command (ms)", 1], temperature: ["Hottest motor (°C)", 10], voltage: ["Battery (V)", 1],
};
for (const [name, [title, span]] of Object.entries(HEALTH)) {
  if (hasValues(name)) addSignal(name, title, alone(name), { span });
}

data.externals.forEach(({ name, maxAge }, i) => {
  const ends = [{ column: `external_low${i}`, label: "lowest" }, { column: `external_high${i}`, label: "highest" }];
  addSignal(`external${i}`, name, ends, { span: 0.1 });
  addSignal(`external_age${i}`, `Age of ${name} (ms)`, alone(`external_age${i}`), { span: 20, limits: [maxAge] });
});
