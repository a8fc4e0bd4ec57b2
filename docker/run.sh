#!/usr/bin/env bash
# Runs a job on two containers of four ranks each, and exits with its status.
#
#     docker/run.sh [job.py [job arguments]]
#
# The job's folder is mounted read-only. OPTIONS holds options for `hcclsim launch`, and COMPOSE
# names a program to use instead of `docker compose`.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
script=${1:-$here/../examples/matmul_all_reduce_add.py}
if [[ ! -f $script ]]; then
    echo "run.sh: there is no job file '$script'" >&2
    exit 2
fi
script=$(realpath -- "$script")

export JOB=${OPTIONS:-} JOB_FOLDER=${script%/*}
for word in "./${script##*/}" "${@:2}"; do
    JOB+=" '${word//\'/\'\\\'\'}'"
done

compose() {
    ${COMPOSE:-docker compose} -f "$here/compose.yaml" -p "hcclsim$$" "$@"
}

compose build
trap 'compose down --volumes > /dev/null 2>&1 || echo "run.sh: could not remove hcclsim$$" >&2' EXIT
compose up --exit-code-from node0
