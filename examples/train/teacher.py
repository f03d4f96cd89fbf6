"""A scripted trot. It may use what the policy cannot see: true velocity and true gains."""

from typing import NamedTuple

import numpy as np

import robot
from robot import FRONT, LEFT, Array
from world import World

LIFT_M = 0.04  # how high a swinging foot rises
DIAGONAL = np.array([0.0, 0.5, 0.5, 0.0])  # each leg's phase: in a trot, diagonal legs move together
FOOT_X = FRONT * robot.HIP_X
FOOT_Y = LEFT * (robot.HIP_Y + robot.THIGH_Y)


class Gait(NamedTuple):
    """The parameters that tune.py searches. The defaults are its starting point."""

    swing: float = 0.45  # share of the period that a foot is in the air
    stride_x: float = 1.0  # stride per commanded velocity
    stride_y: float = 1.0
    stride_yaw: float = 1.0
    speed_gain: float = 0.0  # stride per velocity error
    yaw_gain: float = 0.1
    catch_x_s: float = 0.03  # step towards where the body is going
    catch_y_s: float = 0.03
    level: float = 0.2  # leg length per tilt
    level_rate_s: float = 0.0
    shift_m: float = -0.01  # feet ahead of the hips
    lean_s: float = 0.0  # and per commanded velocity
    support_nm: float = 1.5  # knee torque fed forward in stance
    lead: float = 0.5  # share of the PD loop's lag, kd/kp, that is fed forward


def step_share(command: Array) -> Array:
    """Return how much of a step to take: none at zero command, so the robot cannot creep."""
    effort = np.linalg.norm(command * [1, 1, 0.3], axis=1, keepdims=True)
    return np.asarray(np.minimum(effort / 0.06, 1))


def _pose(g: Gait, w: World, phase: Array) -> Array:
    """Return the joint angles that the trot asks for at this phase."""
    s, command = w.truth, w.command
    stepping = step_share(command)

    # swing and stance each go from 0 to 1 in their part of the period.
    leg_phase = (phase + DIAGONAL) % 1
    swing = np.minimum(leg_phase / g.swing, 1)
    stance = np.maximum(leg_phase - g.swing, 0) / (1 - g.swing)
    sweep = (-0.5 * np.cos(np.pi * swing) - stance) * (1 - g.swing) * robot.PERIOD_S
    lift = np.sin(np.pi * swing) * stepping
    reach = 0.5 - 0.5 * np.cos(np.pi * swing) - stance

    # Place each foot for the command, corrected by the errors of velocity and attitude.
    vx, vy, yaw = np.hsplit(command, 3)
    error = np.clip(command[:, :2] - s.velocity[:, :2], -0.6, 0.6) * stepping
    ex, ey = np.hsplit(error, 2)
    turn = g.stride_yaw * yaw + g.yaw_gain * np.clip(yaw - s.gyro[:, 2:], -1.5, 1.5) * stepping
    x = sweep * (g.stride_x * vx + g.speed_gain * ex - turn * FOOT_Y) - reach * g.catch_x_s * ex
    y = sweep * (g.stride_y * vy + g.speed_gain * ey + turn * FOOT_X) - reach * g.catch_y_s * ey
    dip = g.level * (s.gravity[:, :1] * FOOT_X + s.gravity[:, 1:2] * FOOT_Y)
    dip += g.level_rate_s * (s.gyro[:, 1:2] * FOOT_X - s.gyro[:, :1] * FOOT_Y) * stepping
    z = LIFT_M * lift - robot.LEG_HEIGHT - np.clip(dip, -0.04, 0.04)

    x += g.shift_m * stepping + g.lean_s * vx
    q = robot.leg_angles(x, y + LEFT * robot.THIGH_Y, z)
    q[:, 2::3] += g.support_nm * np.sin(np.pi * stance) * stepping / w.kp[:, None]
    return q


def act(gait: Gait, w: World) -> Array:
    """Return the teacher's action for every robot."""
    lag_s = (w.kd / w.kp)[:, None]
    pose = _pose(gait, w, w.phase + gait.lead * lag_s / robot.PERIOD_S)
    return np.asarray((pose - robot.DEFAULT_POSE) / robot.ACTION_SCALE)
