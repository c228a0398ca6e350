# The store's conformance suite and the store commands on a real PostgreSQL.
if ! command -v pg_ctl >/dev/null && ! compgen -G '/usr/lib/postgresql/*/bin/pg_ctl' >/dev/null; then
  conda_env postgres postgresql
  export PATH=$cache/postgres/bin:$PATH
fi
go test -tags integration -count=1 -timeout 10m ./memory/postgres
go test -tags integration -count=1 -run PostgreSQL ./cmd/companion
