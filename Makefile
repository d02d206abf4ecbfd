VERSION ?= 0.1.0
MODULE := github.com/helmchain/pulumi-helmchain

export CGO_ENABLED := 0
export HELMCHAIN_VERSION := $(VERSION)

# Extra flags for `go test`, such as TESTFLAGS='-run Destroy -v'.
TESTFLAGS ?=

# Prints the path of a pinned program, and builds it first if the machine has none.
TOOL := go run ./tests/tools

.PHONY: build tools test test-unit test-e2e lint demo soak conformance bench scale

# Write the plugin to bin/.
build:
	go build -ldflags '-s -w -X $(MODULE)/provider.Version=$(VERSION)' -o bin/ ./cmd/pulumi-resource-helmchain

# Find or build the programs that the tests run, so that no test's timeout includes a build.
tools:
	@$(TOOL) >/dev/null

test: test-unit test-e2e

test-unit: tools
	go test -timeout 15m $(TESTFLAGS) $$(go list ./... | grep -v /tests/e2e)

# Never cached: Go can't see that these tests depend on the plugin's source.
test-e2e: build tools
	go test -count 1 -timeout 45m $(TESTFLAGS) ./tests/e2e/...

WORKFLOWS := $(shell find examples -path '*/workflows/*.y*ml' -not -path '*/node_modules/*')

lint:
	linter=$$($(TOOL) golangci-lint) && "$$linter" run
ifneq ($(WORKFLOWS),)
	linter=$$($(TOOL) actionlint) && "$$linter" $(WORKFLOWS)
endif

# Run examples/demo on a throwaway cluster.
demo: build
	go build -o bin/ ./tests/demo
	@bin/demo

# The folder of public charts, and extra flags for tests/bench.
CHARTS ?= $(HELMCHAIN_CHARTS)
BENCHFLAGS ?=

# Run the fault tests with many more seeds.
soak: build tools
	HELMCHAIN_SOAK_SEEDS=200 go test -count 1 -timeout 4h -run Fault ./tests/e2e/lifecycle

# Compare with Helm on every public chart.
conformance: build tools
	HELMCHAIN_CHARTS='$(abspath $(CHARTS))' HELMCHAIN_CONFORMANCE=all go test -count 1 -timeout 2h -v ./tests/e2e/conformance

bench: build tools
	HELMCHAIN_CHARTS='$(abspath $(CHARTS))' go run ./tests/bench $(BENCHFLAGS)

scale: build tools
	go run ./tests/bench -scale $(BENCHFLAGS)
