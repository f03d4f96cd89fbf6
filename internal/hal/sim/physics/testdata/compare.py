"""Writes lopsided.urdf and mujoco.json: a robot with no symmetry, and how MuJoCo moves it.

Run it with a Python that has mujoco and numpy. MuJoCo reads the URDF itself,
so the numbers check Trot's URDF reader as well as its dynamics.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import mujoco  # type: ignore[import-untyped,import-not-found,unused-ignore]
import numpy as np

HERE = Path(__file__).parent
ARMATURE, LIMIT, KP, KD = 0.01, 20.0, 50.0, 1.5
rng = np.random.default_rng(1)


def words(values: Iterable[float]) -> str:
    return " ".join(f"{v:.4f}" for v in values)


def near(values: list[float], spread: float) -> str:
    return words(values + rng.uniform(-spread, spread, 3))


def link(name: str, mass: float, shape: str = "") -> str:
    xx, yy, zz = mass * rng.uniform(0.003, 0.005, 3)
    xy, xz, yz = mass * rng.uniform(-0.0002, 0.0002, 3)
    # No rpy here: MuJoCo 3.12 does not turn the inertia by it.
    return (
        f'<link name="{name}"><inertial><mass value="{mass}"/>'
        f'<origin xyz="{near([0, 0, -0.03], 0.02)}"/>'
        f'<inertia ixx="{xx:.6f}" iyy="{yy:.6f}" izz="{zz:.6f}" '
        f'ixy="{xy:.6f}" ixz="{xz:.6f}" iyz="{yz:.6f}"/></inertial>'
        + (f"<collision><geometry>{shape}</geometry></collision>" if shape else "")
        + "</link>"
    )


def joint(parent: str, child: str, at: list[float], axis: list[float] | None, pitch: float = 0) -> str:
    limit = f'<limit lower="-2" upper="2" effort="{LIMIT}" velocity="30"/>'
    moving = f'<axis xyz="{near(axis, 0.1)}"/>{limit}' if axis else ""
    return (
        f'<joint name="{child}" type="{"revolute" if axis else "fixed"}">'
        f'<parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{near(at, 0.005)}" rpy="{near([0, pitch, 0], 0.03)}"/>{moving}</joint>'
    )


def robot() -> str:
    parts = [link("trunk", 6, '<box size="0.4 0.1 0.1"/>')]
    for leg, x, y in (("a", 1, 1), ("b", 1, -1), ("c", -1, 1), ("d", -1, -1)):
        parts += [
            joint("trunk", f"{leg}1", [0.2 * x, 0.06 * y, 0], [x, 0, 0]),
            link(f"{leg}1", 0.6),
            joint(f"{leg}1", f"{leg}2", [0, 0.08 * y, 0], [0, y, 0], 0.7),
            link(f"{leg}2", 1),
            joint(f"{leg}2", f"{leg}3", [0, 0, -0.2], [0, -x, 0], -1.4),
            link(f"{leg}3", 0.2),
            joint(f"{leg}3", f"{leg}_foot", [0, 0, -0.2], None, 1),
            link(f"{leg}_foot", 0.05, '<sphere radius="0.02"/>'),
        ]
    # A forked tail on a turned mount: the tree branches past the base too.
    parts += [joint("trunk", "mount", [-0.2, 0, 0.05], None, 2), link("mount", 0.3)]
    parts += [joint("mount", "tail", [0, 0, -0.05], [0, 0, 1]), link("tail", 0.3)]
    for fork, y in (("fork1", 1), ("fork2", -1)):
        parts += [joint("tail", fork, [0, 0.05 * y, -0.1], [1, y, 0]), link(fork, 0.2)]
    return '<robot name="lopsided">\n' + "\n".join(parts) + "\n</robot>\n"


def build(urdf: str) -> Any:
    floating = (
        '<link name="world"/><joint name="free" type="floating"><parent link="world"/><child link="trunk"/></joint>'
    )
    spec = mujoco.MjSpec.from_string(urdf.replace("</robot>", floating + "</robot>"))
    spec.compiler.fusestatic = False
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    model = spec.compile()
    model.dof_armature[6:] = ARMATURE
    model.jnt_actfrclimited[:] = 0
    # Short steps and hard, round friction: as near to the ideal robot as MuJoCo gets.
    model.opt.timestep, model.opt.cone, model.opt.impratio = 1e-4, mujoco.mjtCone.mjCONE_ELLIPTIC, 100
    model.geom_solref[:] = [0.002, 1]
    return model


def world_frame(data: Any, free: Any) -> list[float]:
    """MuJoCo keeps the base's rotation rates in the base's frame."""
    turned = np.zeros(3)
    mujoco.mju_rotVecQuat(turned, free[3:6], data.qpos[3:7])
    return [*free[:3], *turned, *free[6:]]


def snapshot(data: Any) -> dict[str, Any]:
    return {"position": list(data.qpos), "velocity": world_frame(data, data.qvel)}


def in_flight(model: Any) -> dict[str, Any]:
    data = mujoco.MjData(model)
    turn = rng.normal(size=4)
    data.qpos[:] = [0, 0, 5, *(turn / np.linalg.norm(turn)), *rng.uniform(-0.6, 0.6, model.nv - 6)]
    data.qvel[:] = rng.uniform(-5, 5, model.nv)
    data.qfrc_applied[6:] = rng.integers(-20, 20, model.nv - 6) / 4
    mujoco.mj_forward(model, data)
    assert data.nefc == 0
    return snapshot(data) | {"torque": list(data.qfrc_applied[6:]), "acceleration": world_frame(data, data.qacc)}


def landing(model: Any) -> list[dict[str, Any]]:
    """Thrown sideways from a height, holding every joint at zero; a snapshot each 0.1 s."""
    data = mujoco.MjData(model)
    data.qpos[2], data.qvel[:2] = 0.45, [0.4, 0.5]
    path = []
    for step in range(15001):
        if step % 1000 == 0:
            path.append(snapshot(data))
        data.qfrc_applied[6:] = np.clip(-KP * data.qpos[7:] - KD * data.qvel[6:], -LIMIT, LIMIT)
        mujoco.mj_step(model, data)
    return path


def main() -> None:
    urdf = robot()
    model = build(urdf)
    result = {
        "mujoco": mujoco.__version__,
        "joints": [model.joint(i).name for i in range(1, model.njnt)],
        "armature": ARMATURE,
        "kp": KP,
        "kd": KD,
        "flight": [in_flight(model) for _ in range(8)],
        "landing": landing(model),
    }
    rounded = json.loads(json.dumps(result), parse_float=lambda text: round(float(text), 9))
    (HERE / "lopsided.urdf").write_text(urdf)
    (HERE / "mujoco.json").write_text(json.dumps(rounded).replace("{", "\n{").lstrip() + "\n")


if __name__ == "__main__":
    main()
