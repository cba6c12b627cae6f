-- Chooses each job's partition and QOS from its time limit and GPUs, and refuses some jobs.

local function refuse(message)
    slurm.log_user(message)
    return slurm.ERROR
end

local function gpus_of(job)
    local asked = table.concat({ job.tres_per_job or "", job.tres_per_node or "", job.tres_per_task or "" }, ",")
    return asked:match("gpu[^,]*")
end

local function route(job)
    if job.partition == "debug" then return "debug", "debug" end
    if gpus_of(job) then return "gpu", "gpu_regular" end
    if job.partition == "bigmem" then return "bigmem", "cpu_regular" end
    if job.time_limit <= 4 * 60 then return "short", "cpu_regular" end
    if job.time_limit <= 24 * 60 then return "medium", "cpu_regular" end
    return "long", "cpu_long"
end

function slurm_job_submit(job)
    local gpus = gpus_of(job)
    if job.time_limit == slurm.NO_VAL then
        return refuse("Every job needs a time limit: add --time")
    elseif job.partition == "gpu" and not gpus then
        return refuse("The gpu partition is for jobs with GPUs")
    elseif gpus and (tonumber(gpus:match("^gpu[:=](%d+)$")) or 0) > 2 then
        return refuse("Name a type for more than two GPUs: a100 or h100")
    end
    local partition, qos = route(job)
    job.partition = partition
    -- Users type `regular`, which is the name of no QOS.
    if job.qos == nil or job.qos == "regular" then job.qos = qos end
    return slurm.SUCCESS
end

function slurm_job_modify()
    return slurm.SUCCESS
end
