# Each target installs what it lacks. Toolchains are cached outside the checkout: see docs/build.md.
linux := scripts/env linux
windows := scripts/env windows

.PHONY: demo test build windows lint unit e2e bench docs clean
.NOTPARALLEL:

demo: build
	scripts/setup desktop
	scripts/on-display bin/lookglass run cases/mousepad/save.yaml

test: lint unit e2e

build:
	scripts/setup linux ocr
	$(linux) go build -o bin/lookglass .
	$(linux) sh -c 'mkdir -p bin/ocr && cp -u "$$LOOKGLASS_OCR_FILES"/linux/* bin/ocr'

windows:
	scripts/setup windows ocr
	go run ./scripts/winres resources_windows_amd64.syso
	$(windows) go build -ldflags '-s -w' -o dist/windows/lookglass.exe .
	$(windows) go build -ldflags '-s -w -H windowsgui' -o dist/windows/lookglassw.exe .
	$(windows) sh -c 'mkdir -p dist/windows/ocr && cp -u "$$LOOKGLASS_OCR_FILES"/windows/* dist/windows/ocr'

lint:
	scripts/setup linux windows lint
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	$(linux) go vet ./...
	$(windows) go vet ./...
	$(linux) golangci-lint run
	$(windows) golangci-lint run

unit:
	scripts/setup linux ocr
	TAGS=matprofile $(linux) sh -c 'go test -race $$(go list ./... | grep -v /e2e)'

# RUNS=20 repeats the example cases so often; ONLY=PATTERN picks tests.
e2e: build windows
	scripts/setup desktop wine readers
	LOOKGLASS_RUNS=$(or $(RUNS),1) $(linux) go test -count=1 -timeout 50m -parallel 500 -v -run '$(ONLY)' ./e2e
	scripts/on-display --virtual $(windows) go test -exec '"$(CURDIR)/scripts/wine"' ./internal/... ./app/internal/history

bench: build windows
	scripts/setup desktop wine bench
	$(linux) go run ./bench/corpus generate fresh bin/corpus
	scripts/on-display --virtual $(linux) go run ./bench/speed bin/corpus
	$(linux) go run ./bench/web
	$(linux) go run ./bench/corpus score bin/corpus

docs:
	go test ./internal/flow -run Reference -update
	go test ./app/internal/report -run Schema -update

clean:
	rm -rf bin dist .lookglass *.syso
