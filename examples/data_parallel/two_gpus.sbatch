#!/bin/bash
# Trains LeNet on two GPUs. If the job is preempted or submitted again, it resumes.
#
#   sbatch examples/data_parallel/two_gpus.sbatch build/default/bin/data_parallel data/mnist
#
#SBATCH --job-name=lenet
#SBATCH --ntasks=2
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=4
#SBATCH --time=00:15:00
#SBATCH --requeue
set -euo pipefail

program=${1:?give the path of the program data_parallel}
data=${2:?give the folder that holds MNIST}

# Without srun, one process would run, and see all of the data.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  "$program" --data "$data" --batch-size 32 --iterations 10000 \
  --checkpoint lenet.ckpt --checkpoint-every 500
