# Shared by the scripts that fill a site with accounts and jobs.
# shellcheck shell=bash

manage() { sacctmgr --immediate --quiet "$@"; }

knows_user() { [[ $(scontrol show assoc_mgr flags=assoc "users=$1") == *"UserName=$1"* ]]; }

# submit USER NAME OPTION...: prints the job's id.
submit() {
    setpriv --reuid "$1" --regid "$1" --init-groups \
        sbatch --parsable --job-name "$2" --output /dev/null "${@:3}" --wrap 'exec sleep infinity'
}

running() { (($(squeue -h -t running | wc -l) == $1)); }

# enqueue USER NAME OPTION...: waits until the job has had its turn, so that the order of
# submission, and not priority, decides which jobs start.
enqueue() {
    local id
    id=$(submit "$@")
    wait_for "job $id to be considered" considered "$id"
}
considered() { [[ $(squeue -h -j "$1" -t pending -o %r) != *None* ]]; }
