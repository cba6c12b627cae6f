/*
 * Usage: floor [nodes] [jobs] [reservations] [config]
 *
 * The least that any libslurm client must do to have these records: the benchmark's
 * floor. Nodes come with their partitions.
 */
#include <string.h>

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

static int load(const char *kind)
{
    node_info_msg_t *nodes;
    partition_info_msg_t *partitions;
    job_info_msg_t *jobs;
    reserve_info_msg_t *reservations;
    slurm_conf_t *config;

    if (!strcmp(kind, "nodes"))
        return slurm_load_node(0, &nodes, SHOW_DETAIL) || slurm_load_partitions(0, &partitions, 0);
    if (!strcmp(kind, "jobs"))
        return slurm_load_jobs(0, &jobs, 0);
    if (!strcmp(kind, "reservations"))
        return slurm_load_reservations(0, &reservations);
    return strcmp(kind, "config") || slurm_load_ctl_conf(0, &config);
}

int main(int argc, char **argv)
{
    slurm_init(NULL);
    for (int i = 1; i < argc; i++) {
        if (load(argv[i])) {
            slurm_perror(argv[i]);
            return 1;
        }
    }
    return 0;
}
