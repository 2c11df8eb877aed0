VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.release=$(VERSION)'
TAGS := cluster,record,peers
LINTER := .tools/golangci-lint
# A module of its own, which ./... does not reach.
GENERATOR := internal/kube/schema/generate

.PHONY: build test race lint dist bench fuzz record test-cluster

build:
	$(BUILD) -o bin/kubeplain ./cmd/kubeplain

test:
	go test ./...

race:
	go test -race ./...

lint: $(LINTER)
	go vet -tags $(TAGS) ./...
	$(LINTER) run --build-tags $(TAGS)
	cd $(GENERATOR) && go vet . && $(CURDIR)/$(LINTER) run

$(LINTER):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

dist:
	scripts/dist '$(VERSION)'

# docs/testing.md says which programs the targets below need.
bench: build
	KUBEPLAIN=$(CURDIR)/bin/kubeplain REPOS='$(abspath $(REPOS))' go test -C internal/peers -tags peers -timeout 30m

fuzz:
	scripts/fuzz $(FUZZTIME)

record:
	go test -C internal/recorded -tags record -timeout 3h $(RECORDFLAGS)

test-cluster: build
	go test -tags cluster -count 1 -p 1 -timeout 30m ./internal/kube/... ./internal/cluster/... ./internal/helm/...
	go test -tags cluster -count 1 ./cmd/kubeplain -run TestHandOver
