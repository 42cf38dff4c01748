//! Joins the properties of `shadergraft::fuzzing` to libFuzzer.

/// Makes a target of a function of `shadergraft::fuzzing`.
#[macro_export]
macro_rules! target {
    ($property:ident) => {
        libfuzzer_sys::fuzz_target!(|data: &[u8]| {
            shadergraft::fuzzing::$property(&String::from_utf8_lossy(data));
        });
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
            $crate::mutate(data, size, room, seed)
        });
    };
}

/// Changes tokens three times in four, and otherwise lets libFuzzer change bytes.
pub fn mutate(data: &mut [u8], size: usize, room: usize, seed: u32) -> usize {
    let random = &mut fastrand::Rng::with_seed(seed.into());
    if random.u8(..4) == 0 {
        return libfuzzer_sys::fuzzer_mutate(data, size, room);
    }
    let text = shadergraft::fuzzing::mutate(&String::from_utf8_lossy(&data[..size]), random);
    let size = text.len().min(room);
    data[..size].copy_from_slice(&text.as_bytes()[..size]);
    size
}
