//! What sbatch's options imply for each other. An error is a contradiction that sbatch refuses
//! (`_opt_verify`, `gres_job_state_validate`).

use super::{Gres, Memory, Request};

type Checked = Result<(), &'static str>;

pub fn reconcile(job: &mut Request) -> Checked {
    if job.time_min.zip(job.time).is_some_and(|(least, most)| least > most) {
        return Err("--time-min is longer than --time");
    }
    tasks_per_gpu(job)?;
    gpus_per_task(job)?;
    gpus_per_node(job)?;
    let is_per_gpu = job.cpus_per_gpu.is_some() || matches!(job.memory, Some(Memory::PerGpu(_)));
    if is_per_gpu && !job.wants_gpus() {
        // Slurm checks this only for a job that asks for some GRES.
        if job.all_gres().next().is_some() {
            return Err("--cpus-per-gpu and --mem-per-gpu need GPUs");
        }
        job.not_understood.push("amounts for each GPU in a job without GPUs".to_owned());
    }
    if job.gpus.as_ref().is_some_and(|gpus| gpus.count < job.least_gpus()) {
        return Err("--gpus must be at least the number of nodes");
    }
    Ok(())
}

fn tasks_per_gpu(job: &Request) -> Checked {
    match (job.tasks_per_gpu, job.tasks) {
        (None, _) => Ok(()),
        _ if job.tasks_per_node.is_some() || !job.gres_per_task.is_empty() => Err(
            "--ntasks-per-gpu does not go with --ntasks-per-node, --gpus-per-task or --tres-per-task",
        ),
        (Some(each), Some(tasks)) if tasks % each != 0 => {
            Err("--ntasks must be a multiple of --ntasks-per-gpu")
        }
        (_, None) if !job.all_gres().any(Gres::is_gpu) => {
            Err("--ntasks-per-gpu needs --ntasks or GPUs")
        }
        _ => Ok(()),
    }
}

fn gpus_per_task(job: &mut Request) -> Checked {
    let per_task: Vec<Gres> =
        job.gres_per_task.iter().filter(|gres| gres.is_gpu()).cloned().collect();
    let per_node: Vec<Gres> = job.gres_per_node().filter(|gres| gres.is_gpu()).cloned().collect();
    let Some(each) = per_task.first() else {
        return Ok(());
    };
    let others = || per_node.iter().chain(&job.gpus);
    if per_task.len() > 1 || per_node.len() > 1 || others().any(|other| other.kind != each.kind) {
        return tangled(job);
    }
    if others().any(|other| other.count % each.count != 0) {
        return Err("the job's GPUs must be a multiple of --gpus-per-task");
    }
    let nodes = job.nodes.as_ref().filter(|it| it.start() == it.end()).map(|it| *it.start());
    // Given only `--nodes`, Slurm runs a task on each.
    match (job.tasks, nodes, job.tasks_per_node) {
        (None, Some(_), None) if !per_node.is_empty() => return tangled(job),
        (None, Some(_), None) if job.cpus_per_task.is_none() => job.tasks = nodes,
        (None, None, Some(_)) if others().count() > 0 && job.nodelist.len() > 0 => {
            return tangled(job);
        }
        _ => {}
    }
    let implied = job.tasks_per_node.zip(nodes).map(|(each, nodes)| each.saturating_mul(nodes));
    match (job.tasks.or(implied), &job.gpus) {
        // Releases differ here, so a rule decides.
        (None, None) if job.tasks_per_node.is_some() && job.nodes.is_none() => {}
        (None, None) => return Err("--gpus-per-task needs --ntasks or --gpus"),
        (Some(tasks), Some(all)) if tasks != all.count / each.count => {
            return Err("--gpus must be --gpus-per-task times the number of tasks");
        }
        _ => {}
    }
    if let Some(tasks) = per_node.first().map(|on_a_node| on_a_node.count / each.count)
        && *job.tasks_per_node.get_or_insert(tasks) != tasks
    {
        return Err("the GPUs on each node must be --gpus-per-task times --ntasks-per-node");
    }
    Ok(())
}

fn gpus_per_node(job: &mut Request) -> Checked {
    let per_node: Vec<&Gres> = job.gres_per_node().filter(|gres| gres.is_gpu()).collect();
    let is_twice = !job.gpus_per_node.is_empty() && per_node.len() > job.gpus_per_node.len();
    if is_twice || (per_node.len() > 1 && per_node.iter().any(|gres| gres.kind.is_none())) {
        return tangled(job);
    }
    match (&job.gpus, per_node.as_slice()) {
        (None, _) | (_, []) => Ok(()),
        (Some(all), [each]) if all.kind == each.kind => {
            let nodes = all.count / each.count;
            if all.count % each.count != 0
                || job.nodes.as_ref().is_some_and(|asked| !asked.contains(&nodes))
            {
                return Err("--gpus must be the GPUs on each node times the number of nodes");
            }
            job.nodes = Some(nodes..=nodes);
            Ok(())
        }
        _ => tangled(job),
    }
}

fn tangled(job: &mut Request) -> Checked {
    let words = "this mix of GPU options".to_owned();
    if !job.not_understood.contains(&words) {
        job.not_understood.push(words);
    }
    Ok(())
}
