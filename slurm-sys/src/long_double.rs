//! C's `long double`, which Rust has no type for.

use std::{env::consts::ARCH, sync::OnceLock};

/// x86-64 keeps an 80-bit number in these bytes, and other machines a 128-bit one. POWER may keep
/// a pair of doubles instead, depending on how the library was compiled.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct LongDouble([u8; 16]);

const EXPONENT_BIAS: i32 = 16383;

static IS_PAIR: OnceLock<bool> = OnceLock::new();

/// Learns the format from the file of the library that is in use.
pub(crate) fn follow_library(read_file: impl FnOnce() -> Vec<u8>) {
    IS_PAIR.get_or_init(|| is_pair(ARCH, read_file));
}

/// Where POWER has the 128-bit format, glibc's headers rename printf and its like, as in
/// `__snprintfieee128`.
fn is_pair(arch: &str, read_file: impl FnOnce() -> Vec<u8>) -> bool {
    const MARK: &[u8] = b"ieee128";
    arch == "powerpc64" && !read_file().windows(MARK.len()).any(|bytes| bytes == MARK)
}

impl LongDouble {
    pub fn to_f64(self) -> f64 {
        match ARCH {
            "x86_64" => from_extended(u128::from_ne_bytes(self.0)),
            _ if IS_PAIR.get() == Some(&true) => from_pair(self.0),
            _ => from_quadruple(u128::from_ne_bytes(self.0)),
        }
    }
}

/// The second double only adds digits to the first.
fn from_pair(bytes: [u8; 16]) -> f64 {
    f64::from_ne_bytes(std::array::from_fn(|index| bytes[index]))
}

fn from_extended(bits: u128) -> f64 {
    compose((bits >> 64) as u16, bits as u64)
}

/// Keeps the top of the fraction, under its implied leading one.
fn from_quadruple(bits: u128) -> f64 {
    compose((bits >> 112) as u16, 1 << 63 | (bits >> 49) as u64)
}

/// The top bit of `significand` is worth 1.
fn compose(sign_and_exponent: u16, significand: u64) -> f64 {
    let exponent = i32::from(sign_and_exponent & 0x7fff) - EXPONENT_BIAS;
    let magnitude = significand as f64 / 2_f64.powi(63) * 2_f64.powi(exponent);
    if sign_and_exponent & 0x8000 == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn power_has_a_pair_of_doubles_unless_the_library_was_built_for_ieee() {
        assert!(is_pair("powerpc64", || b"\0snprintf\0sscanf\0".into()));
        assert!(!is_pair("powerpc64", || b"\0__snprintfieee128\0".into()));
        assert!(!is_pair("aarch64", || unreachable!()));
        let pair = [7.2e6_f64, 1e-11].map(f64::to_ne_bytes).concat();
        assert_eq!(from_pair(pair.try_into().unwrap()), 7.2e6);
    }

    #[test]
    fn both_formats_decode() {
        for (value, extended, quadruple) in [
            (0.0, 0, 0),
            (1.0, 0x3fff_8000_0000_0000_0000, 0x3fff << 112),
            (-2.5, 0xc000_a000_0000_0000_0000, 0xc000_4000 << 96),
            (86400.0, 0x400f_a8c0_0000_0000_0000, 0x400f_5180 << 96),
        ] {
            // The six bytes that pad an 80-bit number may hold anything.
            assert_eq!(from_extended(0xdead << 100 | extended), value);
            assert_eq!(from_quadruple(quadruple), value);
        }
    }
}
