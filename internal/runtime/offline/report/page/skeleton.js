// Skeleton draws the robot at the cursor's time, from a camera that the user can turn.
class Skeleton {
  constructor(canvas) {
    this.canvas = canvas;
    this.bodies = data.robot.bodies ?? [];
    this.feet = data.robot.feet ?? [];
    this.azimuth = 0.55;
    this.elevation = 0.3;

    // The trunk is a box through the joints that hang from it.
    const hips = this.bodies.filter(b => b.parent === 0).map(b => b.origin.position_m);
    const reach = axis => Math.max(0.03, ...hips.map(p => Math.abs(p[axis])));
    const half = hips.length ? [reach(0), reach(1), reach(0) / 5] : [0.2, 0.08, 0.04];
    this.corners = [0, 1, 2, 3, 4, 5, 6, 7].map(i => half.map((v, axis) => i >> axis & 1 ? v : -v));
    const limbsAtZero = this.limbs(this.frames(about([0, 0, 1], 0), () => 0));
    this.size = Math.max(half[0] * 2, ...limbsAtZero.map(l => Math.hypot(...l.to)));

    canvas.onpointerdown = e => e.button === 0 && canvas.setPointerCapture(e.pointerId);
    canvas.onpointermove = e => {
      // A finger that goes up or down is scrolling.
      if (canvas.hasPointerCapture(e.pointerId)) this.turn(e.movementX, e.pointerType === "touch" ? 0 : e.movementY);
    };
    canvas.onkeydown = e => {
      const drag = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] }[e.key];
      if (!drag || e.altKey) return;
      e.preventDefault();
      this.turn(...drag);
    };
  }

  // Moves the camera as a drag of that many pixels does.
  turn(right, down) {
    const PIXELS_PER_RADIAN = 120;
    const STEEPEST = 1.5; // rad, just short of looking straight down
    this.azimuth -= right / PIXELS_PER_RADIAN;
    this.elevation = clamp(this.elevation + down / PIXELS_PER_RADIAN, 0, STEEPEST);
    this.draw();
  }

  frames(turn, angleOf) {
    const frames = [{ turn, at: [0, 0, 0] }];
    for (const body of this.bodies.slice(1)) {
      const parent = frames[body.parent];
      frames.push({
        at: place(parent, body.origin.position_m),
        turn: multiply(multiply(parent.turn, body.origin.rotation), about(body.axis, angleOf(body.joint))),
      });
    }
    return frames;
  }

  // Each limb runs from a joint to the next joint, or to a foot.
  limbs(frames) {
    const limb = (body, to, foot) => ({ from: frames[body].at, to, foot, joint: this.bodies[body].joint });
    return [
      ...this.bodies.flatMap((b, i) => b.parent > 0 ? [limb(b.parent, frames[i].at)] : []),
      ...this.feet.map(f => ({
        ...limb(f.body, place(frames[f.body], f.sphere.center_m), f.sphere),
        rim: f.wheel && this.rim(frames[f.body], f),
      })),
    ];
  }

  // A wheel's outline. Its first point turns with the wheel, and has the spoke.
  rim(frame, { body, sphere }) {
    const axis = this.bodies[body].axis;
    const least = Math.min(...axis.map(Math.abs));
    const other = [0, 1, 2].map(i => Number(i === axis.findIndex(v => Math.abs(v) === least)));
    const across = add(other, axis.map(v => -v * dot(axis, other)));
    const spoke = across.map(v => v * sphere.radius_m / Math.hypot(...across));
    const SIDES = 24;
    const turned = i => apply(about(axis, 2 * Math.PI * i / SIDES), spoke);
    return Array.from({ length: SIDES + 1 }, (_, i) => place(frame, add(sphere.center_m, turned(i))));
  }

  // The camera looks at a robot that has this heading, and is this tall above this ground. project gives a point's
  // place in pixels, and its depth. The factors leave a margin around the robot, and give a mild perspective.
  camera(width, height, heading, ground, tall) {
    const a = heading + this.azimuth;
    const e = this.elevation;
    const zoom = Math.min(width / 1.75 / this.size, height / 1.55 / tall);
    const right = [Math.cos(a), Math.sin(a), 0];
    const up = [-Math.sin(a) * Math.sin(e), Math.cos(a) * Math.sin(e), Math.cos(e)];
    const away = [-Math.sin(a) * Math.cos(e), Math.cos(a) * Math.cos(e), -Math.sin(e)];
    const project = point => {
      const p = add(point, [0, 0, -ground - tall * 0.4]);
      const depth = dot(p, away);
      const scale = zoom / Math.max(1 + depth / (5 * this.size), 0.1);
      return [width / 2 + dot(p, right) * scale, height / 2 - dot(p, up) * scale, depth];
    };
    return { project, zoom, away };
  }

  draw() {
    const { g, width, height } = surface(this.canvas);
    const held = name => heldAt(name, view.cursor);
    Object.assign(g, { lineCap: "round", textAlign: "center", fillStyle: colour("faint") });
    const quaternion = [0, 1, 2, 3].map(i => held(`quaternion${i}`));
    if (quaternion.some(Number.isNaN)) return g.fillText("No state at this time", width / 2, height / 2);
    if (!this.bodies.length) g.fillText("The robot has no URDF, so only its attitude is shown", width / 2, 20);

    const turn = fromQuaternion(quaternion);
    const frames = this.frames(turn, j => held(`pose${j}`) || 0);
    const limbs = this.limbs(frames);
    const corners = this.corners.map(c => place(frames[0], c));
    const bottom = l => l.to[2] - (l.foot?.radius_m ?? 0);
    const ground = Math.min(...corners.map(c => c[2]), ...limbs.map(bottom));

    // The camera keeps its bearing to the robot, and stays put unless the robot rears up.
    const tall = Math.max(this.size * 0.9, ...[...corners, ...limbs.map(l => l.to)].map(p => p[2] - ground));
    const { project, zoom, away } = this.camera(width, height, Math.atan2(turn[1][0], turn[0][0]), ground, tall);

    // With no terrain in the log, the ground is taken to be level, and to touch the robot's lowest point.
    const basePlace = () => [0, 1, 2].map(i => held(`metres${i}`) + held(`place${i}`));
    const terrain = data.terrain && new Terrain(data.terrain, basePlace());
    const under = p => terrain ? terrain.under(p) : ground;
    const scene = { g, project, thick: this.size * zoom / 32, shadow: p => project([p[0], p[1], under(p)]) };
    if (terrain) terrain.draw(scene, this.size * 2.5);
    else this.drawGround(scene, ground, [held("place0"), held("place1")]);
    g.globalAlpha = 0.07;
    for (const l of limbs) stroke(g, [l.from, l.to].map(scene.shadow), colour("ink"), scene.thick);
    stroke(g, [0, 1, 3, 2, 0].map(i => scene.shadow(corners[i])), "transparent", 0);
    Object.assign(g, { fillStyle: colour("ink") }).fill();
    g.globalAlpha = 1;

    // The far side's legs, the trunk, then the near side's.
    const left = turn.map(row => row[1]);
    const far = l => dot(l.from, left) * dot(away, left) > 0;
    const touching = l => bottom(l) - under(l.to) < this.size / 60;
    const legs = side => limbs.filter(l => far(l) === side).map(l => this.limb(scene, l, touching(l)));
    for (const parts of [legs(true), this.trunk(scene, corners), legs(false)]) {
      for (const part of parts.sort((p, q) => q.depth - p.depth)) part.draw();
    }
  }

  drawGround({ g, project }, ground, travelled) {
    const cell = 1 / Math.max(1, Math.round(4 / this.size));
    const radius = this.size * 1.5;
    const n = Math.ceil(radius / cell);
    const pen = colour("faint");
    const [dx, dy] = travelled.map(v => v % cell);
    for (let i = -n; i <= n; i++) {
      for (let j = -n; j <= n; j++) {
        const x = i * cell - dx;
        const y = j * cell - dy;
        g.globalAlpha = 0.5 * Math.max(1 - Math.hypot(x, y) / radius, 0);
        stroke(g, [[x + cell, y], [x, y], [x, y + cell]].map(p => project([...p, ground])), pen, 1);
      }
    }
  }

  trunk({ g, project }, corners) {
    const FRONT = 1;
    const faces = [[0, 2, 6, 4], [1, 3, 7, 5], [0, 1, 5, 4], [2, 3, 7, 6], [0, 1, 3, 2], [4, 5, 7, 6]];
    return faces.map((face, i) => {
      const points = [...face, face[0]].map(k => project(corners[k]));
      return {
        depth: (points[0][2] + points[2][2]) / 2,
        draw() {
          stroke(g, points, colour("faint"), 1.5);
          Object.assign(g, { fillStyle: colour(i === FRONT ? "first" : "line"), globalAlpha: 0.85 }).fill();
          g.globalAlpha = 1;
        },
      };
    });
  }

  limb({ g, project, thick }, limb, touching) {
    const from = project(limb.from);
    const to = project(limb.to);
    const joint = data.robot.joints[limb.joint];
    const torques = () => valuesAt(`torque${limb.joint}`, view.cursor).map(Math.abs);
    const torque = joint ? Math.max(...torques()) / joint.max_torque_nm : 0; // as a share of the limit
    const disc = (p, radius, fill) => {
      g.beginPath();
      g.arc(p[0], p[1], radius, 0, 2 * Math.PI);
      Object.assign(g, { fillStyle: colour(fill), strokeStyle: colour("ink"), lineWidth: 1.5 }).fill();
      g.stroke();
    };
    return {
      depth: (from[2] + to[2]) / 2,
      draw() {
        stroke(g, [from, to], colour("card"), thick + 2);
        stroke(g, [from, to], colour("second"), thick);
        g.globalAlpha = clamp(2 * (torque || 0) - 1, 0, 1); // it reddens from half of the limit
        stroke(g, [from, to], colour("bad"), thick);
        g.globalAlpha = 1;
        if (limb.rim) {
          stroke(g, limb.rim.map(project), colour(touching ? "ink" : "faint"), thick * 0.5);
          stroke(g, [to, project(limb.rim[0])], colour("faint"), 1.5);
        }
        disc(from, thick * 0.6, "card");
        disc(to, thick * (limb.foot ? 0.8 : 0.6), limb.foot && touching ? "ink" : "card");
      },
    };
  }
}
