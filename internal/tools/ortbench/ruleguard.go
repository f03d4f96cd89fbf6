//go:build ruleguard

package main

// golangci-lint reads internal/houserules/ruleguard.go from within this module too, so go.mod must keep its import.
import _ "github.com/quasilyte/go-ruleguard/dsl"
