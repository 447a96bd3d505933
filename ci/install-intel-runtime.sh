#!/usr/bin/env bash
# Installs Intel's OpenCL CPU runtime, from Intel's Python packages, into ci/drivers/intel. The
# end-to-end tests load it with --icd for SPIR-V and the extensions that PoCL 3.1 lacks. It is not
# registered with the loader, so no other run sees it. Intel's licence applies.
set -euo pipefail
cd "$(dirname "$0")"

# This is driver 2026.22.10.0.01, which has a baseline in fixtures/baselines.
packages=(intel-opencl-rt==2026.2.0 intel-cmplr-lib-rt==2026.2.0 tbb==2023.3.0)
stamp_file=drivers/intel/installed-packages
[[ $(cat "$stamp_file" 2>/dev/null) != "${packages[*]}" ]] || exit 0

mkdir -p drivers
echo '*' >drivers/.gitignore
python3 -m venv --clear drivers/intel
drivers/intel/bin/pip install --quiet --disable-pip-version-check --no-deps --only-binary :all: "${packages[@]}"
echo "${packages[*]}" >"$stamp_file"
