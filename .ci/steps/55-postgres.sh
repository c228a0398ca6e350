# The store's conformance suite and the store commands on a real PostgreSQL, then several servers, faults and load.
# FULL=1 runs those at the size that docs/benchmarks.md reports.
need_postgres
go test -tags integration -count=1 -timeout 10m ./memory/postgres
go test -tags integration -count=1 -run PostgreSQL ./cmd/companion
go test -tags integration -count=1 -run PostgreSQL ./companion/app -lives 12
build_companion
go test -tags integration -count=1 -timeout 60m -parallel 16 -v -run '^Test(Cluster|Fault|Load)' ./internal/e2e -full="${FULL:-0}"
