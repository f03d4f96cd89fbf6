"""Modules built as people build theirs, to test Trot's own conversion of TorchScript against PyTorch.

    python test_samples.py DIR [NAME...]

writes NAME.pt for each sample, and NAME.npz with its actions over some ticks from a reset.
It runs on PyTorch 1.7 and later, since each version writes other code.
"""

# TorchScript reads the annotations, and old versions know only these forms.
# ruff: noqa: FA100

import sys
import warnings
import zipfile
from pathlib import Path
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Tuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

TICKS = 6
OBS, HIDDEN, JOINTS = 45, 4, 12


def dense(*widths: int, activation: Callable[[], nn.Module] = nn.ELU) -> nn.Sequential:
    layers: List[nn.Module] = []
    for i in range(1, len(widths)):
        layers += [nn.Linear(widths[i - 1], widths[i]), activation()]
    return nn.Sequential(*layers[:-1])


class Normaliser(nn.Module):
    """As rsl_rl's."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.eps = 0.01
        self.register_buffer("_mean", 0.1 * torch.randn(1, width))
        self.register_buffer("_std", 0.5 + torch.rand(1, width))
        self.register_buffer("count", torch.tensor(98304000))

    def forward(self, x: Tensor) -> Tensor:
        if self.training:
            self.update(x)
        return (x - self._mean) / (self._std + self.eps)

    @torch.jit.unused
    def update(self, x: Tensor) -> None:
        self.count += len(x)


class ClampedNormaliser(nn.Module):
    """As rl_games's and skrl's, with statistics in doubles."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.randn(width, dtype=torch.float64))
        self.register_buffer("var", 0.1 + torch.rand(width, dtype=torch.float64))

    def forward(self, x: Tensor) -> Tensor:
        return torch.clamp((x - self.mean.float()) / torch.sqrt(self.var.float() + 1e-5), min=-2.0, max=2.0)


class IsaacLab(nn.Module):
    """The actor is stored before the normaliser that runs first, and forward is chosen late."""

    def __init__(self, cell: Any = None, layers: int = 1) -> None:
        super().__init__()
        self.actor = dense(HIDDEN if cell else OBS, 4, JOINTS)
        self.normalizer = Normaliser(OBS)
        if cell:
            self.rnn = cell(OBS, HIDDEN, layers)
            self.register_buffer("hidden_state", torch.zeros(layers, 1, HIDDEN))
            self.forward = self.forward_gru
        if cell is nn.LSTM:
            self.register_buffer("cell_state", torch.zeros(layers, 1, HIDDEN))
            self.forward = self.forward_lstm

    def forward(self, x: Tensor) -> Tensor:
        return self.actor(self.normalizer(x))

    def forward_lstm(self, x: Tensor) -> Tensor:
        x, (h, c) = self.rnn(self.normalizer(x).unsqueeze(0), (self.hidden_state, self.cell_state))
        self.hidden_state[:] = h
        self.cell_state[:] = c
        return self.actor(x.squeeze(0))

    def forward_gru(self, x: Tensor) -> Tensor:
        x, h = self.rnn(self.normalizer(x).unsqueeze(0), self.hidden_state)
        self.hidden_state[:] = h
        return self.actor(x.squeeze(0))


class LeggedGymLSTM(nn.Module):
    def __init__(self, saved: float = 0.0) -> None:
        super().__init__()
        self.actor, self.memory = dense(HIDDEN, 4, JOINTS), nn.LSTM(OBS, HIDDEN)
        self.register_buffer("hidden_state", torch.full((1, 1, HIDDEN), saved))
        self.register_buffer("cell_state", torch.full((1, 1, HIDDEN), saved))

    def forward(self, x: Tensor) -> Tensor:
        y, (h, c) = self.memory(x.unsqueeze(0), (self.hidden_state, self.cell_state))
        self.hidden_state[:] = h
        self.cell_state[:] = c
        return self.actor(y.squeeze(0))

    @torch.jit.export
    def reset_memory(self) -> None:
        self.hidden_state[:] = 0.0
        self.cell_state[:] = 0.0


class MeanOfTwo(nn.Module):
    """As rsl_rl's actor with a standard deviation that depends on the state."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList([*dense(OBS, 4, 2 * JOINTS), nn.Unflatten(-1, (2, JOINTS))])

    def forward(self, x: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(x)
        return x[..., 0, :]


class HIMLoco(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.actor, self.estimator = dense(OBS + 19, 4, JOINTS), dense(6 * OBS, 2, 19)

    def forward(self, obs_history: Tensor) -> Tensor:
        parts = self.estimator(obs_history)[:, 0:19]
        velocity, z = parts[..., :3], F.normalize(parts[..., 3:], dim=-1, p=2.0)
        return self.actor(torch.cat((obs_history[:, 0:45], velocity, z), dim=1))


class LSTMArguments(nn.Module):
    """It returns the two states the other way round."""

    def __init__(self) -> None:
        super().__init__()
        self.rnn, self.actor = nn.LSTM(OBS, HIDDEN, 2, batch_first=True), dense(HIDDEN, JOINTS)

    def forward(self, x: Tensor, h: Tensor, c: Tensor) -> Tuple[Tensor, Tensor, Tensor]:
        y, (h, c) = self.rnn(x.unsqueeze(1), (h, c))
        return self.actor(y[:, -1]), c, h


class LSTMPair(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.rnn, self.actor = nn.LSTM(OBS, HIDDEN, bias=False), dense(HIDDEN, JOINTS)

    def forward(self, x: Tensor, state: Optional[Tuple[Tensor, Tensor]] = None) -> Tuple[Tensor, Tuple[Tensor, Tensor]]:
        y, after = self.rnn(x[None], state)
        return self.actor(y[0]), after


class GRUArgument(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.rnn, self.actor = nn.GRU(OBS, HIDDEN), dense(HIDDEN, JOINTS)

    def forward(self, x: Tensor, h: Tensor) -> Tuple[Tensor, Tensor]:
        y, h = self.rnn(x.unsqueeze(0), h)
        return self.actor(y.squeeze(0)), h


class Cells(nn.Module):
    """Three ways to store a state."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm, self.gru, self.actor = nn.LSTMCell(OBS, HIDDEN), nn.GRUCell(HIDDEN, 3), dense(3, JOINTS)
        self.pair = (torch.zeros(1, HIDDEN), torch.zeros(1, HIDDEN))
        self.register_buffer("h", torch.zeros(1, 3))
        self.latent = torch.zeros(0)

    def forward(self, x: Tensor) -> Tensor:
        self.pair = self.lstm(x, self.pair)
        self.h.copy_(self.gru(self.pair[0], self.h).detach())
        self.latent = self.h * 2
        return self.actor(self.latent)


class Window(nn.Module):
    """Cells that run over a history, from no state."""

    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(15, HIDDEN, 2, batch_first=True, bidirectional=True)
        self.rnn = nn.RNN(2 * HIDDEN, 3, nonlinearity="relu", batch_first=True)
        self.actor = dense(3 + HIDDEN, JOINTS)

    def forward(self, x: Tensor) -> Tensor:
        y, h = self.gru(x.view(x.size(0), -1, 15))
        y, _ = self.rnn(y)
        return self.actor(torch.cat([y[:, -1, :], h[-1]], -1))


class OwnHistory(nn.Module):
    """It keeps its own frames, and a phase that does not start at zero."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.actor = dense(2 * OBS, 3), dense(OBS + 3 + 2 + 6, JOINTS)
        self.history = torch.zeros(1, 2, OBS)
        self.register_buffer("recent", torch.zeros(3, 2))
        self.register_buffer("phase", torch.tensor([[0.0, 0.5]]))

    def forward(self, x: Tensor) -> Tuple[Tensor, Tuple[Optional[Tensor], Tensor]]:
        self.history = torch.cat([self.history[:, 1:], x.unsqueeze(1)], dim=1)
        self.recent[:-1] = self.recent[1:].clone()
        self.recent[-1] = x[0, :2]
        self.phase += 0.125
        latent = self.encoder(self.history.flatten(1))
        x = torch.cat([latent, x, torch.sin(6.28 * self.phase), self.recent.view(1, -1)], 1)
        return self.actor(x), (None, latent)


class Convolved(nn.Module):
    """As the history encoders of the parkour projects: it slices and reshapes before any layer."""

    def __init__(self) -> None:
        super().__init__()
        self.frame, self.actor = dense(7, 4), dense(10 + 6, JOINTS)
        self.convolve = nn.Sequential(
            nn.Conv1d(4, 4, 3, padding=1, groups=2), nn.ReLU(), nn.Conv1d(4, 3, 2, stride=2), nn.ELU(), nn.Flatten()
        )

    def forward(self, x: Tensor) -> Tensor:
        batch = x.shape[0]
        frames = self.frame(x[:, 10:].reshape([batch * 5, -1]))
        return self.actor(torch.cat([x[:, :10], self.convolve(frames.reshape(batch, 5, -1).permute(0, 2, 1))], dim=1))


class Image(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(1, 2, 3, padding=(1, 0)), nn.BatchNorm2d(2), nn.MaxPool2d(2), nn.Flatten(), dense(12, JOINTS)
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x.view(-1, 1, 5, 9))


class Ends(nn.Module):
    """It fits many widths, so only a config can say which is meant."""

    def __init__(self) -> None:
        super().__init__()
        self.actor = dense(9, JOINTS)

    def forward(self, x: Tensor) -> Tensor:
        return self.actor(torch.cat([x[:, :6], x[:, -3:]], -1))


class Experts(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gate, self.experts = dense(OBS, 2), nn.ModuleList([dense(20, JOINTS) for _ in range(2)])

    def forward(self, x: Tensor) -> Tensor:
        weights = F.softmax(self.gate(x), dim=-1)
        actions = torch.stack([expert(x[:, :20]) for expert in self.experts], dim=1)
        return torch.bmm(weights.unsqueeze(1), actions).squeeze(1) + (weights.unsqueeze(-1) * actions).sum(dim=1)


class Wrapped(nn.Module):
    """What people put around an actor before they deploy it, much of it in place."""

    def __init__(self) -> None:
        super().__init__()
        self.actor = dense(OBS, JOINTS)
        self.register_buffer("order", torch.randperm(JOINTS))
        self.register_buffer("keep", torch.rand(OBS) > 0.2)
        self.widths, self.scales = [3, 6, 36], {"action": 0.25}

    def forward(self, x: Tensor, scaled: bool = True) -> Dict[str, Tensor]:
        assert x.shape[-1] == 45, "expected 45 values, got {}".format(x.shape[-1])  # noqa: UP032
        if x.dim() == 1:
            x = x.unsqueeze(0)
        with torch.no_grad():
            x = x.clone().to(self.order.device).float()
            first = x[:, :6]
            x[:, :3] *= 0.25
            x[:, 6:9] = 0
            x[:, [10, 12]] = x[:, [12, 10]]
            parts = torch.split(x, self.widths, dim=-1)
            pieces: List[Tensor] = []
            for i in range(len(parts)):
                pieces.append(parts[i] / (i + 1))
            a = self.actor(torch.where(self.keep, torch.cat(pieces, -1), torch.zeros_like(x)))[:, self.order]
        print("acting", a.shape)
        a = a * (torch.norm(x[:, :3], dim=1, keepdim=True) > 0.3).float() + first.repeat(1, 2)
        left, right = a.chunk(2, dim=1)
        a = torch.cat([right.flip(1), -left.roll(1, 1)], 1) + torch.tensor([0.1, 0.8, -1.5] * 4)
        return {"latent": first, "actions": a.clamp(-1.0, 1.0) * self.scales["action"] if scaled else a}


class Arithmetic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.w, self.b = nn.Parameter(0.2 * torch.randn(OBS, JOINTS)), nn.Parameter(torch.randn(JOINTS))

    def forward(self, x: Tensor) -> Tensor:
        y = torch.addmm(self.b, x, self.w, beta=0.5, alpha=2.0) - x @ self.w
        y = (y - y.mean(-1, keepdim=True)) / (y.std(-1, keepdim=True) + 1e-3)
        y = torch.sign(y) * torch.log1p(y.abs()) + 1 / (2 + y**2) + torch.exp(-y.pow(2)) * torch.rsqrt(1 + y * y)
        y = torch.max(y, -y / 2) + torch.min(y, dim=1, keepdim=True)[0] + torch.add(y, y.cos(), alpha=3)
        y = y.masked_fill((y > 2) & ~(y >= 4), 0.5) + (1 - y).clamp_min(0.2) + F.pad(y[:, 2:], [1, 1], value=0.3)
        return y.index_select(1, torch.arange(11, -1, -1)) + y.t().expand(-1, 2).sum(1) + y.narrow(1, 2, 1)


class Flat(nn.Module):
    """It takes one observation, with no batch."""

    def __init__(self) -> None:
        super().__init__()
        self.actor = dense(OBS, JOINTS)

    def forward(self, x: Tensor) -> Tensor:
        return self.actor(torch.cat([x[3:], x[:3] * 2]).unsqueeze(0))[0]


class Random(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x[:, :12] + torch.randn_like(x[:, :12])


class Sorted(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.actor = dense(OBS, JOINTS)

    def forward(self, x: Tensor) -> Tensor:
        return torch.sort(self.actor(x))[0]


def activations() -> nn.Module:
    kinds = [nn.ReLU(True), nn.ELU(0.7, True), nn.SELU(), nn.CELU(0.5), nn.LeakyReLU(0.2), nn.PReLU(3), nn.Tanh()]
    kinds += [nn.Sigmoid(), nn.SiLU(), nn.GELU(), nn.Softplus(2), nn.Softsign(), nn.ReLU6(), nn.Hardtanh(-0.3, 0.4)]
    kinds += [nn.Hardswish(), nn.Hardsigmoid(), nn.LogSigmoid(), nn.Softmax(-1), nn.LogSoftmax(1), nn.Dropout(0.3)]
    if hasattr(nn, "RMSNorm"):
        kinds += [nn.Mish(), nn.GELU("tanh"), nn.RMSNorm(3)]
    kinds += [nn.LayerNorm(3), nn.LayerNorm(3, elementwise_affine=False), nn.BatchNorm1d(3), nn.GroupNorm(1, 3)]
    return Each(kinds)


class Each(nn.Module):
    """Side by side, so that no layer hides another's mistake."""

    def __init__(self, layers: List[nn.Module]) -> None:
        super().__init__()
        self.first, self.layers = nn.Linear(OBS, 3, bias=False), nn.ModuleList(layers)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([layer(4 * self.first(x)) for layer in self.layers], 1)


class Sample(NamedTuple):
    make: Callable[[], nn.Module]
    ways: str = "script trace"
    shape: Tuple[int, ...] = (1, OBS)
    state: Any = ()  # the arguments after the observation
    carry: Callable[[Any], Any] = lambda result: ()  # those of the next tick


def zeros(layers: int) -> Tensor:
    return torch.zeros(layers, 1, HIDDEN)


SAMPLES = {
    "legged_gym": Sample(lambda: dense(OBS, 4, 4, JOINTS), "script trace freeze"),
    "legged_gym_lstm": Sample(LeggedGymLSTM, "script trace freeze"),
    "saved_running": Sample(lambda: LeggedGymLSTM(0.5), "script"),
    "isaac_lab": Sample(IsaacLab, "script trace freeze"),
    "isaac_lab_lstm": Sample(lambda: IsaacLab(nn.LSTM, 2), "script"),
    "isaac_lab_gru": Sample(lambda: IsaacLab(nn.GRU), "script"),
    "rsl_rl": Sample(MeanOfTwo),
    "rl_games": Sample(lambda: nn.Sequential(ClampedNormaliser(OBS), dense(OBS, 4, JOINTS))),
    "himloco": Sample(HIMLoco, shape=(1, 6 * OBS)),
    "adaptation_module": Sample(lambda: dense(2100, 1, 2), "script", (1, 2100)),
    "body": Sample(lambda: dense(2102, 1, JOINTS), "script", (1, 2102)),
    "lstm_arguments": Sample(LSTMArguments, state=(zeros(2), zeros(2)), carry=lambda r: (r[2], r[1])),
    "lstm_pair": Sample(LSTMPair, state=((zeros(1), zeros(1)),), carry=lambda r: r[1:]),
    "gru_argument": Sample(GRUArgument, "script trace freeze", state=(zeros(1),), carry=lambda r: r[1:]),
    "cells": Sample(Cells, "script"),
    "window": Sample(Window),
    "own_history": Sample(OwnHistory, "script"),
    "convolved": Sample(Convolved),
    "image": Sample(Image),
    "ends": Sample(Ends),
    "experts": Sample(Experts),
    "wrapped": Sample(Wrapped),
    "arithmetic": Sample(Arithmetic),
    "flat": Sample(Flat, shape=(OBS,)),
    "activations": Sample(activations),
    "refused_random": Sample(Random, "script"),
    "refused_sort": Sample(Sorted, "script"),
}


def save(sample: Sample, way: str, path: Path) -> None:
    torch.manual_seed(1)
    module = sample.make()
    for layer in module.modules():
        if "Norm" in type(layer).__name__ and type(layer).__module__.startswith("torch"):
            for value in layer.state_dict().values():
                value += (0.5 * torch.rand(value.shape)).to(value.dtype)  # as after training
    if way == "trace":
        inputs = (torch.randn(sample.shape), *sample.state)
        compiled = torch.jit.trace(module.eval(), inputs, check_trace=False, strict=False)
    elif way == "freeze":
        compiled = torch.jit.freeze(torch.jit.script(module.eval()))
    else:
        compiled = torch.jit.script(module)  # still in training mode, as legged_gym leaves it
    compiled.save(str(path))


def record(sample: Sample, path: Path) -> None:
    module = torch.jit.load(str(path))
    if hasattr(module, "training"):  # a frozen one has no modes
        module.eval()
    for name, buffer in module.named_buffers():
        if name.endswith("_state"):
            buffer.zero_()
    observations, actions, state = torch.randn(TICKS, *sample.shape), [], sample.state
    for obs in observations:
        result = module(obs.clone(), *state)
        state = sample.carry(result)
        if isinstance(result, dict):
            result = result["actions"]
        actions.append((result[0] if isinstance(result, tuple) else result).clone())
    np.savez(path.with_suffix(".npz"), obs=observations.numpy(), actions=torch.stack(actions).numpy())


def strip(path: Path) -> None:
    """Drop the debugging entries, which are most of a small file and hold the machine's paths."""
    with zipfile.ZipFile(path) as old:
        entries = [(entry, old.read(entry)) for entry in old.infolist() if not entry.filename.endswith(".debug_pkl")]
    with zipfile.ZipFile(path, "w") as new:
        for entry, data in entries:
            new.writestr(entry, data)


def write(folder: Path, only: List[str]) -> None:
    """Write all the samples as saved, or those that are named, made small for internal/torchscript/testdata."""
    warnings.simplefilter("ignore")
    folder.mkdir(parents=True, exist_ok=True)
    for name, sample in SAMPLES.items():
        for way in sample.ways.split():
            path = folder / f"{name}.{way}.pt"
            if only and path.stem not in only:
                continue
            with torch.no_grad():
                save(sample, way, path)
            with torch.no_grad(), torch.jit.optimized_execution(False):
                record(sample, path)
            if only:
                strip(path)


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2:])
