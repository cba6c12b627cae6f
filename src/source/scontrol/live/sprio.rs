//! The factors of pending jobs' priority, from sprio.

use crate::model::PriorityFactors;

pub const FORMAT: &str = "%i|%r|%A|%B|%F|%J|%P|%Q|%S|%T|%N";

/// `None` if the text is not in [`FORMAT`].
pub fn parse(text: &str) -> Option<Vec<PriorityFactors>> {
    let row = |line: &str| {
        let mut cells = line.split('|').map(str::trim);
        let (job, partition) = (cells.next()?.parse().ok()?, cells.next()?.into());
        let mut values: [i64; 9] = cells.map(sum).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let [.., nice] = &mut values;
        *nice = -*nice;
        Some(PriorityFactors::new(job, partition, values))
    };
    text.lines().map(row).collect()
}

/// Reads a number, or a list such as `cpu=12,mem=3`.
fn sum(cell: &str) -> Option<i64> {
    let items = cell.split(',').filter(|item| !item.is_empty());
    items.map(|item| item.rsplit('=').next()?.parse::<i64>().ok()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_that_are_zero_are_left_out() {
        let parts = [("age", 7), ("QOS", 5000), ("TRES", 15), ("nice", -100)];
        let parts = parts.map(|(name, value)| (name.into(), value)).into();
        assert_eq!(
            parse("19|gpu|7|0|0|0|0|5000|0|cpu=12,mem=3|100\n"),
            Some(vec![PriorityFactors { job: 19, partition: "gpu".into(), parts }])
        );
        assert_eq!(parse("You are not running a supported priority plugin\n"), None);
    }
}
