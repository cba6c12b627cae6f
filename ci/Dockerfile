# Every host of a test cluster. The base image decides the Slurm release.
ARG BASE=debian:bookworm
ARG BOOKWORM=debian:bookworm

# Debian 14 has no hyperfine, so every release gets Debian 12's.
FROM $BOOKWORM AS hyperfine
ARG APT_OPTIONS=
RUN cd /tmp && apt-get $APT_OPTIONS update && apt-get $APT_OPTIONS download hyperfine \
    && dpkg-deb --extract hyperfine_*.deb .

FROM $BASE
ARG APT_OPTIONS=
# Debian 12 has no sackd: it came with Slurm 23.11.
RUN apt-get $APT_OPTIONS update \
    && DEBIAN_FRONTEND=noninteractive apt-get $APT_OPTIONS install -y --no-install-recommends \
        slurmctld slurmd slurm-client libslurm-dev munge $(apt-cache pkgnames sackd) \
        iproute2 jq procps strace time tmux valgrind \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --shell /bin/bash --uid 2001 user1 \
    && useradd --create-home --shell /bin/bash --uid 2002 user2 \
    && groupadd --gid 2100 insiders
COPY --from=hyperfine /tmp/usr/bin/hyperfine /usr/bin/
