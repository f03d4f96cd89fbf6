#!/usr/bin/env bash
# ONNX's own operator tests, which the model package runs.
apt_install libonnx-testdata
