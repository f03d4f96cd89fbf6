#!/usr/bin/env bash
# Fills Go's build cache for later steps, in the order in which they need it. .ci/run starts this at idle priority, so
# it uses only the time in which other steps wait for a download or for a real-time test. It checks nothing.
export GOGC=400 # the compiler then spends less on its own garbage
go build ./...
GOARCH=arm64 go list -export ./cmd/trot
go vet ./...
GOARCH=arm GOARM=7 go list -export ./cmd/trot
make --eval 'nfpm: ; $(NFPM) --version' nfpm
