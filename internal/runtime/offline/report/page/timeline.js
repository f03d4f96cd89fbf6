// The bar that stays at the top: the timeline of modes, playing, and the buttons and keys that move the view.

const modeName = mode => data.modes[mode]?.replaceAll("_", " ") ?? "no data";
const slider = byId("slider");

function drawTimeline() {
  const { g, width, height } = surface(byId("timeline"));
  const modes = overview.band("mode")[0];
  const x = slot => (slot - data.first) / (data.end - data.first) * width;
  const xOfRow = row => x(Math.min(data.first + row * overview.stride, data.end));
  g.textAlign = "center";
  for (let from = 0, to = 1; from < modes.length; from = to++) {
    while (modes[to] === modes[from]) to++;
    if (Number.isNaN(modes[from])) continue;
    const left = xOfRow(from);
    const wide = xOfRow(to) - left;
    const label = modeName(modes[from]);
    g.fillStyle = colour(data.modes[modes[from]]);
    g.fillRect(left, 5, Math.max(wide, 1), height - 10);
    g.fillStyle = "#fff";
    if (g.measureText(label).width + 8 < wide) g.fillText(label, left + wide / 2, height / 2);
  }
  Object.assign(g, { fillStyle: colour("card"), globalAlpha: 0.6 });
  g.fillRect(0, 0, x(view.from), height);
  g.fillRect(x(view.to), 0, width, height);
  g.globalAlpha = 1;
  for (const slot of data.marks) stroke(g, [[x(slot), 0], [x(slot), height]], colour("bad"), 3);
  // A button that is truly disabled would lose the focus.
  const showsAll = view.length === data.end - data.first;
  byId("whole").ariaDisabled = showsAll;
  byId("out").ariaDisabled = showsAll;
  byId("earlier").ariaDisabled = view.from === data.first;
  byId("later").ariaDisabled = view.to === data.end;
}

const timeAt = slot => clock(slot * data.period, data.period < 0.01 ? 3 : 2);

function showTime() {
  slider.ariaValueText = timeAt(view.cursor);
  byId("now").textContent = timeAt(view.cursor);
  slider.ariaValueNow = view.cursor;
  byId("thumb").style.left = `${100 * (view.cursor - data.first) / (data.end - data.first)}%`;
}

let frame = null;

function pause() {
  cancelAnimationFrame(frame);
  frame = null;
  byId("play").textContent = "Play";
}

// Playing goes round and round the slots in view.
function togglePlay() {
  if (frame !== null) return pause();
  let last = null;
  let slot = view.cursor;
  const step = now => {
    if (Math.round(slot) !== view.cursor) slot = view.cursor;
    slot += (now - (last ?? now)) / 1000 * byId("speed").value / data.period;
    if (slot > view.to - 1) slot = view.from;
    last = now;
    view.seek(slot);
    frame = requestAnimationFrame(step);
  };
  frame = requestAnimationFrame(step);
  byId("play").textContent = "Pause";
}

function listenToTimeline() {
  Object.assign(slider, { ariaValueMin: data.first, ariaValueMax: data.end - 1 });
  // The longest time sets the readout's width, so that the timeline keeps its own.
  byId("now").style.width = `${timeAt(data.end).length + 1}ch`;
  const seekTo = e => view.seek(data.first + e.offsetX / slider.clientWidth * (data.end - data.first));
  let start = null;
  slider.onpointerdown = e => {
    if (e.button !== 0) return;
    slider.setPointerCapture(e.pointerId);
    start = e;
    if (e.pointerType === "mouse") seekTo(e);
  };
  slider.onpointermove = e => {
    // A finger that goes up or down is scrolling.
    const sideways = start && Math.abs(e.clientX - start.clientX) > Math.abs(e.clientY - start.clientY) + 4;
    if (sideways || start?.pointerType === "mouse") seekTo(e);
  };
  slider.onpointerup = e => {
    if (start) seekTo(e);
    start = null;
  };
  slider.onpointercancel = () => start = null;

  slider.onkeydown = e => {
    const step = e.shiftKey ? Math.max(Math.round(1 / data.period), 1) : 1;
    const page = Math.ceil(view.length / 20);
    const by = {
      ArrowLeft: -step, ArrowDown: -step, ArrowRight: step, ArrowUp: step,
      PageDown: -page, PageUp: page, Home: -Infinity, End: Infinity,
    }[e.key];
    if (e.altKey || e.ctrlKey || e.metaKey || by === undefined && e.key !== " ") return;
    e.preventDefault();
    if (by === undefined) togglePlay();
    else view.seek(view.cursor + by);
  };

  const moves = [
    ["earlier", "[,", () => view.pan(-1)], ["later", "].", () => view.pan(1)],
    ["in", "+=", () => view.zoom(1 / 2)], ["out", "-", () => view.zoom(2)], ["whole", "0", () => view.whole()],
  ];
  for (const [id, , move] of moves) byId(id).onclick = move;
  addEventListener("keydown", e => {
    if (e.ctrlKey || e.metaKey || e.target.tagName === "SELECT") return;
    moves.find(([, keys]) => keys.includes(e.key))?.[2]();
  });
  byId("play").onclick = togglePlay;
}
