# Shared by the scripts in this folder. Source it; it sets $root and $cache.
# Everything that is downloaded lands in $cache, which COMPANION_CACHE can move.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${COMPANION_CACHE:-$root/.cache}
mkdir -p "$cache"

# All steps compile as a release does, so that each finds the others' work in Go's cache.
GOFLAGS="$(go env GOFLAGS) -trimpath"
export GOFLAGS CGO_ENABLED=0

# Long runs of plain logic. The step "test" has them, and the race detector and Wine would add only minutes.
long_tests='TestNoTokenReadsOutsideItsView|TestNinetyDays|TestEachRequestRepeats|TestALongLife|TestBadInputIsRefusedBeforeAnyCall'
long_tests+='|TestStandingMemoryFollows|TestASavedIndexAnswers|TestARecordedReview|TestConformance/any_plan'

die() {
  echo "error: $*" >&2
  exit 1
}

# alone NAME COMMAND... runs a command while no other step runs one under that name.
alone() (
  exec 9>"$cache/$1.lock"
  flock 9
  "${@:2}"
)

# conda_env NAME SPEC... installs conda-forge packages into $cache/NAME, once per list of specs.
conda_env() { alone conda install_conda "$@"; }

install_conda() {
  local dir=$cache/$1
  shift
  [ "$(cat "$dir/.specs" 2>/dev/null)" = "$*" ] && return
  command -v micromamba >/dev/null || die "micromamba is needed to install $*: https://mamba.readthedocs.io"
  micromamba create --yes --quiet --prefix "$dir" --channel conda-forge "$@" >&2
  echo "$*" >"$dir/.specs"
}

# need_node puts Node 24 or later on the PATH. DSH does not start on Node 20.
need_node() {
  local major
  major=$(node -p 'parseInt(process.versions.node)' 2>/dev/null || echo 0)
  [ "$major" -ge 24 ] && return
  conda_env node 'nodejs=24'
  export PATH=$cache/node/bin:$PATH
}

# npm_tree NAME installs .ci/NAME/package.json into $cache/NAME and puts its programs on the PATH.
npm_tree() {
  need_node
  export PATH=$cache/$1/node_modules/.bin:$PATH
  alone "npm-$1" install_npm "$1"
}

install_npm() {
  local from=$root/.ci/$1/package.json dir=$cache/$1
  cmp -s "$from" "$dir/.installed" && return
  mkdir -p "$dir"
  cp "$from" "$dir/"
  # npm's peer solver does not finish on DSH, so each package.json names the peers itself.
  (cd "$dir" && npm install --legacy-peer-deps --no-audit --no-fund --loglevel=error) >&2
  cp "$from" "$dir/.installed"
}

# need_dsh installs two releases of DeepSeek Harness, dsh-pet and a browser driver for the integration tests.
need_dsh() {
  alone dsh-wheel install_dsh_wheel &
  local wheel=$!
  npm_tree dsh
  wait "$wheel"
  export COMPANION_TEST_DSH=$cache/dsh COMPANION_TEST_DSH_WHEEL=$cache/dsh-wheel
}

install_dsh_wheel() {
  local from=$root/.ci/dsh/requirements.txt dir=$cache/dsh-wheel
  cmp -s "$from" "$dir/.installed" && return
  python3 -m venv "$dir" || die "Python 3 with venv is needed to install DeepSeek Harness"
  "$dir/bin/pip" install --quiet --disable-pip-version-check --requirement "$from" >&2 || return
  cp "$from" "$dir/.installed"
}

# need_postgres makes sure that there is a PostgreSQL server for the tests to start.
need_postgres() {
  if ! command -v pg_ctl >/dev/null && ! compgen -G '/usr/lib/postgresql/*/bin/pg_ctl' >/dev/null; then
    conda_env postgres postgresql
    export PATH=$cache/postgres/bin:$PATH
  fi
}

# need_chromium exports CHROMIUM, the path of a browser.
need_chromium() {
  apt_for chromium chromium fonts-wqy-microhei
  CHROMIUM=$(command -v chromium)
  export CHROMIUM
}

# apt_for PROGRAM PACKAGE... installs Debian's packages, unless the program is there.
apt_for() { alone apt install_apt "$@"; }

install_apt() {
  command -v "$1" >/dev/null && return
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq >&2
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${@:2}" >/dev/null
}

# build_companion builds the binary and exports its path as COMPANION_BIN.
build_companion() {
  export COMPANION_BIN=$cache/bin/companion
  alone build go build -C "$root" -o "$COMPANION_BIN" ./cmd/companion
}
