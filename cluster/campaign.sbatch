#!/usr/bin/env bash
# Runs a campaign with one task for each GPU. Arguments go to `soa-bench run`:
#
#     cargo build --release --features cuda,hip
#     sbatch --nodes=2 --ntasks-per-node=4 --gpus-per-task=1 cluster/campaign.sbatch --device cuda --rows in-cache,beyond-cache
#
# For AMD's GPUs, give `--device hip`, and load the module of ROCm first if the site has one.
# SOA_BENCH is the program, and SOA_OUT a folder that all nodes see. A job that is requeued goes on
# where it was. So does a new one, if it has the same SOA_OUT, arguments and number of tasks.
#SBATCH --job-name=soa-bench
#SBATCH --cpus-per-task=2
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

program=${SOA_BENCH:-target/release/soa-bench}
out=${SOA_OUT:-results/$SLURM_JOB_ID}

# Slurm may give a task's GPUs in three variables. On AMD's, each would pick among those that the one before has left.
# shellcheck disable=SC2016
task='if [[ -e /dev/kfd && ! -e /dev/nvidiactl && ${ROCR_VISIBLE_DEVICES:-} ]]; then
    for name in CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL; do
        [[ ${!name:-} != "$ROCR_VISIBLE_DEVICES" ]] || unset "$name"
    done
fi
exec "$@"'

# A task that finds a wrong result does not end the others, and the report is written all the same.
status=0
srun --kill-on-bad-exit=0 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    bash -c "$task" task "$program" run --out "$out" --resume "$@" || status=$?
"$program" report "$out" --out "$out"
exit "$status"
