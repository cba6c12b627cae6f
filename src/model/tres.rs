//! Trackable resources, such as `cpu=8,mem=1.50G,gres/gpu=2,gres/gpu:a100=2`.

use super::gres::{self, Entry};

pub fn count(tres: &str, key: &str) -> Option<u64> {
    gres::parse_count(value(tres, key)?)
}

pub fn memory_mib(tres: &str) -> Option<u64> {
    parse_mib(value(tres, "mem")?)
}

/// In the unit of a limit on it, which for memory is MiB.
pub fn amount(tres: &str, key: &str) -> Option<u64> {
    if key == "mem" { memory_mib(tres) } else { count(tres, key) }
}

/// The generic resources among `tres`. An untyped entry includes the typed ones of its name.
pub fn generic(tres: &str) -> impl Iterator<Item = Entry<'_>> {
    tres.split(',').filter(|pair| pair.starts_with("gres/")).flat_map(gres::entries)
}

/// Each name, in lower case, and its weight in a list such as `CPU=1.0,Mem=0.25G,GRES/gpu=2`.
/// `0.25G` is a quarter for each GB.
pub fn weights(list: &str) -> impl Iterator<Item = (String, f64)> {
    list.split(',').filter_map(|pair| pair.split_once('=')).map(|(name, weight)| {
        let number = weight.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let unit = parse_mib(&format!("1{}", &weight[number.len()..])).unwrap_or(1);
        (name.to_ascii_lowercase(), number.parse().unwrap_or(0.0) / unit as f64)
    })
}

/// Reads a size such as `500`, `187.50G` or `2GB`. MiB is the default unit.
pub fn parse_mib(text: &str) -> Option<u64> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = match text.as_bytes()[number.len()..] {
        [] => b'M',
        [letter] | [letter, b'B' | b'b'] => letter.to_ascii_uppercase(),
        _ => return None,
    };
    let power = match unit {
        b'K' => -1,
        b'M' => 0,
        b'G' => 1,
        b'T' => 2,
        b'P' => 3,
        _ => return None,
    };
    let plain = number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let size = number.parse::<f64>().ok().filter(|_| plain)?;
    Some((size * 1024_f64.powi(power)).ceil() as u64)
}

/// An amount in MiB, as `--mem` takes it.
pub fn write_mib(mib: u64) -> String {
    if mib.is_multiple_of(1024) { format!("{}G", mib / 1024) } else { format!("{mib}M") }
}

pub fn value<'a>(tres: &'a str, key: &str) -> Option<&'a str> {
    tres.split(',').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_counts_and_sizes() {
        let tres = "cpu=8,mem=187.50G,node=2,gres/gpumem=4G,gres/gpu=2";
        assert_eq!(count(tres, "cpu"), Some(8));
        assert_eq!(memory_mib(tres), Some(192_000));
        assert_eq!(generic(tres).find(Entry::is_gpu).map(|gpu| gpu.count), Some(2));
        assert_eq!(parse_mib("1K"), Some(1));
        assert_eq!(parse_mib("-1G"), None);
    }
}
