#!/usr/bin/env bash
# Builds trot-mujoco into the cache, where the tests that walk in MuJoCo look for it.
set -euo pipefail
conda_env "$TROT_CACHE/mujoco" libmujoco=3.12
make -C cmd/trot-mujoco build MUJOCO="$TROT_CACHE/mujoco" OUT="$TROT_CACHE/mujoco/bin/trot-mujoco"
