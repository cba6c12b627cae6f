# Every host of a test cluster. The base image decides the Slurm release.
ARG BASE=debian:bookworm
ARG BOOKWORM=debian:bookworm

# Every release gets two things from Debian 12: hyperfine, which Debian 14 lacks,
# and MariaDB's client library, because Debian 13's stops slurmdbd from starting.
FROM $BOOKWORM AS bookworm
ARG APT_OPTIONS=
RUN cd /tmp && apt-get $APT_OPTIONS update && apt-get $APT_OPTIONS download hyperfine libmariadb3 \
    && for package in *.deb; do dpkg-deb --extract "$package" .; done

FROM $BASE
ARG APT_OPTIONS=
# Debian 12 has no sackd: it came with Slurm 23.11.
RUN apt-get $APT_OPTIONS update \
    && DEBIAN_FRONTEND=noninteractive apt-get $APT_OPTIONS install -y --no-install-recommends \
        slurmctld slurmd slurmdbd mariadb-server slurm-client libslurm-dev munge $(apt-cache pkgnames sackd) \
        iproute2 jq procps strace time tmux valgrind \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && for n in 1 2 3 4 5 6; do useradd --create-home --shell /bin/bash --uid 200$n user$n; done \
    && groupadd --gid 2100 insiders
COPY --from=bookworm /tmp/usr/bin/hyperfine /usr/bin/
COPY --from=bookworm /tmp/usr/lib/*/libmariadb.so.3 /opt/mariadb/
