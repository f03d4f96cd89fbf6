#!/usr/bin/env bash
# Installs what the checks of logs and reports need.
set -euo pipefail
apt_install qemu-user chromium
npm install --prefix "$TROT_CACHE/logs" --no-package-lock --no-audit --no-fund --ignore-scripts --silent \
  @mcap/core@2.2.2 @foxglove/rosmsg@5.0.5 @foxglove/rosmsg2-serialization@3.1.0 playwright-core@1.66.1
