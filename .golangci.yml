version: "2"

run:
  tests: true
  timeout: 30m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
    paths:
      - ^sdk/

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/helmchain/pulumi-helmchain
  exclusions:
    paths:
      - ^sdk/
