"""Improve the imitating network with PPO, mainly where stiff, slow or late joints rock it."""

import mujoco
import numpy as np
import torch
from torch import Tensor, nn

import network
import teacher
from robot import Array
from world import World

ITERATIONS = 330
CRITIC_WARMUP = 12  # iterations before the actor learns, so that an untrained critic cannot spoil it
ROBOTS = 128
TICKS = 40  # of a rollout: two gait periods
EPOCHS = 3
BATCH = 1280
CLIP = 0.2  # PPO's usual limit on the probability ratio
TARGET_KL = 0.02  # how far one update should move the policy
GAMMA = 0.96  # the discount, which looks about half a second ahead
LAMBDA = 0.9  # of generalised advantage estimation
SIGMA = 0.2  # the exploration noise on each action
PRIVILEGED = 10  # the number of values that critic_input adds


def reward(w: World, action_change: Array) -> Array:
    """Score a tick from 0 to 1: on command, level, calm, and with the feet in step."""
    s = w.truth
    swing = np.sin(2 * np.pi * (w.phase + teacher.DIAGONAL))
    lift = 0.8 * teacher.LIFT_M * np.maximum(swing, 0) * teacher.step_share(w.command)
    terms = [  # each a weight, and an error that it squares
        (12, s.velocity[:, :2] - w.command[:, :2]),
        (1.5, s.gyro[:, 2:] - w.command[:, 2:]),
        (15, s.gravity[:, :2]),  # tilt
        (0.08, s.gyro[:, :2]),  # rocking
        (1, s.velocity[:, 2:]),  # bouncing
        (250, s.foot_height - lift),
        (0.02, action_change),
        (0.001, s.dq),
    ]
    return np.asarray(1 / (1 + sum(k * np.square(v).sum(axis=1) for k, v in terms)))


def critic_input(w: World, obs: Array) -> Array:
    """Add what the policy cannot see to its observation."""
    gains = np.log([w.kp / 35, w.kd / 0.8]).T
    return np.column_stack(
        [obs, 3 * w.truth.velocity, 30 * w.truth.foot_height, gains, w.delay / 2 - 1]
    )


def rollout(net: nn.Module, critic: nn.Module, gait: teacher.Gait, w: World) -> list[Tensor]:
    """Explore for TICKS ticks. Return the columns that update() takes, mirror images included."""
    rows, rewards, alive = [], [], [w.upright]
    for _ in range(TICKS):
        obs, before = w.observe(), w.last_action
        mean = network.act(net, obs)
        action = mean + SIGMA * w.rng.normal(size=mean.shape)
        rows.append(
            (obs, critic_input(w, obs), mean, action, teacher.act(gait, w), w.command.copy())
        )
        w.step(action)
        rewards.append(reward(w, w.last_action - before))
        alive.append(alive[-1] & w.upright)

    obs, state, mean, action, label, command = (np.array(c) for c in zip(*rows, strict=True))
    states = np.concatenate([state, [critic_input(w, w.observe())]])
    value = network.act(critic, states)[..., 0] * alive
    advantage = np.zeros_like(value)
    for t in reversed(range(TICKS)):
        td_error = (1 - GAMMA) * rewards[t] + GAMMA * value[t + 1] - value[t]
        advantage[t] = td_error + GAMMA * LAMBDA * advantage[t + 1] * alive[t + 1]

    keep = np.array(alive[:-1])
    advantage = advantage[:-1][keep]
    returns = value[:-1][keep] + advantage
    # Staying near the teacher keeps the gait a trot, and the robot still at zero command.
    anchor = 0.3 + 5 * (1 - teacher.step_share(command[keep])[:, 0])
    shared = [state[keep], returns, (advantage - advantage.mean()) / advantage.std(), anchor]
    return [
        network.mirrored_obs(obs[keep]),
        *(network.mirrored_actions(a[keep]) for a in (action - mean, label)),
        *(torch.from_numpy(np.concatenate([a, a])).float() for a in shared),
    ]


def update(
    net: nn.Module, critic: nn.Module, optimiser: torch.optim.Optimizer, columns: list[Tensor]
) -> float:
    """Take PPO's clipped steps, and return how far the policy moved, as a KL divergence."""
    obs, noise, label, state, value, advantage, anchor = columns
    with torch.no_grad():
        old = net(obs)
    for _ in range(EPOCHS):
        for i in torch.split(torch.randperm(len(obs)), BATCH):
            mean = net(obs[i])
            log_ratio = (noise[i] ** 2 - (old[i] + noise[i] - mean) ** 2).sum(1) / (2 * SIGMA**2)
            ratio = log_ratio.exp()
            surrogate = torch.min(ratio * advantage[i], ratio.clamp(1 - CLIP, 1 + CLIP) * advantage[i])
            loss = (anchor[i] * ((mean - label[i]) ** 2).mean(1) - surrogate).mean()
            loss += ((critic(state[i])[:, 0] - value[i]) ** 2).mean()
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(net.parameters(), 1)
            optimiser.step()
    with torch.no_grad():
        return float(((net(obs) - old) ** 2).sum(1).mean() / (2 * SIGMA**2))


def refine(model: mujoco.MjModel, gait: teacher.Gait, net: nn.Module) -> None:
    """Train net in place, with a step size that follows a shrinking KL target."""
    torch.manual_seed(1)
    critic = network.mlp(network.OBSERVATIONS + PRIVILEGED, 1)
    optimiser = torch.optim.Adam(net.parameters(), lr=0.0, fused=True)
    optimiser.add_param_group({"params": critic.parameters(), "lr": 1e-3})
    actor = optimiser.param_groups[0]
    rate = 5e-5
    for n in range(ITERATIONS):
        if n % 6 == 0:
            w = World(model, ROBOTS, seed=1000 + n, push_m_s=0.5)
        if n % 2 == 0:
            w.draw_commands()
        columns = rollout(net, critic, gait, w)
        kl = update(net, critic, optimiser, columns)
        if n >= CRITIC_WARMUP:
            target = TARGET_KL * min(1, 4 * (1 - n / ITERATIONS))
            rate = min(rate * (1.15 if kl < target else 0.8), 1e-3)
            actor["lr"] = rate
        if n % 12 == 11:
            print(f"iteration {n}: value {columns[4].mean():.3f}, rate {rate:.1e}", flush=True)
