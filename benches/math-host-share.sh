#!/usr/bin/env bash
# Compares the CPU time per input that clvet and the Khronos CTS spend outside PoCL's kernels.
#
# Usage: benches/math-host-share.sh CTS_BUILD_DIR f32|f64 [FUNCTION...]
#
# It needs `perf`, and PoCL as the only visible driver. The default is every function that both
# suites have. clvet's engine checks 2^24 inputs that stand for its exhaustive depth. The CTS runs in
# its normal mode, which takes hours for all functions unless it was changed to run only some of its
# blocks. CTS_INPUTS then says how many inputs a function gets (default: 2^32).
set -euo pipefail

if [[ $# -lt 2 || ! $2 =~ ^f(32|64)$ ]]; then
  sed -n '4s/^# //p' "$0" >&2
  exit 2
fi
# shellcheck source=benches/common.sh
source "$(dirname "$0")/common.sh" "$1"
type=$2
inputs=${CTS_INPUTS:-$((1 << 32))}
shift 2
export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$work/cache}
only_type "$type"
cargo build --quiet --manifest-path "$root/Cargo.toml" --workspace --example math_slices
slices=$root/target/debug/examples/math_slices

# Runs a command on $1 inputs. Prints its exit status, and the nanoseconds per input in kernels, in
# PoCL's library and elsewhere. Only the time from the last compilation to the last kernel counts.
profiled() {
  local inputs=$1 period=250000 status=0
  shift
  perf record -q -e cpu-clock -c $period -o "$work/perf" "$@" >"$work/log" 2>&1 || status=$?
  perf script -i "$work/perf" -F tid,ip,dso 2>/dev/null |
    awk -v cache="$POCL_CACHE_DIR" -v status=$status -v period=$period -v inputs="$inputs" '
      { thread[NR] = $1; file[NR] = $3 }
      /LLVM|clang/ { compiled = NR }
      index($3, cache) { runs_kernels[$1]; last = NR; if (first <= compiled) first = NR }
      END {
        for (at = first; at && at <= last; at++) {
          if (file[at] ~ /libpocl/) library++
          else if (thread[at] in runs_kernels && file[at] !~ /kallsyms|libc\.so/) kernels++
          else host++
        }
        each = period / inputs
        print status, kernels * each, library * each, host * each
      }'
}

# The name that clvet has for a function of the CTS.
our_name() {
  sed -E 's/^negation$/negate/; s/^reciprocal$/recip/; s/(.*)_cr$/correctly_rounded_\1/' <<<"$1"
}

"$slices" --list >"$work/cases"
if [[ $# -eq 0 ]]; then
  mapfile -t all < <("$cts" --list | awk '/^\t[a-z0-9_]+$/ { print $1 }')
  set -- "${all[@]}"
fi
for function in "$@"; do
  case=slice::$(our_name "$function")::$type@
  grep -q "^$case" "$work/cases" || continue
  # A driver may hang, and the CTS has no limit of its own. This allows 4 microseconds an input.
  theirs=$(profiled "$inputs" timeout -s KILL $((inputs / 250000)) "$cts" "${only_type[@]}" "$function")
  echo "$function $theirs $(profiled $((1 << 24)) "$slices" "$case" --depth full)"
done | awk '
  function row(name, a, b, c, d, e, f) {
    printf "%-12s %8.1f %8.1f %8.1f | %8.1f %8.1f %8.1f | %5.2f\n", name, a, b, c, d, e, f,
      (e + f) / (b + c)
    fflush()
  }
  BEGIN { print "ns per input: the kernels, the library and the rest, of the CTS | of clvet | share" }
  $2 != 0 || $6 != 0 { printf "%-12s left out: exit %d | %d\n", $1, $2, $6; next }
  $5 == 0 || $9 == 0 { printf "%-12s left out: no kernel in a profile\n", $1; next }
  { row($1, $3, $4, $5, $7, $8, $9); n++; for (at = 3; at <= 9; at++) sum[at] += $at }
  END {
    if (n) row("mean of " n, sum[3] / n, sum[4] / n, sum[5] / n, sum[7] / n, sum[8] / n, sum[9] / n)
  }'
