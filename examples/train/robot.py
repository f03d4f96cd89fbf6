"""The demo robot as a MuJoCo model, and the constants that policy.yaml repeats."""

from pathlib import Path

import mujoco
import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]

BUILTIN = Path(__file__).resolve().parents[2] / "internal/runtime/config/builtin"

TICK_S = 0.02
SUBSTEPS = 4  # steps of the physics in a tick
PERIOD_S = 0.4  # of the gait
KP, KD = 25.0, 0.6
ACTION_SCALE = 0.25
GYRO_SCALE, JOINT_SPEED_SCALE = 0.25, 0.05
COMMAND_SCALE = np.array([2.0, 2.0, 1.0])
COMMAND_RANGE = np.array([0.6, 0.3, 1.0])

# Legs are in the order FR, FL, RR, RL, each with a hip, a thigh and a calf.
DEFAULT_POSE = np.tile([0.0, 0.8, -1.6], 4)
FRONT = np.array([1.0, 1.0, -1.0, -1.0])
LEFT = np.array([-1.0, 1.0, -1.0, 1.0])
# These lengths are those of demo.urdf, in metres. LINK is a thigh or a calf.
HIP_X, HIP_Y, THIGH_Y, LINK = 0.15, 0.07, 0.05, 0.15
LEG_HEIGHT = 2 * LINK * np.cos(0.8)
FOOT_RADIUS = 0.018


def build_model() -> mujoco.MjModel:
    """Put the URDF on a floor, with a position actuator on each joint."""
    spec = mujoco.MjSpec.from_file(str(BUILTIN / "robots/demo/demo.urdf"))
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = 1, 0
    for joint in spec.joints:
        actuator = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.set_to_position(kp=KP)
        actuator.ctrllimited, actuator.ctrlrange = True, joint.range
    spec.body("trunk").add_freejoint()
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], contype=0)
    model = spec.compile()
    model.opt.timestep = TICK_S / SUBSTEPS
    model.opt.tolerance = 1e-4
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_ISLAND)
    model.geom_solref[:, 0] = 0.01  # a hard floor, like Trot's impulse contacts
    return model


def leg_angles(x: Array, y: Array, z: Array) -> Array:
    """Return joint angles (n, 12) for feet (n, 4) given from their hips, in the body's axes."""
    drop = np.sqrt(np.maximum(y * y + z * z - THIGH_Y**2, 1e-4))
    hip = np.arctan2(y, -z) - np.arctan2(LEFT * THIGH_Y, drop)
    half_knee = np.arccos(np.clip(np.hypot(x, drop) / (2 * LINK), 0.25, 0.95))
    thigh = half_knee - np.arctan2(x, drop)
    return np.stack([hip, thigh, -2 * half_knee], axis=-1).reshape(-1, 12)
