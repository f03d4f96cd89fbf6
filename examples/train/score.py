"""How well a controller walks: the teacher's tuning cost and the student's progress report."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from robot import Array
from world import World

SETTLE_TICKS = 30  # for the command to slew to its goal
MEASURE_TICKS = 40  # two whole gait periods, so that the sway averages out


class Score(NamedTuple):
    """Root-mean-square figures over all robots, and the share of them that fell."""

    vx_error: float
    vy_error: float
    yaw_error: float
    tilt: float
    wobble: float
    joint_speed: float
    fell: float

    def cost(self) -> float:
        """Weigh tracking against a calm body and slow joints."""
        return float(np.dot(self, [10, 10, 4, 4, 0.4, 0.1, 5]))

    def __str__(self) -> str:
        return " ".join(f"{name} {value:.3f}" for name, value in self._asdict().items())


def _rms(values: list[Array]) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def run(w: World, act: Callable[[World], Array], commands: int) -> Score:
    """Walk through a number of random commands, averaging velocity over whole gait periods."""
    errors, truths = [], []
    fell = np.zeros(w.n, dtype=bool)
    for _ in range(commands):
        w.draw_commands()
        for _ in range(SETTLE_TICKS + MEASURE_TICKS):
            w.step(act(w))
            truths.append(w.truth)
            fell |= ~w.upright
        twist = [np.hstack([s.velocity[:, :2], s.gyro[:, 2:]]) for s in truths[-MEASURE_TICKS:]]
        errors.append(np.mean(twist, axis=0) - w.goal)
    vx, vy, yaw = (_rms([e[:, axis] for e in errors]) for axis in range(3))
    tilt = _rms([s.gravity[:, :2] for s in truths])
    wobble = _rms([s.gyro[:, :2] for s in truths])
    return Score(vx, vy, yaw, tilt, wobble, _rms([s.dq for s in truths]), float(fell.mean()))
