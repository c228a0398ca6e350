# The binary against the real DeepSeek Harness and a real browser.
need_dsh
need_chromium
build_companion
go test -tags integration -count=1 -timeout 10m -v -skip '^Test(Cluster|Fault|Load|Panel)' ./internal/e2e/...
