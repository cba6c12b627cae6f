/* Slurm's headers, and the names that interface.rs uses but some releases lack. */
#include <stddef.h>

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/slurmdb.h>

#define ASSOC_CONDITION_SIZE sizeof(slurmdb_assoc_cond_t)
#define ASSOC_MGR_REQUEST_SIZE sizeof(assoc_mgr_info_request_msg_t)
#define JOB_CONDITION_SIZE sizeof(slurmdb_job_cond_t)
#define QOS_CONDITION_SIZE sizeof(slurmdb_qos_cond_t)

#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 2, 0)
typedef struct xlist list_t;
typedef struct listIterator list_itr_t;
/* The factors are members of the object, which stands in for them. */
typedef priority_factors_object_t priority_factors_t;
#endif

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
/* This one is passed by value, so src/library.rs has to declare it. */
_Static_assert(sizeof(slurm_step_id_t) == 24 && offsetof(slurm_step_id_t, sluid) == 0 &&
	       offsetof(slurm_step_id_t, job_id) == 8 &&
	       offsetof(slurm_step_id_t, step_het_comp) == 12 &&
	       offsetof(slurm_step_id_t, step_id) == 16, "slurm_step_id_t has changed");
#endif
