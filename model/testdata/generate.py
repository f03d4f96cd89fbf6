"""Writes cases.zip: small models, each with inputs and ONNX Runtime's outputs.

Needs onnx, onnxruntime, onnxscript and pytorch from conda-forge. For a wider search:

    python generate.py --repeats 60 --seed 7 /tmp/more.zip
    go test ./model -run GeneratedCases -cases /tmp/more.zip
"""

import argparse
import zipfile
from collections.abc import Iterator

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

from case import Array, Case
from exports import exported
from forms import FORMS


def drawn(repeats: int) -> Iterator[tuple[str, onnx.ModelProto, list[Array]]]:
    for name, (form, weight) in FORMS.items():
        for i in range(max(1, round(repeats * weight))):
            case = Case()
            form(case)
            yield f"{name}_{i}", case.model(), list(case.feeds.values())


def store(archive: zipfile.ZipFile, name: str, model: onnx.ModelProto, inputs: list[Array]) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    outputs = session.run(None, {port.name: x for port, x in zip(model.graph.input, inputs)})
    files = {"model.onnx": model.SerializeToString()}
    for kind, arrays in ("input", inputs), ("output", outputs):
        for i, x in enumerate(arrays):
            files[f"test_data_set_0/{kind}_{i}.pb"] = numpy_helper.from_array(np.asarray(x)).SerializeToString()
    for path, data in files.items():
        archive.writestr(zipfile.ZipInfo(f"{name}/{path}"), data, zipfile.ZIP_DEFLATED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("--repeats", type=int, default=2, help="random draws of each form")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    Case.rng = np.random.default_rng(args.seed)
    with zipfile.ZipFile(args.archive, "w") as archive:
        for source in drawn(args.repeats), exported(args.seed):
            for name, model, inputs in source:
                try:
                    store(archive, name, model, inputs)
                except Exception as error:  # noqa: BLE001 (its errors share no base class)
                    print(f"{name}: left out, as ONNX Runtime refuses it: {str(error)[-160:]}")


if __name__ == "__main__":
    main()
