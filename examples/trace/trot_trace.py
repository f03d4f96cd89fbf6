"""Record a trace from a training loop, for `trot replay TRACE.csv --policy P`.

Play one environment from a reset, with observation noise off and the mean action:

    with TraceWriter("trace.csv", joint_names, dt=0.02) as trace:
        for _ in range(200):
            action = policy(obs)
            trace.add(obs=obs[0], action=action[0], q=env.dof_pos[0], dq=env.dof_vel[0])
            obs = env.step(action)

It needs only Python, and takes lists, NumPy and JAX arrays and torch tensors.
"""

from __future__ import annotations

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any


class TraceWriter:
    """Writes one row per policy tick. It never replaces a file."""

    def __init__(
        self, path: str | Path, joints: Sequence[str], dt: float, action_joints: Sequence[str] | None = None
    ) -> None:
        """joints is the order of q and dq; action_joints that of target, if it differs."""
        self._names: dict[str, Sequence[str] | None] = {
            "quat": "wxyz",
            "gyro": "xyz",
            "lin_vel": "xyz",
            "accel": "xyz",
            "pos": "xyz",
            "cmd": None,
            "q": joints,
            "dq": joints,
            "obs": None,
            "action": None,
            "target": action_joints or joints,
        }
        self._dt = dt
        self._ticks = 0
        self._header: list[str] = []
        self._file = Path(path).open("x", newline="", encoding="utf-8")  # noqa: SIM115 - closed by __exit__
        self._rows = csv.writer(self._file)

    def add(self, **groups: Any) -> None:
        """Add a tick, with the same groups each time: any of quat (w first), gyro, lin_vel,
        accel, pos, cmd, q, dq, obs, action and target, and ext_NAME for the external term NAME.
        States are those that obs was made from. pos has z = 0 at the ground where the base starts."""
        row = {"t": self._ticks * self._dt}
        for group, array in groups.items():
            if group not in self._names and not group.startswith("ext_"):
                raise ValueError(f"unknown group {group!r}; expected one of {', '.join(self._names)}")
            values = array.reshape(-1).tolist() if hasattr(array, "reshape") else list(array)
            names = self._names.get(group) or [str(i) for i in range(len(values))]
            if len(values) != len(names):
                raise ValueError(f"{group} has {len(values)} values, expected {len(names)}; pass one environment's row")
            row.update({f"{group}_{name}": float(value) for name, value in zip(names, values)})
        if not self._header:
            self._header = list(row)
            self._rows.writerow(self._header)
        if set(row) != set(self._header):
            raise ValueError("every tick needs the same groups, of the same sizes")
        # Nine digits hold a float32 exactly.
        self._rows.writerow(f"{row[name]:.9g}" for name in self._header)
        self._ticks += 1

    def __enter__(self) -> TraceWriter:  # noqa: PYI034 - typing.Self needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
