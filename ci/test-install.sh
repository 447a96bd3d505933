#!/usr/bin/env bash
# Installs the committed tree from a git URL and from `cargo package` output, and runs each binary
# with no source tree and no cargo. Arguments go to `cargo install`.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone -q "$(dirname "$0")/.." "$work/source"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$work/target}
cd "$work"

cargo install --locked --git "file://$work/source" --root from-git "$@" clvet

(cd source && cargo package --workspace --no-verify --target-dir "$work/source/target")
mkdir source/crates
for crate in source/target/package/*.crate; do tar -xf "$crate" -C source/crates; done
patches=()
for directory in "$work"/source/crates/clvet-[a-z]*; do
  name=${directory##*/}
  patches+=(--config "patch.crates-io.${name%-*}.path='$directory'")
done
mv source/Cargo.toml source/Cargo.toml.unused
cargo install --path source/crates/clvet-[0-9]* --root from-package "${patches[@]}" "$@"

rm -rf source
for root in from-git from-package; do
  env PATH=/usr/bin:/bin "$root/bin/clvet" workloads --device pocl --output "$root/results"
done
