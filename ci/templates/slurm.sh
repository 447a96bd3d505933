#!/usr/bin/env bash
# Runs clvet as a Slurm job array, waits for it, and gates the whole.
# Usage: slurm.sh DIR [CLVET ARGUMENTS...]
# DIR is on a file system that all nodes share. Give the same DIR again to finish an interrupted
# run, and a new one for a new run. Choose resources with SBATCH_PARTITION, SBATCH_GRES and so on.
set -euo pipefail
out=$1
shift
shards=${SHARDS:-4}
mkdir -p "$out"

# The report finds any shard that failed, so the array's own status is not needed.
sbatch --wait --requeue --job-name=clvet --array="1-$shards" --cpus-per-task="${CPUS:-2}" \
  --output="$out/shard-%a.log" /dev/stdin "$out" "$shards" "$@" <<'JOB' || true
#!/usr/bin/env bash
exec clvet "${@:3}" --shard "$SLURM_ARRAY_TASK_ID/$2" --output "$1/shards/$SLURM_ARRAY_TASK_ID" --resume
JOB

clvet report "$out/shards" --output "$out/report"
