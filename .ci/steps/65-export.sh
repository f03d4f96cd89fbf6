#!/usr/bin/env bash
# The export script on real TorchScript; Trot imports what it writes and verifies the golden files.
# Trot's own conversion is held against PyTorch here too.
go build -o "$TROT_CACHE/trot-for-export" ./cmd/trot
TROT=$TROT_CACHE/trot-for-export PYTHONDONTWRITEBYTECODE=1 "$TROT_CACHE/torch/bin/python" -m unittest discover -s examples/export
