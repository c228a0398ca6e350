# The panel in a real browser, against the binary. PANEL_FLAGS takes -shots FOLDER and -messages N.
npm_tree panel
need_chromium
need_postgres
build_companion
COMPANION_TEST_PANEL=$cache/panel go test -tags integration -count=1 -timeout 10m -v -run '^TestPanel' ./internal/e2e/ ${PANEL_FLAGS:-}
