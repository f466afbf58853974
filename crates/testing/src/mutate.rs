//! Damage that is the same on every run.

use std::ops::Range;

/// Values that tend to break arithmetic on a count, a size or an offset.
const EXTREMES: &[u64] = &[0, 1, 0x7fff, 0x7fff_ffff, 0xffff_fff0, 1 << 32, 1 << 63, u64::MAX - 7, u64::MAX];

/// A linear congruential generator.
pub struct Random(u64);

impl Default for Random {
    fn default() -> Self {
        Self(0x5eed)
    }
}

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    /// Up to `longest` bytes, from anywhere.
    pub fn span(&mut self, bytes: &[u8], longest: usize) -> Range<usize> {
        let start = self.below(bytes.len());
        start..bytes.len().min(start + self.below(longest + 1))
    }

    /// For text: replaces a few bytes by none, by any byte, or by some from elsewhere.
    pub fn splice(&mut self, text: &[u8]) -> Vec<u8> {
        let (target, source) = (self.span(text, 4), self.span(text, 4));
        let any_byte = [self.below(256) as u8];
        let replacement = [&[], &any_byte[..], &text[source]][self.below(3)];
        [&text[..target.start], replacement, &text[target.end..]].concat()
    }

    /// For binaries, where nothing may move: overwrites a byte, or an aligned field with an extreme.
    fn overwrite(&mut self, file: &mut [u8]) {
        let width = 1 << self.below(4);
        let value = if width == 1 { self.below(256) as u64 } else { EXTREMES[self.below(EXTREMES.len())] };
        let start = self.below(file.len()) / width * width;
        file[start..].iter_mut().zip(value.to_le_bytes()).take(width).for_each(|(byte, new)| *byte = new);
    }
}

/// Copies of a binary file, each with a few fields overwritten.
pub fn mutations(file: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = Random::default();
    (0..count).map(move |_| {
        let mut copy = file.to_vec();
        for _ in 0..=random.below(4) {
            random.overwrite(&mut copy);
        }
        copy
    })
}
