// This puts the charts into the page's sections, and wires its links.

const skeleton = new Skeleton(byId("skeleton"));
const sections = new Map(); // the charts in each, by its id
const charts = () => [...sections.values()].flat();

const named = names => names.map(name => signals.get(name)).filter(Boolean);

function fill(id, shown) {
  byId(id).replaceChildren();
  sections.set(id, shown.map(signal => new Chart(byId(id), signal)));
}

const VELOCITY = "velocity0 velocity1 velocity2";
const BODY = "attitude tilt height";
const picker = byId("picker");
const linked = new Option("Related signals");
picker.add(new Option("Velocity", VELOCITY));
picker.add(new Option("Attitude and height", BODY));
data.robot.joints.forEach((joint, i) => picker.add(new Option(joint.name, `position${i} speed${i} torque${i}`)));

function putBesideRobot(names) {
  linked.remove();
  const listed = [...picker.options].some(option => option.value === names);
  if (!listed) {
    linked.value = names;
    picker.add(linked);
  }
  picker.value = names;
  // Where the log lacks a signal, a velocity takes its place.
  fill("beside", named([...new Set(`${names} ${VELOCITY}`.split(" "))]).slice(0, 3));
}

function showJoints(tab) {
  for (const other of document.querySelectorAll("[data-joints]")) {
    other.ariaPressed = other === tab;
    byId(`about-${other.dataset.joints}`).hidden = other !== tab;
  }
  fill("joints", data.robot.joints.map(({ name }, i) => {
    const signal = signals.get(`${tab.dataset.joints}${i}`);
    // A wheel has no position to speak of.
    return signal ? { ...signal, title: name } : { ...signals.get(`speed${i}`), title: `${name} (rad/s)` };
  }));
}

view.onZoom = () => {
  drawTimeline();
  for (const chart of charts()) chart.draw();
  const command = byId("range-command");
  if (command) {
    const from = Math.floor(view.from * data.period);
    const to = Math.ceil(view.to * data.period);
    command.textContent = `trot report ${data.name} --from ${from}s --to ${to}s -o ${from}-${to}.html`;
  }
};
view.onSeek = () => {
  showTime();
  byId("mode").textContent = modeName(heldAt("mode", view.cursor));
  for (const chart of charts()) chart.showCursor();
  skeleton.draw();
};

const evidence = [...document.querySelectorAll(".evidence")].flatMap((box, i) =>
  (data.evidence[i] ?? []).filter(plot => plot.x?.length).map(plot => new Evidence(box, plot)));

function redraw() {
  for (const plot of evidence) plot.draw();
  view.show(view.from, view.length);
}

for (const link of document.querySelectorAll("[data-at]")) {
  link.onclick = () => {
    pause();
    if (link.dataset.signals) putBesideRobot(link.dataset.signals);
    view.visit(Math.round(link.dataset.at / data.period));
    byId("player").scrollIntoView();
    slider.focus({ preventScroll: true });
  };
}
for (const tab of document.querySelectorAll("[data-joints]")) {
  tab.onclick = () => {
    showJoints(tab);
    redraw();
  };
}
picker.onchange = () => {
  putBesideRobot(picker.value);
  redraw();
};
listenToTimeline();
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);

putBesideRobot(data.signals);
fill("body", named(`${VELOCITY} ${BODY}`.split(" ")));
showJoints(document.querySelector("[data-joints]"));
const externals = [...signals.keys()].filter(name => name.startsWith("external"));
fill("health", named([...Object.keys(COUNTS), ...Object.keys(HEALTH), ...externals]));
redraw();
