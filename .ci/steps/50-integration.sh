# The binary against two real releases of DeepSeek Harness and a real browser, and the server against OpenAI's own client.
need_dsh
need_chromium
build_companion
go test -tags integration -count=1 -v -run '^TestOfficial' ./companion/server
go test -tags integration -count=1 -timeout 15m -parallel 4 -v -skip '^Test(Cluster|Fault|Load|Panel)' ./internal/e2e/...
