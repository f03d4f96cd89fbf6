#!/usr/bin/env bash
# PyTorch, for the export script.
conda_env "$TROT_CACHE/torch" python=3.12 pytorch-cpu=2.10 onnx=1.21 numpy
