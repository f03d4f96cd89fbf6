#!/usr/bin/env bash
# The tests must notice every small change to the safety logic, and to the codec that carries its commands.
go run ./internal/tools/mutate control control/internal/guard \
  internal/runtime/loop/link.go internal/runtime/loop/loop.go internal/hal/bridge/wire
