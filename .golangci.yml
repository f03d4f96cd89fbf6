version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, misspell, nilerr, predeclared, unconvert, usestdlibvars, wastedassign]
  settings:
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
