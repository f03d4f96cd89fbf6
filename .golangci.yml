version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, lll, misspell, nilerr, predeclared, unconvert, usestdlibvars, wastedassign]
  settings:
    gocritic:
      disable-all: true
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${base-path}/internal/houserules/ruleguard.go
          failOn: all
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      ignore-rules: [ba]
  exclusions:
    presets: [std-error-handling]
    rules:
      # float32(a*b) is how we forbid a fused multiply-add.
      - linters: [unconvert]
        source: 'float(32|64)\('
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
