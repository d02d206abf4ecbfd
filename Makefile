VERSION ?= 0.3.0
# Where Pulumi gets the plugin from: the URL of a folder that holds dist/, or github://api.github.com/OWNER/REPOSITORY.
DOWNLOAD_URL ?= https://helmchain.invalid
MODULE := github.com/helmchain/pulumi-helmchain

export CGO_ENABLED := 0
# Nothing built here is for a debugger, and compiling its data is a fifth of a cold build.
export GOFLAGS := -gcflags=all=-dwarf=false $(shell go env GOFLAGS)
export HELMCHAIN_VERSION := $(VERSION)

# Extra flags for `go test`, such as TESTFLAGS='-run Destroy -v'.
TESTFLAGS ?=

# Prints the path of a pinned program, and builds it first if the machine has none.
TOOL := go run ./tests/tools

PLUGIN := pulumi-resource-helmchain
NOTICES := THIRD_PARTY_NOTICES.txt
BUILD := go build -ldflags '-s -w -X $(MODULE)/provider.Version=$(VERSION) -X $(MODULE)/provider/spec.DownloadURL=$(DOWNLOAD_URL)'
GENERATE := go run ./cmd/generate -version $(VERSION) -download-url '$(DOWNLOAD_URL)'

# What `make dist` builds the plugin for. PLATFORMS=host means this machine.
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
HOST = $(shell go env GOHOSTOS)-$(shell go env GOHOSTARCH)

.PHONY: version build install generate check-generated dist dist-plugin dist-python dist-nodejs dist-go
.PHONY: tools test test-unit test-packages build-race test-e2e test-long lint demo soak matrix conformance mistakes typos typed-charts bench scale bench-features

# Write the plugin to bin/.
build:
	$(BUILD) -o bin/ ./cmd/$(PLUGIN)

version:
	@echo $(VERSION)

# Install the plugin for the current user.
install: build
	pulumi plugin install resource helmchain $(VERSION) --reinstall --file bin/$(PLUGIN)$$(go env GOEXE)

# Write schema.json, sdk/ and docs/reference.md from provider/spec.
generate:
	$(GENERATE)

check-generated:
	$(GENERATE) -check

# Write the plugin's archives, the three SDKs and their checksums to an emptied dist/.
dist:
	rm -rf dist
	$(MAKE) dist-python dist-nodejs dist-go dist-plugin
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.whl *.tgz *.tar.gz >SHA256SUMS

dist-python dist-nodejs dist-go: dist-%:
	.ci/package $* $(VERSION) '$(DOWNLOAD_URL)'

# This machine's plugin goes where `make build` puts it, so that it is linked once.
dist-plugin:
	mkdir -p dist
	set -e; for platform in $(patsubst host,$(HOST),$(PLATFORMS)); do \
	  target="env GOOS=$${platform%-*} GOARCH=$${platform#*-}"; \
	  if [ $$platform = $(HOST) ]; then out=bin; else out=bin/$$platform; fi; \
	  mkdir -p $$out; \
	  cp LICENSE $$out; \
	  go run ./cmd/notices $$platform ./cmd/$(PLUGIN) >$$out/$(NOTICES); \
	  $$target $(BUILD) -o $$out/ ./cmd/$(PLUGIN); \
	  tar -czf dist/$(PLUGIN)-v$(VERSION)-$$platform.tar.gz -C $$out $(PLUGIN)$$($$target go env GOEXE) LICENSE $(NOTICES); \
	done

# Find or build the programs that the tests run, so that no test's timeout includes a build.
tools:
	@$(TOOL) >/dev/null

test: test-packages test-e2e

# `make lint` has the checks of go vet, which would cost each of these builds minutes more.
TEST := go test -vet=off
PACKAGES = $$(go list ./... | grep -v /tests/e2e)

# The race detector needs a C compiler. RACE= does without it.
RACE ?= -race
WITH_RACE := $(if $(RACE),CGO_ENABLED=1)

# The quick loop. With -short, a test that needs a cluster or a tool is skipped.
test-unit:
	$(TEST) -short $(TESTFLAGS) $(PACKAGES)

# All the tests outside tests/e2e, with the race detector.
test-packages: tools
	$(WITH_RACE) $(TEST) $(RACE) -timeout 15m $(TESTFLAGS) $(PACKAGES)

# Write a plugin with the race detector to bin/race/, for the tests that call DetectRaces.
build-race:
	$(WITH_RACE) $(BUILD) $(RACE) -o bin/race/ ./cmd/$(PLUGIN)

# The longest end-to-end tests. Each goes over ground that shorter ones cover: at random, in another language, with Helm alone or from a workflow.
LONG_TESTS := Random MovingInFromV[34] MistakesStopHelm Tasks TheReadme ATeamsPlatform PlatformDeploysToTwoClusters TypedCharts \
  AStackOfAReleasedSDK TwoDownloadURLs PulumiFindsTheLatest ReleaseGives TheExampleWorkflowInstalls \
  AYAMLProgramGetsItsPlugin PackageAddGenerates CtrlCEndsADownloader
LONG := ^Test($(shell echo "$(LONG_TESTS)" | tr " " "|"))

# Never cached: Go can't see that these tests depend on the plugin's source. They often wait, so more run than there are
# cores. With three packages at once, a package whose last test only waits leaves no core idle.
test-e2e: SELECT := -skip '$(LONG)'
test-long: SELECT := -run '$(LONG)'
test-e2e test-long: export HELMCHAIN_RACE_PLUGIN_DIR := $(if $(RACE),$(CURDIR)/bin/race)
test-e2e test-long: build $(if $(RACE),build-race) tools
	$(TEST) -count 1 -timeout 45m -p 3 -parallel 4 $(SELECT) $(TESTFLAGS) $$(go list ./tests/e2e/... | grep -v /node$$)

.PHONY: node test-node

# Install the programs of a real node into the tools' cache, or say why this machine can't run one.
node:
	@.ci/node

# Run tests/e2e/node against a real kubelet. The tests have no network, so the operators are built first.
OPERATORS ?= flagger cloudnative-pg
test-node: node build tools
	@$(TOOL) $(OPERATORS) >/dev/null
	$(TEST) -count 1 -timeout 20m -parallel 6 $(TESTFLAGS) ./tests/e2e/node

LINTS := lint-go lint-python lint-typescript lint-workflows
.PHONY: $(LINTS)

lint: $(LINTS)

$(LINTS): lint-%:
	.ci/lint $*

# Run examples/demo on a throwaway cluster.
demo: build
	go build -o bin/ ./tests/demo
	@bin/demo

# The folder of public charts, and extra flags for tests/bench.
CHARTS ?= $(HELMCHAIN_CHARTS)
BENCHFLAGS ?=

# Run the fault test, the random walk and the differential test with many more seeds.
soak: build tools
	HELMCHAIN_SOAK_SEEDS=200 $(TEST) -count 1 -timeout 4h -p 1 -parallel 5 -run 'Fault|RandomWalks|RandomEditsEndUp' \
	  $(addprefix ./tests/e2e/,lifecycle walk parity)

# The older versions of Kubernetes, and the packages that `make matrix` runs on each.
KUBERNETES ?= 1.29 1.34
MATRIX ?= ./tests/internal/cluster ./provider/internal/check/validate $(addprefix ./tests/e2e/,chain lifecycle preview checks mistakes parity data platform conformance)

# Run the main end-to-end tests on conda-forge's control planes. One version's failure doesn't stop the next.
# Conformance does without rancher-backup, which refuses versions before 1.34.
matrix: export HELMCHAIN_CONFORMANCE := podinfo,grafana
matrix: build tools
	@failed=; for version in $(KUBERNETES); do \
	  echo "Kubernetes $$version"; \
	  .ci/conda kubernetes-$$version kubernetes-server=$$version && \
	    HELMCHAIN_KUBERNETES=$$version $(TEST) -count 1 -timeout 45m -parallel 5 $(TESTFLAGS) $(MATRIX) || failed="$$failed $$version"; \
	done; \
	[ -z "$$failed" ] || { echo "Failed on Kubernetes$$failed" >&2; exit 1; }

# A second folder of charts, and the charts to run, such as ONLY=redis,cilium.
MORE_CHARTS ?= $(or $(HELMCHAIN_MORE_CHARTS),$(wildcard $(abspath $(CHARTS)/../more-charts)))
ONLY ?= all

# Compare with Helm on public charts. TESTFLAGS=-update writes the results into docs/compatibility.md.
conformance: build tools
	HELMCHAIN_CHARTS='$(abspath $(CHARTS))' HELMCHAIN_MORE_CHARTS='$(abspath $(MORE_CHARTS))' HELMCHAIN_CONFORMANCE='$(ONLY)' \
	  $(TEST) -count 1 -timeout 2h -v ./tests/e2e/conformance $(TESTFLAGS)

# Score the previews of helmchain and of pulumi-kubernetes on the table of mistakes, for docs/compatibility.md.
mistakes: build tools
	HELMCHAIN_MISTAKES_SCORE=1 $(TEST) -count 1 -timeout 1h -v -run TestScore $(TESTFLAGS) ./tests/e2e/mistakes

# Measure the `values` check on the public charts, for docs/compatibility.md.
typos:
	HELMCHAIN_CHARTS='$(abspath $(CHARTS))' HELMCHAIN_MORE_CHARTS='$(abspath $(MORE_CHARTS))' \
	  $(TEST) -count 1 -timeout 1h ./provider/internal/check -v -run PublicCharts -values.all

# Generate the SDKs of every public chart as a typed chart, and check them in Go, Python and TypeScript.
typed-charts:
	HELMCHAIN_CHARTS='$(abspath $(CHARTS))' HELMCHAIN_MORE_CHARTS='$(abspath $(MORE_CHARTS))' \
	  $(TEST) -count 1 -timeout 2h ./provider/typed -v -run SDKs -sdks.all $(TESTFLAGS)

bench: build tools
	HELMCHAIN_CHARTS='$(abspath $(CHARTS))' go run ./tests/bench $(BENCHFLAGS)

scale: build tools
	go run ./tests/bench -scale $(BENCHFLAGS)

bench-features: build tools
	go run ./tests/bench -features $(BENCHFLAGS)
