# The official MCP client against the binary.
build_companion
go test -tags integration -count=1 -run MCP ./cmd/companion
