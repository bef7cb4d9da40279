//! A set of players, as bits.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Players(Vec<u64>);

impl Players {
    /// The players below `count` who are members.
    pub fn such_that(count: usize, mut is_member: impl FnMut(usize) -> bool) -> Self {
        let mut set = Self(vec![0; count.div_ceil(64)]);
        (0..count).filter(|&player| is_member(player)).for_each(|player| set.toggle(player));
        set
    }

    pub fn words(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, player: usize) -> bool {
        self.0[player / 64] >> (player % 64) & 1 == 1
    }

    pub fn toggle(&mut self, player: usize) {
        self.0[player / 64] ^= 1 << (player % 64);
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(at, &word)| {
            let remainders =
                std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            remainders
                .take_while(|&rest| rest != 0)
                .map(move |rest| 64 * at + rest.trailing_zeros() as usize)
        })
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(own, other)| own & other != 0)
    }

    #[inline]
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own & !other == 0)
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own & !other).collect())
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }
}
