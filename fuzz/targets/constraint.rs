#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| cinfo_fuzz::constraint(bytes));
