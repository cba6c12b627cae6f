//! The order in which people expect names: n2 before n10.

use std::cmp::Ordering;

/// Compares runs of digits by value and all else by byte. Only equal strings compare equal.
pub fn compare(left: &str, right: &str) -> Ordering {
    let (mut a, mut b) = (left.as_bytes(), right.as_bytes());
    while let (Some(x), Some(y)) = (a.first(), b.first()) {
        let order;
        if x.is_ascii_digit() && y.is_ascii_digit() {
            let (m, n);
            (m, a) = split_number(a);
            (n, b) = split_number(b);
            order = m.len().cmp(&n.len()).then_with(|| m.cmp(n));
        } else {
            order = x.cmp(y);
            (a, b) = (&a[1..], &b[1..]);
        }
        if order.is_ne() {
            return order;
        }
    }
    a.len().cmp(&b.len()).then_with(|| left.cmp(right))
}

/// The distinct `names`, in natural order.
pub fn distinct<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut names: Vec<T> = names.into_iter().collect();
    names.dedup_by(|a, b| a.as_ref() == b.as_ref());
    names.sort_by(|a, b| compare(a.as_ref(), b.as_ref()));
    names.dedup_by(|a, b| a.as_ref() == b.as_ref());
    names
}

/// The leading digits without their leading zeros, and the rest.
fn split_number(text: &[u8]) -> (&[u8], &[u8]) {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let zeros = text.iter().take_while(|&&byte| byte == b'0').count();
    (&text[zeros..digits], &text[digits..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_compare_by_value_at_any_length() {
        let sorted = [
            "a40",
            "a100",
            "n",
            "n02",
            "n2",
            "n2a",
            "n10",
            "n99999999999999999999999",
            "r1n10",
            "r2n1",
        ];
        assert_eq!(distinct(sorted.iter().rev().chain(&sorted).copied()), sorted);
    }
}
