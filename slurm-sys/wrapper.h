/* The part of libslurm that cinfo uses. */
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

/* Exported by libslurm, but declared only in Slurm's private headers. */
extern slurm_conf_t slurm_conf;
extern void slurm_xfree(void **item);
extern char *slurm_get_extra_conf_path(const char *conf_name);
extern char *slurm_node_state_string_complete(uint32_t state);
extern const char *slurm_job_state_string(uint32_t state);
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 5, 0)
extern const char *slurm_job_state_reason_string(unsigned int reason);
#else
extern const char *slurm_job_reason_string(unsigned int reason);
#endif
#define ACCOUNTING_ENFORCE_ASSOCS 1

/*
 * bindgen guesses a macro's type from its value, and skips one that holds a
 * cast. Here the C compiler evaluates each; the build drops the prefix.
 */
#define TYPED(type, name) static const type TYPED_##name = name

TYPED(uint16_t, NO_VAL16);
TYPED(uint32_t, NO_VAL);
TYPED(uint32_t, INFINITE);
TYPED(uint64_t, NO_VAL64);
TYPED(uint64_t, MEM_PER_CPU);
TYPED(int, ESLURM_ACCESS_DENIED);

TYPED(uint16_t, SHOW_ALL);
TYPED(uint16_t, SHOW_DETAIL);
TYPED(uint16_t, SHOW_LOCAL);
TYPED(uint16_t, SHOW_MIXED);

TYPED(uint16_t, PARTITION_UP);
TYPED(uint16_t, PARTITION_DOWN);
TYPED(uint16_t, PARTITION_DRAIN);
TYPED(uint16_t, SHARED_FORCE);
TYPED(uint32_t, PART_FLAG_DEFAULT);
TYPED(uint32_t, PART_FLAG_HIDDEN);
TYPED(uint32_t, PART_FLAG_ROOT_ONLY);
TYPED(uint32_t, PART_FLAG_REQ_RESV);
TYPED(uint32_t, PART_FLAG_EXCLUSIVE_USER);
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 5, 0)
TYPED(uint32_t, PART_FLAG_EXCLUSIVE_TOPO);
#else
static const uint32_t TYPED_PART_FLAG_EXCLUSIVE_TOPO = 0;
#endif

TYPED(uint16_t, JOB_SHARED_NONE);
TYPED(uint16_t, PRIVATE_DATA_JOBS);
TYPED(uint16_t, PRIVATE_DATA_RESERVATIONS);
TYPED(uint16_t, ACCOUNTING_ENFORCE_ASSOCS);
TYPED(uint64_t, RESERVE_FLAG_MAINT);
TYPED(uint64_t, RESERVE_FLAG_FLEX);

#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(25, 11, 0)
#define SELECT_CPU CR_CPU
#define SELECT_CORE CR_CORE
#define SELECT_SOCKET CR_SOCKET
#define SELECT_MEMORY CR_MEMORY
#define SELECT_ONE_TASK_PER_CORE CR_ONE_TASK_PER_CORE
#endif
TYPED(uint16_t, SELECT_CPU);
TYPED(uint16_t, SELECT_CORE);
TYPED(uint16_t, SELECT_SOCKET);
TYPED(uint16_t, SELECT_MEMORY);
TYPED(uint16_t, SELECT_ONE_TASK_PER_CORE);
