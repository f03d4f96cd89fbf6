"""A batch of robots, each with its own gains, delay, mass and floor."""

import copy
from dataclasses import dataclass

import mujoco
import numpy as np

import robot
from robot import Array

# Trot's defaults, so that the policy trains on the actions and commands that it will meet.
FADE_S = 0.5
COMMAND_SLEW = np.array([2.0, 2.0, 4.0])  # per second


@dataclass
class Truth:
    """What the simulator knows, a row per robot. Vectors are in the body frame."""

    velocity: Array
    gyro: Array
    gravity: Array
    q: Array
    dq: Array
    foot_height: Array


class World:
    """One episode for n robots. The same seed gives the same robots, commands and pushes."""

    def __init__(self, model: mujoco.MjModel, n: int, seed: int, push_m_s: float) -> None:
        rng = np.random.default_rng(seed)
        self.rng = rng
        self.n = n
        self.push_m_s = push_m_s
        self.tick = 0

        # README.md lists these ranges. The delay is in steps of the physics.
        stiffness = np.exp(rng.uniform(np.log(0.55), np.log(3.3), n))
        self.kp = robot.KP * stiffness
        self.kd = robot.KD * stiffness ** rng.uniform(0.3, 1, n) * rng.uniform(0.75, 1.4, n)
        self.delay = rng.choice(robot.SUBSTEPS + 1, n, p=[0.35, 0.15, 0.15, 0.15, 0.2])
        self.noise = rng.uniform(0, 1, (n, 1))
        self.tilt_bias = rng.normal(0, 0.02, (n, 3)) * self.noise
        self.joint_bias = rng.normal(0, 0.01, (n, 12)) * self.noise

        self.feet = np.flatnonzero(np.isclose(model.geom_size[:, 0], robot.FOOT_RADIUS))
        self.models = [self._vary(model, i) for i in range(n)]
        self.data = [mujoco.MjData(m) for m in self.models]
        for d in self.data:
            d.qpos[2] = robot.LEG_HEIGHT + robot.FOOT_RADIUS
            d.qpos[7:] = d.ctrl[:] = robot.DEFAULT_POSE

        self.command = np.zeros((n, 3))
        self.goal = np.zeros((n, 3))
        self.last_action = np.zeros((n, 12))
        self.held = np.zeros(n, dtype=int)
        self.truth = self._measure()

    def _vary(self, nominal: mujoco.MjModel, i: int) -> mujoco.MjModel:
        m, rng = copy.copy(nominal), self.rng
        m.actuator_gainprm[:, 0] = self.kp[i] * rng.uniform(0.95, 1.05, 12)
        m.actuator_biasprm[:, 1] = -m.actuator_gainprm[:, 0]
        m.dof_damping[6:] = self.kd[i]  # MuJoCo integrates joint damping implicitly
        m.dof_armature[6:] = rng.uniform(0.003, 0.012)
        m.dof_frictionloss[6:] = rng.uniform(0.05, 0.3)
        m.jnt_actfrcrange[1:] = np.array([-1, 1]) * rng.uniform(5, 8)
        m.geom_friction[:, 0] = rng.uniform(0.6, 1.2)
        m.body_mass[1] *= rng.uniform(0.8, 1.3)
        m.body_ipos[1] += rng.uniform(-0.01, 0.01, 3)
        return m

    def _measure(self) -> Truth:
        qpos = np.array([d.qpos for d in self.data])
        qvel = np.array([d.qvel for d in self.data])
        w, axis = qpos[:, 3:4], qpos[:, 4:7]

        def to_body(v: Array) -> Array:
            t = 2 * np.cross(axis, v)
            return np.asarray(v - w * t + np.cross(axis, t))

        down = np.array([0.0, 0.0, -1.0])
        feet = np.array([d.geom_xpos for d in self.data])[:, self.feet, 2] - robot.FOOT_RADIUS
        velocity, gravity = to_body(qvel[:, :3]), to_body(down)
        return Truth(velocity, qvel[:, 3:6], gravity, qpos[:, 7:], qvel[:, 6:], feet)

    @property
    def phase(self) -> float:
        """The gait clock, from 0 to 1."""
        return self.tick * robot.TICK_S / robot.PERIOD_S % 1

    @property
    def upright(self) -> np.ndarray:
        """Which robots are tilted by less than about 0.8 rad."""
        return self.truth.gravity[:, 2] < -0.7

    def draw_commands(self) -> None:
        """Give each robot a new goal: often along one axis, sometimes slow, sometimes none."""
        goal = self.rng.uniform(-1.1, 1.1, (self.n, 3)) * robot.COMMAND_RANGE
        goal *= self.rng.random((self.n, 3)) < 0.7
        self.goal = goal * self.rng.choice([0, 0.25, 1], (self.n, 1), p=[0.1, 0.1, 0.8])

    def observe(self) -> Array:
        """Return the network's input as policy.yaml lays it out, with sensor noise."""
        s, angle = self.truth, 2 * np.pi * self.phase

        def noisy(v: Array, sigma: float) -> Array:
            return v + self.rng.normal(0, sigma, v.shape) * self.noise

        return np.hstack([
            self.command * robot.COMMAND_SCALE,
            noisy(s.gyro, 0.15) * robot.GYRO_SCALE,
            noisy(s.gravity + self.tilt_bias, 0.02),
            noisy(s.q + self.joint_bias, 0.01) - robot.DEFAULT_POSE,
            noisy(s.dq, 1.0) * robot.JOINT_SPEED_SCALE,
            self.last_action,
            np.tile([np.sin(angle), np.cos(angle)], (self.n, 1)),
        ])  # fmt: skip

    def step(self, action: Array) -> None:
        """Advance one tick, fading the action in and slewing the command as Trot does."""
        rng = self.rng
        self.tick += 1
        # Now and then a robot holds its action for three ticks, as when states are lost.
        self.held = np.where(rng.random(self.n) < 0.003, 3, np.maximum(self.held - 1, 0))
        faded = action * min(1, self.tick * robot.TICK_S / FADE_S)
        self.last_action = np.where(self.held[:, None] > 0, self.last_action, faded)
        targets = robot.DEFAULT_POSE + robot.ACTION_SCALE * self.last_action

        # A push changes the velocity and the spin of the body, about every 2.5 s.
        for i in np.flatnonzero(rng.random(self.n) < 0.008):
            self.data[i].qvel[:6] += rng.uniform(-1, 1, 6) * self.push_m_s * [1, 1, 0, 2, 2, 2]
        for m, d, target, delay in zip(self.models, self.data, targets, self.delay, strict=True):
            mujoco.mj_step(m, d, delay)
            d.ctrl[:] = target
            mujoco.mj_step(m, d, robot.SUBSTEPS - delay)

        limit = COMMAND_SLEW * robot.TICK_S
        self.command += np.clip(self.goal - self.command, -limit, limit)
        self.truth = self._measure()
