#!/usr/bin/env bash
# Times clvet beside the Khronos CTS on every float and all six widths, and compares worst errors.
#
# Usage: benches/math-against-cts.sh CTS_BUILD_DIR [FUNCTION...]
#
# CLVET names the binary (default: target/debug/clvet). Both use the first device, so leave one
# driver visible, and keep the machine otherwise idle.
set -euo pipefail

if [[ $# -lt 1 ]]; then
  sed -n '4s/^# //p' "$0" >&2
  exit 2
fi
# shellcheck source=benches/common.sh
source "$(dirname "$0")/common.sh" "$1"
shift
[[ $# -gt 0 ]] || set -- exp log sqrt sin
clvet=${CLVET:-$root/target/debug/clvet}
[[ -x $clvet ]] || { echo "$clvet is not built" >&2; exit 2; }
only_type f32

# Runs a command into $work/log, and prints its exit status, wall seconds and CPU seconds.
timed() {
  local TIMEFORMAT='%R %U %S' status=0
  { time "$@" >"$work/log" 2>&1 || status=$?; } 2>"$work/time"
  awk -v status="$status" '{ print status, $1, $2 + $3 }' "$work/time"
}

row='%-10s %6s %8s %8s %7s | %6s %8s %8s %7s | %6s %6s\n'
# shellcheck disable=SC2059 # The rows share one format.
printf "$row" function 'CTS rc' wall CPU ulp 'our rc' wall CPU ulp 'x wall' 'x CPU'
for function in "$@"; do
  read -r cts_status cts_wall cts_cpu < <(timed "$cts" "${only_type[@]}" "$function")
  cts_worst=$(sed -n 's/.*fp32.*passed[[:space:]]*{\{0,1\} *\([0-9.]*\).*/\1/p' "$work/log")
  rm -rf "$work/out"
  read -r status wall cpu < <(timed "$clvet" "builtins::math::$function::f32@accuracy" \
    --depth exhaustive --output "$work/out")
  worst=$(grep -o '"worst":[^,]*' "$work/out/results.jsonl" | cut -d: -f2 | sort -g | tail -n 1)
  awk -v row="$row" '{
    printf row, $1, $2, $3, $4, $5, $6, $7, $8, sprintf("%.3f", $9),
      sprintf("%.2f", $3 / $7), sprintf("%.2f", $4 / $8)
  }' <<<"$function $cts_status $cts_wall $cts_cpu ${cts_worst:--} $status $wall $cpu $worst"
done
