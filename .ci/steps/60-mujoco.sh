#!/usr/bin/env bash
set -euo pipefail
make -C cmd/trot-mujoco test lint MUJOCO="$TROT_CACHE/mujoco"
