version: 2
project_name: prewind
builds:
  - main: ./cmd/prewind
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
archives:
  - files: [LICENSE, README.md, CHANGELOG.md, docs/*, plugin/hooks/*, plugin/.claude-plugin/*]
    format_overrides:
      - goos: windows
        formats: [zip]
release:
  github:
    owner: prewind
    name: prewind
changelog:
  disable: true
