#!/usr/bin/env bash
# Builds trot-mujoco onto PATH, for the tests that walk in MuJoCo.
set -euo pipefail
conda_env "$TROT_CACHE/mujoco" libmujoco=3.12
make -C cmd/trot-mujoco build MUJOCO="$TROT_CACHE/mujoco" OUT="$TROT_CACHE/bin/trot-mujoco"
