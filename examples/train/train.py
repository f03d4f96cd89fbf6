"""Make the demo policy: imitate the tuned trot, refine it, distil it, and write policy.onnx."""

import json
from functools import partial

import mujoco
import torch
from torch import nn

import network
import robot
import score
import teacher
from imitate import imitate
from refine import refine
from robot import Array
from tune import GAIT_FILE
from world import World


def walk_or_stand(walker: nn.Module, gait: teacher.Gait, w: World, obs: Array) -> Array:
    """Walk as the refined network does, but stand as the script does.

    PPO's exploration noise hides a tremor at zero command, on which stiff joints creep.
    """
    share = teacher.step_share(w.command)
    return share * network.act_symmetrically(walker, obs) + (1 - share) * teacher.act(gait, w)


def report(stage: str, model: mujoco.MjModel, net: nn.Module) -> None:
    """Score a stage, always on the same robots, none of which it trained on."""
    trial = World(model, n=100, seed=999, push_m_s=0.4)
    print(f"{stage}:", score.run(trial, lambda w: network.act(net, w.observe()), commands=4))


def main() -> None:
    """Run the three stages."""
    torch.set_num_threads(1)
    model = robot.build_model()
    gait = teacher.Gait(**json.loads(GAIT_FILE.read_text()))

    walker = imitate(model, lambda w, _: teacher.act(gait, w))
    report("imitated", model, walker)
    refine(model, gait, walker)
    report("refined", model, walker)
    net = imitate(model, partial(walk_or_stand, walker, gait))
    report("distilled", model, net)
    network.export(net)


if __name__ == "__main__":
    main()
