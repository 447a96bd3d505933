#!/usr/bin/env bash
# Installs what the tests need and runs all of them.
set -euo pipefail
cd "$(dirname "$0")/.."

ci/setup.sh --tests
cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy

set -x
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
ci/node_modules/.bin/tsc --project harness/results/src/report/html
ci/node_modules/.bin/tsc --project tests/report
flake8 --max-line-length 100 fixtures
mypy --strict --cache-dir /dev/null fixtures/math/vectors.py
cargo fmt --all --check
cargo clippy --locked --workspace --all-targets -- -D warnings
# --all-targets omits a target with `test = false`.
cargo clippy --locked --test e2e -- -D warnings
cargo test --locked --workspace --exclude clvet
# Without a baseline, the bugs of this version of PoCL cannot be told from the suite's.
filters=()
if [[ $(cargo test --locked memcpy::write_buffer -- --device pocl) == *'no baseline for'* ]]; then
  echo 'fixtures/baselines has no file for this PoCL, so only the workloads are run on it.'
  filters=(workloads:: --no-baseline)
fi
SUITE_OUTPUT_DIRECTORY=$(mktemp -d)
export SUITE_OUTPUT_DIRECTORY
trap 'rm -r "$SUITE_OUTPUT_DIRECTORY"' EXIT
cargo test --locked -- --device pocl --output "$SUITE_OUTPUT_DIRECTORY" "${filters[@]}"
cargo test --locked --test e2e
cargo test --locked --test e2e -- --ignored coverage::
CLVET=${CARGO_TARGET_DIR:-target}/debug/clvet node --test tests/report/report.test.mts
