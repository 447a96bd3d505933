#!/usr/bin/env bash
# Installs, on Debian or Ubuntu, what is missing of: a C linker, an OpenCL loader, and PoCL if
# there is no driver. With --tests, also PoCL in any case and the tools and drivers of ci/test.sh.
set -euo pipefail
ci_directory=$(dirname "$0")

run_as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

install_missing_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  if [[ ${#missing[@]} -gt 0 ]]; then
    run_as_root apt-get update -qq
    run_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
  fi
}

# Prints the latest LLVM version for which apt knows a SPIR-V translator.
find_llvm_version() {
  apt-cache pkgnames llvm-spirv- | sed -n 's/^llvm-spirv-\([0-9]*\)$/\1/p' | sort -n | tail -n 1
}

packages=()
command -v cc >/dev/null || packages+=(build-essential)
compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || packages+=(pocl-opencl-icd)
[[ $(/sbin/ldconfig -p) == *libOpenCL.so.1* ]] || packages+=(ocl-icd-libopencl1)
if [[ ${1-} == --tests ]]; then
  [[ -n $(find_llvm_version) ]] || run_as_root apt-get update -qq
  llvm_version=$(find_llvm_version)
  packages+=(ocl-icd-opencl-dev pocl-opencl-icd oclgrind spirv-tools shellcheck flake8 mypy python3-venv)
  packages+=(chromium gdb valgrind)
  packages+=("clang-${llvm_version:?apt has no llvm-spirv-N package}" "llvm-spirv-$llvm_version")
fi
install_missing_packages "${packages[@]}"

if [[ ${1-} == --tests ]]; then
  npm ci --prefix "$ci_directory" --engine-strict --no-audit --no-fund
  # The runtime exists for x86-64 only. Elsewhere, the tests that need it are reported as ignored.
  [[ $(uname -m) != x86_64 ]] || "$ci_directory/install-intel-runtime.sh"
fi
