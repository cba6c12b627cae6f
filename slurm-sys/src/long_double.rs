//! C's `long double`, which Rust has no type for.

/// x86-64 keeps an 80-bit number in these bytes, and ARM a 128-bit one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct LongDouble([u8; 16]);

const EXPONENT_BIAS: i32 = 16383;

impl LongDouble {
    /// `None` on other machines, where the format can depend on the compiler's options.
    pub fn to_f64(self) -> Option<f64> {
        let bits = u128::from_ne_bytes(self.0);
        match std::env::consts::ARCH {
            "x86_64" => Some(from_extended(bits)),
            "aarch64" => Some(from_quadruple(bits)),
            _ => None,
        }
    }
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
