#!/usr/bin/env bash
set -euo pipefail
make -C cmd/trot-mujoco test MUJOCO="$TROT_CACHE/mujoco"
make -C cmd/trot-mujoco lint MUJOCO="$TROT_CACHE/mujoco"
