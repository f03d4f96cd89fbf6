"""Teach a network the tuned trot by DAgger, and export it as the demo policy."""

import json
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

import robot
import score
import teacher
from robot import Array
from tune import GAIT_FILE
from world import World

ROUNDS, ROBOTS, TICKS, UPDATES, BATCH = 14, 128, 200, 2000, 256
OBSERVATIONS, HIDDEN = 47, 128

# The robot's mirror image: left and right legs swap, and the gait is half a period on.
JOINT_SWAP = np.array([3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8])
JOINT_SIGN = np.tile([-1, 1, 1], 4)
OBS_SWAP = np.r_[0:9, 9 + JOINT_SWAP, 21 + JOINT_SWAP, 33 + JOINT_SWAP, 45, 46]
OBS_SIGN = np.r_[1, -1, -1, -1, 1, -1, 1, -1, 1, JOINT_SIGN, JOINT_SIGN, JOINT_SIGN, -1, -1]


def act(net: nn.Module, obs: Array) -> Array:
    """Run the network on a batch of observations."""
    with torch.no_grad():
        return np.asarray(net(torch.from_numpy(obs).float()).numpy(), dtype=np.float64)


def collect(net: nn.Module, gait: teacher.Gait, w: World, share: float) -> tuple[Tensor, Tensor]:
    """Let the network drive with the given share, and label each state by the teacher."""
    seen, labels = [], []
    jitter = w.rng.uniform(0, 0.25, (w.n, 1)) * (w.rng.random((w.n, 1)) < 0.6)
    for tick in range(TICKS):
        if tick % 70 == 0:
            w.draw_commands()
        obs, label = w.observe(), teacher.act(gait, w)
        seen.append(obs[w.upright])
        labels.append(label[w.upright])
        # Jitter keeps the network from simply continuing its last action.
        action = share * act(net, obs) + (1 - share) * label
        w.step(action + jitter * w.rng.normal(size=action.shape))
    x, y = np.vstack(seen), np.vstack(labels)
    x = np.vstack([x, x[:, OBS_SWAP] * OBS_SIGN])
    y = np.vstack([y, y[:, JOINT_SWAP] * JOINT_SIGN])
    return torch.from_numpy(x).float(), torch.from_numpy(y).float()


def export(net: nn.Module) -> None:
    """Write policy.onnx for one observation at a time."""
    torch.onnx.export(
        net.eval(),
        (torch.zeros(1, OBSERVATIONS),),
        str(robot.BUILTIN / "policies/demo/policy.onnx"),
        input_names=["obs"],
        output_names=["actions"],
        opset_version=17,
        dynamo=False,  # the newer exporter stores stack traces, with local paths, in the file
    )


def main() -> None:
    """Alternate between walking and fitting all that was seen so far."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model, gait = robot.build_model(), teacher.Gait(**json.loads(GAIT_FILE.read_text()))
    net = nn.Sequential(
        nn.Linear(OBSERVATIONS, HIDDEN), nn.ELU(),
        nn.Linear(HIDDEN, HIDDEN), nn.ELU(),
        nn.Linear(HIDDEN, 12),
    )  # fmt: skip
    optimiser = torch.optim.Adam(net.parameters(), lr=3e-3, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, ROUNDS * UPDATES)
    x, y = torch.empty(0, OBSERVATIONS), torch.empty(0, 12)
    for n in range(ROUNDS):
        new_x, new_y = collect(net, gait, World(model, ROBOTS, 100 + n, 0.5), min(n / 2, 1))
        x, y = torch.cat([x, new_x]), torch.cat([y, new_y])
        for rows in torch.randint(len(x), (UPDATES, BATCH)):
            loss = nn.functional.smooth_l1_loss(net(x[rows]), y[rows], beta=0.05)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
        print(f"round {n}: {len(x)} samples, loss {loss.item():.4f}", flush=True)
    export(net)
    print("teacher:", score.run(World(model, 100, 999, 0.4), partial(teacher.act, gait), 4))
    print("network:", score.run(World(model, 100, 999, 0.4), lambda w: act(net, w.observe()), 4))


if __name__ == "__main__":
    main()
