"""Convert TorchScript policies to ONNX, with a golden.npz that Trot verifies at every start.

    python export.py policy_1.pt -o exported
    python export.py adaptation_module_latest.jit body_latest.jit -o exported

An LSTM or GRU that keeps its state in buffers gets that state as inputs and outputs.
The golden outputs come from the TorchScript file, so they check the conversion too.
`trot import` converts most TorchScript by itself; this is for what it refuses, and for the golden file.
TorchScript is a program: convert only files that you trust. Needs torch, onnx and numpy.
"""

from __future__ import annotations

import argparse
import contextlib
import inspect
import io
import sys
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

CASES = 8  # ticks in the golden file: several, so that recurrent state is checked too
OPSET = 17  # one that both Trot and older versions of PyTorch know
TOLERANCE = 1e-4  # as Trot's, relative to the largest output
GOLDEN = "golden.npz"
ZIP_WINDOW = 128 << 10  # bytes searched at each end of a damaged file; a zip's last record lies within 64 KiB


class ExportError(Exception):
    """A cause that the user can act on."""


@dataclass
class Network:
    path: Path
    module: Any  # a ScriptModule, whose attributes are known only at run time
    width: int
    state: list[str]  # the buffers that a call changes: hidden state, then cell state


def describe_damage(path: Path) -> str | None:
    """Say what a file is, if it is not sound TorchScript. PyTorch gives one message for them all."""
    data = path.read_bytes()
    checkpoint = (
        "a training checkpoint, which has weights but no graph; "
        "run the framework's play script, and convert the file that it exports"
    )
    mangled = "ruined by a conversion as text; get the original, and copy it as binary"
    if data.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer; fetch the file with `git lfs pull`"
    if data.startswith(b"\x80\x02\x8a\x0a"):  # as torch.save began a file before PyTorch 1.6
        return checkpoint
    if data.startswith(tuple("\ufeffPK\x03\x04".encode(name) for name in ("utf-8", "utf-16-le", "utf-16-be"))):
        return mangled
    if not data.startswith(b"PK\x03\x04"):
        return "not a file that PyTorch saved"
    # zipfile raises a dozen kinds of exception on a damaged file.
    with contextlib.suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name.partition("/")[2] for name in archive.namelist()]
        if "data.pkl" in names and not any(name.startswith("code/") for name in names):
            return checkpoint
        if archive.testzip() is None:
            return None
    head = data[:ZIP_WINDOW]
    if head.count("\ufffd".encode()) > 2:  # a text decoder put these in place of bytes; one or two can be chance
        return mangled
    if b"PK\x05\x06" not in data[-ZIP_WINDOW:-18]:  # a zip's last record, which has 22 bytes
        return "truncated: its end is missing; copy or download it again"
    if data.decode(errors="ignore").encode() == data or data.count(b"\n") == data.count(b"\r\n"):
        return mangled
    return "damaged; copy or download it again, as binary: a conversion of line ends, as for text, does this"


def load(path: Path, width: int | None) -> Network:
    """Open a TorchScript file, and find its input's width and its recurrent state."""
    if not path.is_file():
        raise ExportError(f"{path} is not a file")
    try:
        kind = describe_damage(path)
    except OSError as error:
        raise ExportError(f"cannot read {path}: {error.strerror}") from error
    if kind:
        raise ExportError(f"{path} is {kind}")
    try:
        module = torch.jit.load(str(path), map_location="cpu").eval()
    except (RuntimeError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ExportError(f"PyTorch {torch.__version__} cannot load {path} as TorchScript: {cause}") from error

    width = find_width(path, module, width)
    before = {name: b.clone() for name, b in module.named_buffers()}
    module(torch.randn(1, width))
    state = [name for name, b in module.named_buffers() if not torch.equal(b, before[name])]
    return Network(path, module, width, sorted(state, key=lambda name: "cell" in name or name.startswith("c")))


def find_width(path: Path, module: Any, given: int | None) -> int:
    """TorchScript records no shapes, so try the width of each weight matrix."""
    widths = [given] if given else sorted({p.shape[1] for p in module.state_dict().values() if p.dim() == 2})
    fits = []
    for width in widths:
        try:
            result = module(torch.randn(1, width))
        except (RuntimeError, torch.jit.Error):
            continue
        if not isinstance(result, Tensor):
            raise ExportError(f"{path} returns a {type(result).__name__}; expected the action alone")
        fits.append(width)
    if len(fits) != 1:
        raise ExportError(f"{path} takes {len(fits)} of the input widths {widths}; give the right one with --width")
    return fits[0]


class Recurrent(nn.Module):
    """What legged_gym's and Isaac Lab's exporters compute, with the state passed in and out."""

    def __init__(self, before: list[nn.Module], rnn: nn.Module, after: list[nn.Module]) -> None:
        super().__init__()
        self.before, self.rnn, self.after = nn.Sequential(*before), rnn, nn.Sequential(*after)


class WithLSTM(Recurrent):
    def forward(self, x: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        y, (h, c) = self.rnn(self.before(x).unsqueeze(0), (h, c))
        return self.after(y.squeeze(0)), h, c


class WithGRU(Recurrent):
    def forward(self, x: Tensor, h: Tensor) -> tuple[Tensor, Tensor]:
        y, h = self.rnn(self.before(x).unsqueeze(0), h)
        return self.after(y.squeeze(0)), h


def without_buffers(net: Network) -> Any:
    """ONNX has no buffers that change, so rebuild the module around its LSTM or GRU."""
    children = dict(net.module.named_children())
    cells = [name for name, child in children.items() if child.original_name in ("LSTM", "GRU")]
    lstm = len(cells) == 1 and children[cells[0]].original_name == "LSTM"
    if len(cells) != 1 or len(net.state) != 1 + lstm:
        raise ExportError(
            f"{net.path} keeps state in {', '.join(net.state)}, but not that of one LSTM or GRU; "
            "give the module's forward its state as arguments and results, and call torch.onnx.export"
        )
    weights = children.pop(cells[0]).state_dict()
    rnn = (nn.LSTM if lstm else nn.GRU)(
        input_size=weights["weight_ih_l0"].shape[1],
        hidden_size=weights["weight_hh_l0"].shape[1],
        num_layers=sum(name.startswith("weight_ih") for name in weights),
        bias="bias_ih_l0" in weights,
    )
    rnn.load_state_dict(weights)
    before = [child for name, child in children.items() if "normali" in name]
    after = [child for name, child in children.items() if "normali" not in name]
    return torch.jit.script((WithLSTM if lstm else WithGRU)(before, rnn, after).eval())


def record(net: Network) -> list[tuple[list[Tensor], list[Tensor]]]:
    """Run the original from a reset, and keep each tick's inputs and outputs."""

    def state() -> list[Tensor]:
        buffers = dict(net.module.named_buffers())
        return [buffers[name] for name in net.state]

    for buffer in state():
        buffer.zero_()
    cases = []
    for _ in range(CASES):
        inputs = [0.5 * torch.randn(1, net.width), *(b.clone() for b in state())]
        output = net.module(inputs[0].clone())
        cases.append((inputs, [output, *(b.clone() for b in state())]))
    return cases


def check_rebuilt(net: Network, rebuilt: Any, cases: list[tuple[list[Tensor], list[Tensor]]]) -> None:
    try:
        same = all(
            got.shape == want.shape and (got - want).abs().max() <= TOLERANCE * max(1, float(want.abs().max()))
            for inputs, outputs in cases
            for got, want in zip(rebuilt(*inputs), outputs)
        )
    except (RuntimeError, torch.jit.Error):
        same = False
    if not same:
        raise ExportError(
            f"{net.path} computes more than normaliser, recurrent cell and actor in turn; "
            "give the module's forward its state as arguments and results, and call torch.onnx.export"
        )


def convert(net: Network, input_name: str, output_name: str, golden: dict[str, Any]) -> bytes:
    """Return the ONNX file, and add its cases to golden."""
    cases = record(net)
    if not all(bool(y.isfinite().all()) for _, outputs in cases for y in outputs):
        raise ExportError(f"{net.path} gives NaN or infinity on ordinary input; did training diverge?")
    module = net.module
    if net.state:
        module = without_buffers(net)
        check_rebuilt(net, module, cases)
    states = "hc"[: len(net.state)]
    inputs = [input_name, *(f"{s}_in" for s in states)]
    outputs = [output_name, *(f"{s}_out" for s in states)]
    for side, names in enumerate((inputs, outputs)):
        for i, name in enumerate(names):
            golden[name] = np.stack([case[side][i].numpy() for case in cases])
    # Newer versions default to an exporter that cannot read TorchScript.
    older: dict[str, Any] = {"dynamo": False} if "dynamo" in inspect.signature(torch.onnx.export).parameters else {}
    file: Any = io.BytesIO()
    try:
        torch.onnx.export(
            module, tuple(cases[0][0]), file, input_names=inputs, output_names=outputs, opset_version=OPSET, **older
        )
    except RuntimeError as error:
        raise ExportError(f"torch cannot export {net.path}: {str(error).strip().splitlines()[0]}") from error
    return bytes(file.getvalue())


def export(sources: list[Path], folder: Path, width: int | None) -> list[Path]:
    torch.manual_seed(0)
    nets = sorted((load(path, width) for path in sources), key=lambda net: net.width)
    if len(nets) == 1:
        names = [("policy.onnx", "obs", "actions")]
    elif len(nets) == 2 and not any(net.state for net in nets):
        # A body takes all that its adaptation module does, and the latent.
        names = [("adaptation.onnx", "history", "latent"), ("body.onnx", "history_and_latent", "actions")]
    else:
        raise ExportError("give one policy, or an adaptation module and its body")
    golden: dict[str, Any] = {}
    files = {folder / name: convert(net, x, y, golden) for net, (name, x, y) in zip(nets, names)}
    archive = io.BytesIO()
    np.savez(archive, **golden)
    files[folder / GOLDEN] = archive.getvalue()
    write(files)
    return list(files)


def write(files: dict[Path, bytes]) -> None:
    """Write all the files or none, and replace nothing."""
    written: list[Path] = []
    try:
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                written.append(path)
                file.write(data)
    except OSError as error:
        for path in written:
            path.unlink()
        raise ExportError(
            f"cannot write {error.filename or 'the files'}: {error.strerror}; choose another folder"
        ) from error


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path, metavar="FILE", help="a TorchScript file")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder to write to")
    parser.add_argument("--width", type=int, help="the input's width, where the weights do not show it")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # torch warns at length that TorchScript is old
    try:
        with torch.no_grad():
            files = export(args.sources, args.output, args.width)
    except ExportError as error:
        print(f"export.py: {error}", file=sys.stderr)
        return 2
    print("Wrote", ", ".join(map(str, files)))
    print(f"Next: trot import {args.output} --preset PRESET -o DIR")
    return 0


if __name__ == "__main__":
    sys.exit(main())
