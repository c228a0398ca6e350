# `goreleaser release --snapshot --clean` writes the archives to dist/. See docs/install.md.
version: 2
project_name: companion

builds:
  - main: ./cmd/companion
    env: [CGO_ENABLED=0]
    goos: [windows, darwin, linux]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: '{{ .ProjectName }}_{{ .Version }}_{{ replace .Os "darwin" "macos" }}_{{ .Arch }}'
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - docs
      - src: .cache/THIRD_PARTY_LICENSES.txt
        strip_parent: true

before:
  hooks:
    - bash .ci/licenses .cache/THIRD_PARTY_LICENSES.txt

checksum:
  name_template: checksums.txt

release:
  draft: true
  github:
    owner: companion-go
    name: companion
