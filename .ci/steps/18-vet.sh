# Formatting, and Go's own checks on all code, the integration tests too.
unformatted=$(git ls-files -z '*.go' | xargs -0 gofmt -l)
[ -z "$unformatted" ] || die "run gofmt -w on: $unformatted"
go vet -tags integration ./...
