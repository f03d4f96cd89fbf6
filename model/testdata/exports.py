"""Small untrained policies, as each of PyTorch's two exporters writes them."""

import io
from collections.abc import Iterator
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from case import Array


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(5, 8)
        self.layer = nn.TransformerEncoderLayer(8, 2, 8, activation="gelu", batch_first=True)
        self.register_buffer("mask", nn.Transformer.generate_square_subsequent_mask(4))

    def forward(self, history: Tensor) -> Any:
        return self.layer(self.embed(history), src_mask=self.mask)[:, -1]


class Memory(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm, self.gru, self.cell = nn.LSTM(5, 3, 2, batch_first=True), nn.GRU(3, 3), nn.GRUCell(3, 2)

    def forward(self, history: Tensor) -> Any:
        y, (h, c) = self.lstm(history)
        return self.cell(self.gru(y.transpose(0, 1))[0][-1]), h, c


class Temporal(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv1d(4, 6, 3, padding=1, padding_mode="replicate"), nn.BatchNorm1d(6), nn.SiLU()),
            *(nn.ConstantPad1d((2, 0), 0), nn.Conv1d(6, 4, 2, dilation=2, groups=2), nn.PReLU(4), nn.AvgPool1d(2)),
            *(nn.Flatten(), nn.Dropout(), nn.LayerNorm(8), nn.Linear(8, 6), nn.Mish()),
        )

    def forward(self, history: Tensor) -> Any:
        mean, spread = self.layers(history).chunk(2, -1)
        shifted = torch.cat([history[:, 1:], history[:, :1].flip(-1).repeat(1, 2, 1)], 1)
        return nn.functional.normalize(mean), spread.clamp(-5, 2).exp(), shifted.nan_to_num(), history.std(1)


def exported(seed: int) -> Iterator[tuple[str, onnx.ModelProto, list[Array]]]:
    torch.manual_seed(seed)
    for kind in Attention, Memory, Temporal:
        network, x = kind().eval(), torch.randn(1, 4, 5)
        for dynamo, opset in (False, 14), (True, 20):
            if dynamo and kind is Memory:
                continue  # the new exporter fails on it
            if dynamo:
                program = torch.onnx.export(network, (x,), dynamo=True, opset_version=opset, verbose=False)
                assert program is not None
                model = program.model_proto
            else:
                file: Any = io.BytesIO()
                batch = {"history": {0: "batch"}}
                torch.onnx.export(
                    network, (x,), file, dynamo=False, opset_version=opset, input_names=["history"], dynamic_axes=batch
                )
                model = onnx.load_from_string(file.getvalue())
            for node in model.graph.node:
                del node.metadata_props[:]  # stack traces, with the paths of whoever ran this
            yield f"torch_{kind.__name__.lower()}_{opset}", model, [x.numpy()]
