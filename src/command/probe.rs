//! `cinfo probe`: the processor facts that Slurm does not report.

use std::fs;

use serde_json::{Value, json};

use crate::error::{Error, Result};

const CPUINFO: &str = "/proc/cpuinfo";

/// Files that state the rated speed, each with its units in a MHz.
const RATED_SPEEDS: [(&str, u64); 2] = [
    ("/sys/devices/system/cpu/cpu0/cpufreq/base_frequency", 1000),
    ("/sys/devices/system/cpu/cpu0/acpi_cppc/nominal_freq", 1),
];

/// Linux gives an ARM processor's implementer and part only as numbers.
const ARM_MODELS: [(&str, &str, &str); 13] = [
    ("0x41", "0xd08", "ARM Cortex-A72"),
    ("0x41", "0xd0b", "ARM Cortex-A76"),
    ("0x41", "0xd0c", "ARM Neoverse N1"),
    ("0x41", "0xd40", "ARM Neoverse V1"),
    ("0x41", "0xd49", "ARM Neoverse N2"),
    ("0x41", "0xd4f", "ARM Neoverse V2"),
    ("0x41", "0xd84", "ARM Neoverse V3"),
    ("0x41", "0xd8e", "ARM Neoverse N3"),
    ("0x43", "0x0af", "Cavium ThunderX2"),
    ("0x46", "0x001", "Fujitsu A64FX"),
    ("0x48", "0xd01", "HiSilicon Kunpeng 920"),
    ("0xc0", "0xac3", "AmpereOne"),
    ("0xc0", "0xac4", "AmpereOne"),
];

pub fn this_host() -> Result<Value> {
    let cpuinfo = fs::read_to_string(CPUINFO).map_err(|error| {
        Error::Read(format!("cannot read {CPUINFO}: {error}\n  Run the probe on a Linux node."))
    })?;
    Ok(describe(&cpuinfo, |path| fs::read_to_string(path).ok()))
}

/// The `cpu MHz` of cpuinfo is the speed of the moment, and is not used.
fn describe(cpuinfo: &str, read: impl Fn(&str) -> Option<String>) -> Value {
    let entry = |key: &str| {
        let mut entries = cpuinfo.lines().filter_map(|line| line.split_once(':'));
        entries.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
    };
    let model = match (entry("CPU implementer"), entry("CPU part")) {
        (Some(maker), Some(part)) => {
            Some(match ARM_MODELS.iter().find(|known| (known.0, known.1) == (maker, part)) {
                Some(&(.., name)) => name.to_owned(),
                None => format!("ARM implementer {maker} part {part}"),
            })
        }
        _ => entry("model name").map(|name| name.split_whitespace().collect::<Vec<_>>().join(" ")),
    };
    let in_name = model.as_deref().and_then(|name| {
        let ghz: f64 = name.rsplit_once('@')?.1.strip_suffix("GHz")?.trim().parse().ok()?;
        Some((ghz * 1000.0).round() as u64)
    });
    let stated = RATED_SPEEDS
        .iter()
        .filter_map(|(path, scale)| Some(read(path)?.trim().parse::<u64>().ok()? / scale));
    let mhz = in_name.into_iter().chain(stated).find(|&mhz| mhz > 0);
    json!({"cpu_model": model, "cpu_mhz": mhz})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_rated_speed_or_none() {
        let intel = "cpu MHz\t: 800.1\nmodel name\t: Intel(R) Xeon(R)  Gold 6148 CPU @ 2.40GHz\n";
        let amd = "model name\t: AMD EPYC 7763 64-Core Processor\ncpu MHz\t: 3243.2\n";
        let grace = "CPU implementer\t: 0x41\nCPU part\t: 0xd4f\n";
        let other = "CPU implementer\t: 0x99\nCPU part\t: 0x123\n";
        for (cpuinfo, file, text, model, mhz) in [
            (intel, "", "", "Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz", Some(2400)),
            (amd, "", "", "AMD EPYC 7763 64-Core Processor", None),
            (amd, "base_frequency", "2450000\n", "AMD EPYC 7763 64-Core Processor", Some(2450)),
            (grace, "nominal_freq", "3100\n", "ARM Neoverse V2", Some(3100)),
            (other, "nominal_freq", "0\n", "ARM implementer 0x99 part 0x123", None),
        ] {
            let read = |path: &str| path.ends_with(file).then(|| text.to_owned());
            assert_eq!(describe(cpuinfo, read), json!({"cpu_model": model, "cpu_mhz": mhz}));
        }
    }
}
