//! A flat table over a player's own action and its parents' actions.

use crate::Action;

/// The own action varies slowest and the last parent's fastest. A *context* is one choice of
/// actions by the parents, numbered in that order.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<T> {
    /// In ascending order.
    pub parents: Vec<usize>,
    /// How far the context moves for one step of each parent's action.
    pub strides: Vec<usize>,
    /// The number of contexts, which is also the stride of the own action.
    pub contexts: usize,
    pub values: Vec<T>,
}

impl<T> Table<T> {
    #[inline]
    pub fn context(&self, profile: &[Action]) -> usize {
        self.parents
            .iter()
            .zip(&self.strides)
            .map(|(&parent, stride)| usize::from(profile[parent]) * stride)
            .sum()
    }

    /// The value of one own action, in every context.
    #[inline]
    pub fn row(&self, action: usize) -> &[T] {
        &self.values[action * self.contexts..][..self.contexts]
    }

    /// The value of every own action, against the parents' actions in `profile`.
    #[inline]
    pub fn against(&self, profile: &[Action]) -> impl Iterator<Item = &T> + use<'_, T> {
        self.values[self.context(profile)..].iter().step_by(self.contexts)
    }

    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Table<U> {
        Table {
            parents: self.parents.clone(),
            strides: self.strides.clone(),
            contexts: self.contexts,
            values: self.values.iter().map(convert).collect(),
        }
    }
}

/// Steps to the next profile, the last position fastest. After the last it returns to all zeros,
/// and is false.
#[inline]
pub fn next_profile(profile: &mut [Action], sizes: &[usize]) -> bool {
    for (action, &size) in profile.iter_mut().zip(sizes).rev() {
        *action += 1;
        if usize::from(*action) < size {
            return true;
        }
        *action = 0;
    }
    false
}

/// The strides of a row-major array.
pub(crate) fn strides(sizes: &[usize]) -> Vec<usize> {
    let mut strides = vec![1; sizes.len()];
    for axis in (1..sizes.len()).rev() {
        strides[axis - 1] = strides[axis] * sizes[axis];
    }
    strides
}

/// Reads a row-major array of shape `sizes` out of `source`, where its axes have other strides.
pub(crate) fn gather<T: Clone>(source: &[T], sizes: &[usize], source_strides: &[usize]) -> Vec<T> {
    let mut offsets = vec![0];
    for (&size, &stride) in sizes.iter().zip(source_strides) {
        offsets = offsets
            .iter()
            .flat_map(|offset| (0..size).map(move |step| offset + step * stride))
            .collect();
    }
    offsets.into_iter().map(|offset| source[offset].clone()).collect()
}
