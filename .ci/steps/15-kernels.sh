#!/usr/bin/env bash
# LLVM's assembler checks the NEON instruction words; QEMU runs the ARM kernels.
apt_install llvm-19 qemu-user gcc libc6-dev
