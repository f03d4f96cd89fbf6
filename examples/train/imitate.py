"""Teach a new network what an expert does, by DAgger."""

from collections.abc import Callable

import mujoco
import numpy as np
import torch
from torch import Tensor, nn

import network
from robot import Array
from world import World

# These sizes trade the quality of the fit against the time that training takes on one core.
ROUNDS = 14
ROBOTS = 128  # walked in each round
TICKS = 200  # for which each of them walks
UPDATES = 2000  # gradient steps in each round
BATCH = 256
COMMAND_TICKS = 70  # so that a walk has three commands, and the changes between them

type Expert = Callable[[World, Array], Array]


def collect(net: nn.Module, expert: Expert, w: World, share: float) -> tuple[Tensor, Tensor]:
    """Let the network drive with the given share, and label each state by the expert."""
    seen, labels = [], []
    jitter = w.rng.uniform(0, 0.25, (w.n, 1)) * (w.rng.random((w.n, 1)) < 0.6)
    for tick in range(TICKS):
        if tick % COMMAND_TICKS == 0:
            w.draw_commands()
        obs = w.observe()
        label = expert(w, obs)
        seen.append(obs[w.upright])
        labels.append(label[w.upright])
        # Jitter keeps the network from simply continuing its last action.
        action = share * network.act(net, obs) + (1 - share) * label
        w.step(action + jitter * w.rng.normal(size=action.shape))
    x, y = np.vstack(seen), np.vstack(labels)
    return network.mirrored_obs(x), network.mirrored_actions(y)


def imitate(model: mujoco.MjModel, expert: Expert) -> nn.Module:
    """Alternate between walking and fitting all that was seen so far."""
    torch.manual_seed(0)
    net = network.mlp(network.OBSERVATIONS, 12)
    optimiser = torch.optim.Adam(net.parameters(), lr=3e-3, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, ROUNDS * UPDATES)
    x, y = torch.empty(0, network.OBSERVATIONS), torch.empty(0, 12)
    for n in range(ROUNDS):
        world = World(model, ROBOTS, seed=100 + n, push_m_s=0.5)
        # The expert drives the first round, and the network takes over by the third.
        new_x, new_y = collect(net, expert, world, share=min(n / 2, 1))
        x, y = torch.cat([x, new_x]), torch.cat([y, new_y])

        for rows in torch.randint(len(x), (UPDATES, BATCH)):
            loss = nn.functional.smooth_l1_loss(net(x[rows]), y[rows], beta=0.05)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
        print(f"round {n}: {len(x)} samples, loss {loss.item():.4f}", flush=True)
    return net
