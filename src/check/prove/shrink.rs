//! Finds the few changes to a point that matter, among many.

use super::Unproved;
use super::space::Point;

/// A point between `base` and `target` at which `holds` is true, as it is at `target`, and from which no single axis
/// can be put back. `axes` are those in which the two differ, with those to keep in preference first.
pub fn shrink(
    base: &Point,
    target: &Point,
    mut axes: Vec<usize>,
    mut holds: impl FnMut(&Point) -> Result<bool, Unproved>,
) -> Result<Point, Unproved> {
    let with = |kept: &[usize], more: &[usize]| {
        let mut point = base.clone();
        for &axis in kept.iter().chain(more) {
            point[axis] = target[axis];
        }
        point
    };
    // It holds with `kept` and all of `axes`. Each round finds a short front of `axes` that will do, and so
    // needs its last.
    let mut kept = Vec::new();
    while !axes.is_empty() && !holds(&with(&kept, &[]))? {
        let (mut too_few, mut enough) = (0, axes.len());
        while enough - too_few > 1 {
            let length = (2 * too_few).max(1).min(too_few.midpoint(enough));
            if holds(&with(&kept, &axes[..length]))? {
                enough = length;
            } else {
                too_few = length;
            }
        }
        kept.push(axes[enough - 1]);
        axes.truncate(enough - 1);
    }
    // An axis may have been needed only to undo another that has gone since.
    let mut next = 0;
    while next < kept.len() {
        let mut fewer = kept.clone();
        fewer.remove(next);
        if holds(&with(&fewer, &[]))? {
            (kept, next) = (fewer, 0);
        } else {
            next += 1;
        }
    }
    Ok(with(&kept, &[]))
}

/// The axes in which two points differ.
pub fn differences(one: &Point, other: &Point) -> Vec<usize> {
    (0..one.len()).filter(|&axis| one[axis] != other[axis]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_can_be_dropped_from_the_result_whatever_the_rule() {
        for seed in 0..200 {
            let (base, target) = (vec![0; 12], vec![1; 12]);
            let holds = |point: &Point| {
                let bits = point.iter().fold(seed, |bits, &choice| 2 * bits + u64::from(choice));
                *point == target || fastrand::Rng::with_seed(bits).u8(..4) == 0
            };
            let found = shrink(&base, &target, differences(&base, &target), |point| Ok(holds(point))).unwrap();
            assert!(holds(&found));
            for axis in differences(&base, &found) {
                let mut fewer = found.clone();
                fewer[axis] = 0;
                assert!(!holds(&fewer), "seed {seed}");
            }
        }
    }
}
