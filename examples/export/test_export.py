"""Export modules built like each framework's, and have Trot import and check them.

TROT=/path/to/trot python -m unittest discover -s examples/export
"""

from __future__ import annotations

import contextlib
import io
import itertools
import json
import os
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path
from typing import Any

import export
import numpy as np
import onnx
import test_samples
import torch
from torch import Tensor, nn


def dense(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for a, b in itertools.pairwise(widths):
        layers += [nn.Linear(a, b), nn.ELU()]
    return nn.Sequential(*layers[:-1])


class Normaliser(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean: Tensor
        self.std: Tensor
        self.register_buffer("mean", 0.1 * torch.randn(1, width))
        self.register_buffer("std", 1 + torch.rand(1, width))

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean) / self.std


class BufferedLSTM(nn.Module):
    def __init__(self, width: int, layers: int, gain: float = 1.0) -> None:
        super().__init__()
        self.actor, self.memory, self.gain = dense(16, 16, 12), nn.LSTM(width, 16, layers), gain
        self.hidden_state: Tensor
        self.cell_state: Tensor
        # Not zeros: a module that has run is saved with its state.
        self.register_buffer("cell_state", torch.ones(layers, 1, 16))
        self.register_buffer("hidden_state", torch.ones(layers, 1, 16))

    def forward(self, x: Tensor) -> Tensor:
        y, (h, c) = self.memory(x.unsqueeze(0), (self.hidden_state, self.cell_state))
        self.hidden_state[:] = h
        self.cell_state[:] = c
        return self.gain * self.actor(y.squeeze(0))


class BufferedGRU(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.actor, self.rnn, self.normalizer = dense(16, 12), nn.GRU(width, 16), Normaliser(width)
        self.hidden_state: Tensor
        self.register_buffer("hidden_state", torch.zeros(1, 1, 16))

    def forward(self, x: Tensor) -> Tensor:
        y, h = self.rnn(self.normalizer(x).unsqueeze(0), self.hidden_state)
        self.hidden_state[:] = h
        return self.actor(y.squeeze(0))


class WithEncoder(nn.Module):
    """As HIMLoco: the first weights are not those of the input."""

    def __init__(self) -> None:
        super().__init__()
        self.actor, self.encoder = dense(64, 32, 12), dense(270, 32, 19)

    def forward(self, history: Tensor) -> Tensor:
        z = self.encoder(history)
        return self.actor(torch.cat((history[:, :45], z[:, :3], nn.functional.normalize(z[:, 3:], dim=-1)), dim=1))


class ExportTest(unittest.TestCase):
    def setUp(self) -> None:
        warnings.simplefilter("ignore")
        torch.manual_seed(1)
        torch.set_grad_enabled(False)
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name)

    def export(self, *modules: nn.Module) -> None:
        paths = [self.dir / f"{i}.pt" for i in range(len(modules))]
        for module, path in zip(modules, paths):
            torch.jit.script(module).save(str(path))
        export.export(paths, self.dir / "onnx", None)

    def trot(self, *args: object) -> Any:
        done = subprocess.run(
            [os.environ["TROT"], *map(str, args), "--json"], capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return json.loads(done.stdout)

    def deploy(self, preset: str, *modules: nn.Module) -> str:
        """Return the policy.yaml, once Trot has matched every network with TorchScript's outputs."""
        self.export(*modules)
        self.trot("import", self.dir / "onnx", "--preset", preset, "-o", self.dir / "policy")
        checks = self.trot("check", self.dir / "policy", "--robot", "go2")["checks"]
        self.assertEqual([c["level"] for c in checks if c["check"] == "golden"], ["ok"] * len(modules))
        return (self.dir / "policy" / "policy.yaml").read_text()

    def test_legged_gym(self) -> None:
        self.assertNotIn("state:", self.deploy("legged-gym", dense(48, 32, 12)))

    def test_himloco(self) -> None:
        self.assertIn("frames: 6", self.deploy("himloco", WithEncoder()))

    def test_walk_these_ways(self) -> None:
        self.assertIn(
            "[obs, adaptation.latent]", self.deploy("walk-these-ways", dense(2102, 32, 12), dense(2100, 16, 2))
        )

    def test_lstm(self) -> None:
        self.assertIn("state: {c_in: c_out, h_in: h_out}", self.deploy("legged-gym", BufferedLSTM(48, 2)))
        with np.load(self.dir / "policy" / export.GOLDEN) as golden:
            self.assertFalse(golden["h_in"][0].any())
            np.testing.assert_array_equal(golden["c_in"][1:], golden["c_out"][:-1])

    def test_gru_with_normaliser(self) -> None:
        self.assertIn("state: {h_in: h_out}", self.deploy("robot-lab", BufferedGRU(45)))

    def test_refuses_what_it_cannot_rebuild(self) -> None:
        with self.assertRaisesRegex(export.ExportError, "computes more than"):
            self.export(BufferedLSTM(48, 1, gain=2.0))
        self.assertFalse((self.dir / "onnx").exists())

    def test_refuses_a_checkpoint(self) -> None:
        torch.save(dense(48, 12).state_dict(), self.dir / "model_1500.pt")
        with self.assertRaisesRegex(export.ExportError, "play script"):
            export.export([self.dir / "model_1500.pt"], self.dir, None)

    def test_names_a_damaged_file(self) -> None:
        path = self.dir / "policy.pt"
        torch.jit.script(dense(48, 12)).save(str(path))
        sound = path.read_bytes()
        for data, phrase in [
            (sound[: len(sound) // 2], "truncated"),
            (sound[:-1], "truncated"),
            (sound.decode(errors="replace").encode(), "as text"),
            (sound.decode("latin-1").encode(), "as text"),
            (sound.decode("latin-1").encode("utf-16"), "as text"),
            (sound.replace(b"\n", b"\r\n"), "as text"),
            (sound.replace(b"_rebuild", b"_rebuilt"), "damaged"),
        ]:
            path.write_bytes(data)
            with self.assertRaisesRegex(export.ExportError, phrase):
                export.export([path], self.dir / "onnx", None)
            done = subprocess.run([os.environ["TROT"], "check", path], capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 2)
            self.assertIn(phrase, done.stderr)

    def test_trot_converts_the_samples_itself(self) -> None:
        """The Go test compares each with PyTorch's outputs, and leaves the ONNX files for the onnx package to check."""
        with contextlib.redirect_stdout(io.StringIO()):
            test_samples.write(self.dir, [])
        command = ["go", "test", "./internal/torchscript", "-run", "Samples", "-samples", str(self.dir)]
        done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        for path in self.dir.glob("*.pt"):
            if not path.name.startswith("refused"):
                onnx.checker.check_model(path.with_suffix(".onnx"), full_check=True)

    def test_replaces_nothing(self) -> None:
        (self.dir / "onnx").mkdir()
        (self.dir / "onnx" / export.GOLDEN).write_text("mine")
        with self.assertRaisesRegex(export.ExportError, "another folder"):
            self.export(dense(48, 12))
        self.assertEqual([p.read_text() for p in (self.dir / "onnx").iterdir()], ["mine"])
