# shellcheck shell=bash
# What the benchmarks beside the Khronos CTS share. Its argument is the CTS's build directory.

cts=$1/test_conformance/math_brute_force/test_bruteforce
[[ -x $cts ]] || { echo "$cts is not built" >&2; exit 2; }
# shellcheck disable=SC2034 # The benchmarks use it.
root=$(dirname "$0")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Sets the array only_type to the flags that leave the CTS with all inputs of f32 or f64, and no
# relaxed math. They are toggles, so one for a type that the device lacks would turn that type on.
only_type() {
  only_type=(-r)
  # Since November 2026, the CTS tries all 2^32 inputs only on request.
  if [[ $("$cts" -h 2>&1) == *'Test 2^32 values'* ]]; then only_type+=(-a); fi
  "$cts" -l -r -1 fabs >"$work/log" 2>&1 || { cat "$work/log" >&2; exit 2; }
  if grep -q 'fabs *fp16' "$work/log"; then only_type+=(-g); fi
  if [[ $1 == f64 ]]; then
    only_type+=(-f)
  elif grep -q 'fabs *fp64' "$work/log"; then
    only_type+=(-d)
  fi
}
