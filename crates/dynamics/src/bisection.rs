//! Where a monotone condition stops holding.

/// Narrows `low..high`, which must not be negative, to two adjacent floats: `holds` is taken to be
/// true at the first and false at the second. Halving the bits, not the values, finds a boundary
/// of any magnitude in at most 63 steps.
pub(crate) fn bisect(low: f64, high: f64, mut holds: impl FnMut(f64) -> bool) -> (f64, f64) {
    let (mut low, mut high) = (low.to_bits(), high.to_bits());
    while low + 1 < high {
        let middle = low.midpoint(high);
        if holds(f64::from_bits(middle)) { low = middle } else { high = middle }
    }
    (f64::from_bits(low), f64::from_bits(high))
}
