# The release archives are built, and the Linux one is used as someone who downloads it would.
conda_env goreleaser 'goreleaser=2.11'
"$cache/goreleaser/bin/goreleaser" release --snapshot --clean --parallelism 1 --timeout 20m
(cd dist && sha256sum --check checksums.txt)
[ "$(wc -l <dist/checksums.txt)" = 6 ] || die "six archives were expected"

home=$(mktemp -d)
trap 'rm -r "$home"' EXIT
tar -xzf dist/companion_*_linux_"$(go env GOARCH)".tar.gz -C "$home"
cd "$home"
ls LICENSE THIRD_PARTY_LICENSES.txt README.md README.zh.md docs/install.md
./companion --version | grep SNAPSHOT
echo '{"text":"我喜欢榴莲"}' | ./companion --data data import -
./companion --data data recall 榴莲 | grep 我喜欢榴莲
