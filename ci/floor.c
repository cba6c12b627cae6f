/* The least that any libslurm client must do to list nodes: the benchmark's floor. */
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

int main(void)
{
    node_info_msg_t *nodes;
    partition_info_msg_t *partitions;

    slurm_init(NULL);
    if (slurm_load_node(0, &nodes, SHOW_DETAIL) || slurm_load_partitions(0, &partitions, 0)) {
        slurm_perror("floor");
        return 1;
    }
    return 0;
}
