//! Settings under which libslurm would end the process on a missing symbol.
//!
//! Slurm's commands link to `libslurmfull.so`, which exports everything, so they do not notice a
//! plugin that needs more than `libslurm.so` exports.

use slurm_sys::Library;

/// Why the library must not be used with this setting of slurm.conf, if so.
pub fn of_setting(library: &Library, key: &str, value: &str) -> Option<String> {
    let is_key = |name: &str| key.eq_ignore_ascii_case(name);
    let is_hazard = if is_key("TLSType") {
        // The plugin calls this whenever a handshake has to wait.
        value.ends_with("s2n") && !library.exports(c"wait_fd") && !library.exports(c"slurm_wait_fd")
    } else if is_key("CliFilterPlugins") {
        // Only 23.02.0 to 23.02.2 load these in `slurm_init`.
        let is_early = library.maintenance_release.is_some_and(|number| number < 3);
        library.layout().release == "23.02" && is_early && !matches!(value, "" | "(null)")
    } else {
        false
    };
    is_hazard
        .then(|| format!("with {key}={value}, its plugins need symbols that it does not export"))
}
