//! What to do about a failure that Slurm reports, whichever back end met it.

pub const WITHOUT_SLURM: &str = "Without a cluster, try `cinfo --demo`, or read saved scontrol output with `cinfo --from FILE`.";

/// Goes by Slurm's words, since scontrol gives no error code.
pub fn for_failure(words: &str) -> String {
    let advice = if words.contains("Access/permission denied") {
        "The site keeps these records private (PrivateData); ask an admin."
    } else if words.contains("fatal:") {
        return for_failed_start();
    } else if words.contains("uthentication") {
        "Check that munged or sackd is running on this host."
    } else {
        "Check the controller with `scontrol ping`."
    };
    advice.to_owned()
}

/// For a Slurm client that gave up before it sent anything.
pub fn for_failed_start() -> String {
    format!(
        "Run cinfo on a host of the cluster, or set SLURM_CONF or SLURM_CONF_SERVER.\n\
         {WITHOUT_SLURM}"
    )
}
