.DEFAULT_GOAL := help
.PHONY: help build test race lint conformance mutants soak stack providers flaws explore bench

# Extra arguments for the target's own command, such as ARGS='-p --label-filter=drop'.
ARGS ?=
# The receiver that `make conformance` tests. Empty means the reference receiver.
CONFIG ?=
OUT ?= hookvet-report

# Tests that need a browser driver or a provider's SDK are modules of their own, which keeps those out of users' builds.
MODULES := . reports/internal/browsertest simulator/providers/internal/sdktest

# The slow tests mostly wait, so one package more than there are processors fits.
PACKAGES_AT_ONCE := $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

# The packages whose goroutines share state.
CONCURRENT := ./cmd/hookvet ./internal/gate/... ./reports/history/... ./simulator ./simulator/proxy/... \
	./suites ./internal/harness/... ./receiver/...

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "%-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/hookvet
	CGO_ENABLED=0 go build -o bin/hookvet ./cmd/hookvet

test: ## Run the tests; those that need Docker, a browser or another language skip without it
	$(call in_each_module,go test -p $(PACKAGES_AT_ONCE) -skip '^TestConformance$$' ./... $(ARGS))

race: ## Run the concurrent packages' tests under the race detector
	go test -race -timeout 20m $(CONCURRENT) $(ARGS)

lint: ## Run go vet and golangci-lint
	$(call in_each_module,go vet ./...)
	$(call in_each_module,go tool -modfile="$(CURDIR)/.ci/tools.mod" golangci-lint run ./... $(ARGS))

conformance: ## Run the Ginkgo suites on the reference receiver (needs Docker), or on CONFIG=path
	HOOKVET_NO_SKIPS=1 HOOKVET_CONFIG="$(call from_root,$(CONFIG))" HOOKVET_OUT="$(call from_root,$(OUT))" \
		go tool ginkgo --silence-skips $(ARGS) ./suites/conformance

mutants: ## Take each protection out of the reference receiver, and expect its rule to fail (needs Docker)
	HOOKVET_NO_SKIPS=1 go test -v -count=1 -timeout 30m ./suites/conformance/mutants -mutants $(ARGS)

soak: ## Kill the reference receiver 100 times, and each service 10 times, under traffic (needs Docker)
	HOOKVET_NO_SKIPS=1 go test -v -count=1 -timeout 60m ./suites/conformance/soak -kills=100 -restarts=10 $(ARGS)

stack: ## Run the Compose tests and the Compose example (needs Docker and Compose)
	HOOKVET_NO_SKIPS=1 go test -v -count=1 -timeout 20m ./examples ./internal/harness/target -run Compose -compose $(ARGS)

providers: ## Play the catalog and the covering set against a correct shop for each provider that a file describes
	cd simulator/providers/internal/sdktest && go test -count=1 ./providertest -run 'TestCatalog/.*/correct' -covering $(ARGS)

flaws: ## Run the catalog against every flaw and design of the practice receiver
	go run ./cmd/hookvet/internal/flawmatrix $(ARGS)

explore: ## Explore the practice receiver's duplicate, ordering and meaning flaws, 30 seconds each
	go run ./cmd/hookvet/internal/flawmatrix -explore 30s -jobs 3 -only duplicates,ordering,meaning $(ARGS)

bench: ## Measure speed, races and memory beside their baselines (needs Docker, wrk, pgbench, curl, sqlite3, redis-server and mongod)
	go run ./cmd/hookvet/internal/bench $(ARGS)

# A suite runs in its own folder. Unlike abspath, this keeps a path with spaces whole.
from_root = $(if $1,$(if $(filter /%,$(firstword $1)),$1,$(CURDIR)/$1))

# Every module runs, also after one has failed.
in_each_module = failed=0; for module in $(MODULES); do (cd $$module && $1) || failed=1; done; exit $$failed
