# The store's conformance suite and the store commands on a real PostgreSQL, then several servers, faults and load.
# FULL=1 runs those at the size that docs/benchmarks.md reports.
if ! command -v pg_ctl >/dev/null && ! compgen -G '/usr/lib/postgresql/*/bin/pg_ctl' >/dev/null; then
  conda_env postgres postgresql
  export PATH=$cache/postgres/bin:$PATH
fi
go test -tags integration -count=1 -timeout 10m ./memory/postgres
go test -tags integration -count=1 -run PostgreSQL ./cmd/companion ./companion/app
go test -tags integration -count=1 -run ForgottenMarker ./companion/app -lives 30
build_companion
go test -tags integration -count=1 -timeout 60m -parallel 16 -v -run '^Test(Cluster|Fault|Load)' ./internal/e2e -full="${FULL:-0}"
