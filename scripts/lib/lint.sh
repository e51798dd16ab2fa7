# golangci-lint, built with this machine's Go so that it understands the same language version.

lint_version=v2.15.0
lint_dir=$cache/golangci-lint-$lint_version

build_lint() {
  say "building golangci-lint $lint_version"
  GOBIN=$1 CGO_ENABLED=0 go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$lint_version"
}

setup_lint() { once "$lint_dir" build_lint; }
