//! Random streams that depend on the seed and a task's number alone, never on threads.

use rand::SeedableRng;

pub type Stream = rand_xoshiro::Xoshiro256PlusPlus;

/// The seed of task `index`. Distinct tasks under one seed get distinct seeds.
pub fn subseed(seed: u64, index: u64) -> u64 {
    scramble(scramble(seed) ^ index)
}

pub fn stream(seed: u64, index: u64) -> Stream {
    Stream::seed_from_u64(subseed(seed, index))
}

/// One step of SplitMix64, which is a bijection.
fn scramble(value: u64) -> u64 {
    rand::Rng::next_u64(&mut rand_xoshiro::SplitMix64::seed_from_u64(value))
}
