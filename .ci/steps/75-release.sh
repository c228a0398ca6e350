# The release archives are built, and the Linux one is used as someone who downloads it would.
# Each processor and system takes minutes to compile, so only those of the step "cross" are built, unless FULL=1.
conda_env goreleaser 'goreleaser=2.11'
archives=6
cp .goreleaser.yaml "$cache/goreleaser.yaml"
if [ "${FULL:-0}" = 0 ]; then
  archives=3
  sed -i '/^    goarch:/a\    ignore: [{goos: windows, goarch: arm64}, {goos: darwin, goarch: amd64}, {goos: linux, goarch: arm64}]' "$cache/goreleaser.yaml"
fi
"$cache/goreleaser/bin/goreleaser" release --config "$cache/goreleaser.yaml" --snapshot --clean --parallelism 1 --timeout 20m
(cd dist && sha256sum --check checksums.txt)
[ "$(wc -l <dist/checksums.txt)" = $archives ] || die "$archives archives were expected"

home=$(mktemp -d)
trap 'rm -r "$home"' EXIT
tar -xzf dist/companion_*_linux_"$(go env GOARCH)".tar.gz -C "$home"
cd "$home"
ls LICENSE THIRD_PARTY_LICENSES.txt README.md README.zh.md docs/install.md
./companion --version | grep SNAPSHOT
echo '{"text":"我喜欢榴莲"}' | ./companion --data data import -
./companion --data data recall 榴莲 | grep 我喜欢榴莲
