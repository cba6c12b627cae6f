//! The grammar of generic resources: `name[:type][:no_consume][:count][(note)]`.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry<'a> {
    pub name: &'a str,
    pub kind: Option<&'a str>,
    pub count: u64,
    /// What stood in parentheses: sockets, device indexes or shares per device.
    pub note: Option<&'a str>,
}

impl Entry<'_> {
    pub fn is_gpu(&self) -> bool {
        self.name == "gpu"
    }

    /// From 23.11, the used and total shares of each GPU. One that is taken whole (`-/4`) has none in use.
    pub fn shares_by_device(&self) -> Option<Vec<(u64, u64)>> {
        let shares = |pair: &str| {
            let (used, total) = pair.split_once('/')?;
            Some((if used == "-" { 0 } else { used.parse().ok()? }, total.parse().ok()?))
        };
        self.note?.split(',').map(shares).collect()
    }
}

/// Whether `name` is a slice of a GPU, which keeps the GPU from being given out whole.
pub fn is_gpu_share(name: &str) -> bool {
    matches!(name, "shard" | "mps")
}

/// The entries of a node's `Gres` or `GresUsed`, or of a job's request.
pub fn entries(text: &str) -> impl Iterator<Item = Entry<'_>> {
    split_outside(text, b'(', b')')
        .map(str::trim)
        .filter(|entry| !matches!(*entry, "" | "(null)" | "N/A"))
        .map(parse_entry)
}

fn parse_entry(entry: &str) -> Entry<'_> {
    let noted = entry.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let (body, note) = match noted {
        Some((body, note)) if note != "null" => (body, Some(note)),
        _ => (entry, None),
    };
    // A job's request has a prefix: the first to 23.02, the second from 23.11.
    let prefixed = ["gres:", "gres/"].iter().find_map(|prefix| body.strip_prefix(prefix));
    let body = prefixed.unwrap_or(body);
    let counted =
        body.rsplit_once([':', '=']).and_then(|(rest, count)| Some((rest, parse_count(count)?)));
    let (body, count) = counted.unwrap_or((body, 1));
    let body = body.strip_suffix(":no_consume").unwrap_or(body);
    let (name, kind) = body.split_once(':').unwrap_or((body, ""));
    Entry { name, kind: (!matches!(kind, "" | "(null)")).then_some(kind), count, note }
}

/// Digits with an optional K, M, G, T or P, each a power of 1024.
pub fn parse_count(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let power = match &text[digits.len()..] {
        "" => 0,
        "K" | "k" => 1,
        "M" | "m" => 2,
        "G" | "g" => 3,
        "T" | "t" => 4,
        "P" | "p" => 5,
        _ => return None,
    };
    Some(digits.parse::<u64>().ok()?.saturating_mul(1 << (10 * power)))
}

/// Splits at the commas that are not between `open` and `close`.
pub fn split_outside(text: &str, open: u8, close: u8) -> impl Iterator<Item = &str> {
    let (open, close) = (char::from(open), char::from(close));
    let mut inside = false;
    text.split(move |c| {
        inside = c == open || (inside && c != close);
        c == ',' && !inside
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_shape_of_entry() {
        for (text, name, kind, count, note) in [
            ("gpu", "gpu", None, 1, None),
            ("gpu:a100", "gpu", Some("a100"), 1, None),
            ("gpu:2(S:0,2)", "gpu", None, 2, Some("S:0,2")),
            ("gpu:1g.10gb:7", "gpu", Some("1g.10gb"), 7, None),
            ("gpu:1g.10gb", "gpu", Some("1g.10gb"), 1, None),
            ("gpu:2080:4", "gpu", Some("2080"), 4, None),
            ("gpu:(null):2(IDX:0-1)", "gpu", None, 2, Some("IDX:0-1")),
            ("gpu:(null)", "gpu", None, 1, None),
            ("shard:1K", "shard", None, 1024, None),
            ("bw:lustre:no_consume:4G", "bw", Some("lustre"), 4 << 30, None),
            ("gpumem:no_consume:16", "gpumem", None, 16, None),
            ("gres:gpu:t4:2", "gpu", Some("t4"), 2, None),
            ("gres/gpu=3", "gpu", None, 3, None),
        ] {
            let expected = Entry { name, kind, count, note };
            assert_eq!(entries(text).collect::<Vec<_>>(), [expected], "{text}");
        }
        assert_eq!(entries("(null)").count(), 0);
        assert_eq!(entries("gpu:a:1(S:0,1),gpu:b:2(S:1)").count(), 2);
    }
}
