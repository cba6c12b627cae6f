# Shared by the scripts in ci.
# shellcheck shell=bash

ci=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
root=$(dirname "$ci")
out=$root/target/ci

say() { echo "${0##*/}: $*" >&2; }

die() {
    say "$@"
    exit 1
}

# Prints the calling script's opening comment.
usage() {
    sed -n '/^# shellcheck/d; 2,/^[^#]/s/^# \?//p' "$0" >&2
    exit 2
}

# The Debian suite that ships a Slurm release.
suite_of() {
    case $1 in
    22.05) echo bookworm ;;
    24.11) echo trixie ;;
    26.05) echo forky ;;
    *) die "unknown release '$1': use 22.05, 24.11 or 26.05" ;;
    esac
}

# Holds the named lock until the calling shell exits.
lock() {
    local fd
    mkdir -p "$out"
    exec {fd}>"$out/$1.lock"
    flock "$fd"
}

# wait_for WHAT COMMAND...: polls until the command succeeds.
wait_for() {
    local what=$1 deadline=$((SECONDS + 180))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || die "gave up waiting for $what"
        sleep 0.1
    done
}

# Options for `docker run`, one a line, that put a release's cinfo and the
# helpers in ci/bin on PATH, and turn DNS off.
container_options() {
    # Docker would create a missing folder as root.
    mkdir -p "$out/bin"
    printf '%s\n' --init "--volume=$out/bin:/opt/cinfo:ro" "--volume=$ci:/opt/ci:ro" \
        "--volume=$ci/parts/resolv.conf:/etc/resolv.conf:ro" \
        "--env=PATH=/opt/cinfo/$1:/opt/ci/bin:/usr/sbin:/usr/bin:/sbin:/bin"
}
