# The binary needs no C compiler on any system.
for target in windows/amd64 darwin/arm64 linux/amd64; do
  echo "$target"
  CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build -o /dev/null ./cmd/companion
done
