/*
 * Makes thousands of jobs in seconds, one for each line of standard input:
 *
 *     run|queue|hold PARTITION HOSTLIST|- NODES CPUS_PER_NODE GPUS_PER_NODE MINUTES
 *
 * A job that runs is a bare allocation, so it needs no slurmd.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 11, 0)
#define GPU_REQUEST "gres:gpu:%u"
#else
#define GPU_REQUEST "gres/gpu:%u"
#endif

static int release(const submit_response_msg_t *receipt)
{
    job_desc_msg_t change;

    slurm_init_job_desc_msg(&change);
#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(25, 11, 0)
    change.job_id = receipt->job_id;
#else
    change.step_id = receipt->step_id;
#endif
    change.priority = INFINITE;
    return slurm_update_job(&change);
}

static int send_job(job_desc_msg_t *job, const char *kind)
{
    static char *environment[] = {"PATH=/bin"};
    resource_allocation_response_msg_t *allocation;
    submit_response_msg_t *receipt;

    if (strcmp(kind, "run") == 0) {
        job->immediate = 1;
        return slurm_allocate_resources(job, &allocation);
    }
    /* Held, then released: the controller compares any other new job with the whole queue. */
    job->priority = 0;
    job->script = "#!/bin/sh\n";
    job->environment = environment;
    job->env_size = 1;
    if (slurm_submit_batch_job(job, &receipt))
        return SLURM_ERROR;
    return strcmp(kind, "hold") == 0 ? SLURM_SUCCESS : release(receipt);
}

int main(void)
{
    char kind[8], partition[32], hostlist[8192], gres[32], name[32];
    unsigned nodes, cpus, gpus, minutes, line = 0;

    slurm_init(NULL);
    while (scanf("%7s %31s %8191s %u %u %u %u", kind, partition, hostlist, &nodes, &cpus, &gpus, &minutes) == 7) {
        job_desc_msg_t job;

        snprintf(name, sizeof name, "simulation-%u", ++line);
        snprintf(gres, sizeof gres, GPU_REQUEST, gpus);
        slurm_init_job_desc_msg(&job);
        job.name = name;
        job.user_id = getuid();
        job.group_id = getgid();
        job.work_dir = "/tmp";
        job.partition = partition;
        job.req_nodes = strcmp(hostlist, "-") ? hostlist : NULL;
        job.min_nodes = job.max_nodes = job.num_tasks = nodes;
        job.cpus_per_task = job.pn_min_cpus = cpus;
        job.min_cpus = nodes * cpus;
        job.tres_per_node = gpus ? gres : NULL;
        job.time_limit = minutes;
        if (send_job(&job, kind)) {
            slurm_perror(name);
            return 1;
        }
    }
    return !feof(stdin);
}
