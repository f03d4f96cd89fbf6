"""The policy network: its shape, its left-right symmetry and its export."""

import shutil
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

import robot
from robot import Array

OBSERVATIONS = 47  # as World.observe lays them out
HIDDEN = 128  # a wider network makes the binary larger, since the policy is built into it
SAMPLE_RUN = Path(__file__).resolve().parents[1] / "run"

# The robot's mirror image: left and right legs swap, and the gait is half a period on.
JOINT_SWAP = np.array([3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8])
JOINT_SIGN = np.tile([-1, 1, 1], 4)
OBS_SWAP = np.r_[0:9, 9 + JOINT_SWAP, 21 + JOINT_SWAP, 33 + JOINT_SWAP, 45, 46]
OBS_SIGN = np.r_[1, -1, -1, -1, 1, -1, 1, -1, 1, JOINT_SIGN, JOINT_SIGN, JOINT_SIGN, -1, -1]


def act(net: nn.Module, obs: Array) -> Array:
    """Run the network on a batch of observations."""
    with torch.no_grad():
        return np.asarray(net(torch.from_numpy(obs).float()).numpy(), dtype=np.float64)


def act_symmetrically(net: nn.Module, obs: Array) -> Array:
    """Average the network with its mirror image, which cancels any pull to one side."""
    mirrored = act(net, obs[:, OBS_SWAP] * OBS_SIGN)[:, JOINT_SWAP] * JOINT_SIGN
    return np.asarray((act(net, obs) + mirrored) / 2)


def mlp(inputs: int, outputs: int) -> nn.Module:
    """Make a network with two hidden layers."""
    return nn.Sequential(
        nn.Linear(inputs, HIDDEN), nn.ELU(),
        nn.Linear(HIDDEN, HIDDEN), nn.ELU(),
        nn.Linear(HIDDEN, outputs),
    )  # fmt: skip


def mirrored_obs(obs: Array) -> Tensor:
    """Return the observations followed by their mirror images."""
    return torch.from_numpy(np.vstack([obs, obs[:, OBS_SWAP] * OBS_SIGN])).float()


def mirrored_actions(actions: Array) -> Tensor:
    """Return the actions followed by their mirror images."""
    return torch.from_numpy(np.vstack([actions, actions[:, JOINT_SWAP] * JOINT_SIGN])).float()


def export(net: nn.Module) -> None:
    """Write the built-in policy.onnx, for one observation at a time, and the sample run's copy of it."""
    builtin = robot.BUILTIN / "policies/demo/policy.onnx"
    torch.onnx.export(
        net.eval(),
        (torch.zeros(1, OBSERVATIONS),),
        str(builtin),
        input_names=["obs"],
        output_names=["actions"],
        opset_version=17,
        dynamo=False,  # the newer exporter stores stack traces, with local paths, in the file
    )
    shutil.copyfile(builtin, SAMPLE_RUN / "exported/policy.onnx")
