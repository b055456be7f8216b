#!/bin/sh
#SBATCH --job-name=collsim-measure
#SBATCH --exclusive
#SBATCH --time=20

usage() {
  cat <<'TEXT'
Measures a cluster for collsim. Use idle nodes, and a folder that all of them see.

  sbatch --nodes=4 run.sh [OPTION...]
  sh run.sh [OPTION...] [-- OPTIONS OF MPIRUN, such as --hostfile hosts]

  --minutes N   start no round that would end later than this (10)
  --rounds N    measure everything at most this often (25)
  --loopback    let two cores of this computer act as two nodes, joined by TCP

MPICC and MPIRUN name other commands than mpicc and mpirun.
TEXT
}

# What one round measures, in order. calibrate fits all CSV files but
# validation.csv, and then tests the fit on that one. Sizes are in bytes.
# Algorithms have Open MPI's names, and "ignore" leaves the choice to it.
plan() {
  cat <<'PLAN'
# file           benchmark  algorithm           least  most      factor
latency.csv      latency    -                   1      16777216  2
memory.yaml      memory     -
streams.csv      bandwidth  -                   8      2097152   8
streams.csv      bibw       -                   8      2097152   8
streams.csv      mbw_mr     -                   8      262144    8
collectives.csv  barrier    recursive_doubling
collectives.csv  bcast      binomial            8      8388608   4
validation.csv   allreduce  ring                16     4194304   4
collectives.csv  allreduce  recursive_doubling  8      8388608   4
collectives.csv  allgather  ring                8      2097152   4
validation.csv   bcast      binary_tree         16     4194304   4
collectives.csv  reduce     binomial            8      8388608   4
collectives.csv  alltoall   pairwise            8      2097152   4
validation.csv   allgather  bruck               16     1048576   4
collectives.csv  bcast      basic_linear        8      2097152   4
collectives.csv  allreduce  rabenseifner        8      8388608   4
validation.csv   reduce     binary              16     4194304   4
collectives.csv  gather     binomial            8      2097152   4
collectives.csv  barrier    linear
validation.csv   alltoall   linear              16     1048576   4
validation.csv   scatter    binomial            16     1048576   4
validation.csv   barrier    bruck
PLAN
}

stop() {
  printf 'run.sh: %s\n' "$1" >&2
  exit 2
}

need_count() {
  case $2 in
    '' | 0* | *[!0-9]* | ???????*) stop "$1 needs a whole number from 1 to 999999, but has \"$2\"" ;;
  esac
}

# sbatch runs a copy of this script, so only Slurm knows where the original is.
find_kit() {
  script=$0
  if [ ! -f "$(dirname -- "$script")/measure.c" ] && [ -n "${SLURM_JOB_ID-}" ]; then
    script=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p')
  fi
  kit=$(dirname -- "$script")
  [ -f "$kit/measure.c" ] || stop "measure.c is not beside $script; keep the two files in one folder"
  kit=$(CDPATH='' cd -- "$kit" && pwd)
}

# Each run gets a folder of its own, with a higher number than all before it.
make_results() {
  number=0
  for old in "$kit"/results-*; do
    case ${old##*-} in
      '' | 0* | *[!0-9]*) ;;
      *) [ "${old##*-}" -le "$number" ] || number=${old##*-} ;;
    esac
  done
  results=$kit/results-$((number + 1))
  mkdir "$results" || stop "cannot make a folder for the results"
}

set -u
minutes=10 rounds=25 loopback=''
while [ $# -gt 0 ]; do
  case $1 in
    --minutes) need_count "$1" "${2-}"; minutes=$2; shift ;;
    --rounds) need_count "$1" "${2-}"; rounds=$2; shift ;;
    --loopback) loopback=loopback ;;
    -h | --help) usage; exit ;;
    --) shift; break ;;
    *) stop "unknown option \"$1\"; put mpirun's options after --, or see --help" ;;
  esac
  shift
done

# Only tuned lets the program choose algorithms, and a rules file would overrule it.
export OMPI_MCA_coll=tuned,basic,libnbc,self OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_dynamic_rules_filename=
if [ -n "$loopback" ]; then
  export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
  set -- -n 2 "$@"
fi

find_kit
make_results
plan >"$results/plan.txt"
${MPICC:-mpicc} -O2 -std=gnu99 -o "$results/measure" "$kit/measure.c" ||
  stop "cannot build measure.c; load Open MPI first, so that mpicc works"

start=$(date +%s) round=0
while [ "$round" -lt "$rounds" ]; do
  round=$((round + 1))
  folder=$results/round-$round
  mkdir "$folder" || stop "cannot make a folder for round $round"
  ${MPIRUN:-mpirun} --map-by ppr:1:core --bind-to core "$@" \
    "$results/measure" "$results/plan.txt" "$folder" $loopback </dev/null ||
    stop "mpirun failed in round $round; what was measured until then is in $results"
  seconds=$(($(date +%s) - start))
  echo "Round $round ended after $seconds s." | tee "$folder/finished.txt"
  [ $((seconds + seconds / round)) -le $((minutes * 60)) ] || break
done
printf 'The results are in %s\nNext: collsim calibrate FOLDER -o cluster.yaml, with that folder or the one above it\n' "$results"
