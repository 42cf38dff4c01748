//! Points that are spread over a space, the same in every run.
//!
//! Each choice is a hash of the axis's key, so that a change to one axis leaves the others' choices as they were.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::logic::Choice;
use super::space::{Point, Space};

/// Choices for some axes.
pub type Row = Vec<(usize, Choice)>;

/// Spreads every value of every axis over `count` rows, or as many more as it takes. With more rows, a feature is
/// less likely to be hidden by another that turns it off.
pub fn rows(space: &Space, count: usize, round: u64) -> Vec<Row> {
    let mut rows = vec![(space.ground(), Vec::new()); count];
    for (axis, choice) in space.singles() {
        let start = luck(space, axis, !round << 16 | u64::from(choice)) as usize % rows.len();
        let fits = |row: &usize| set(space, &rows[*row].0, axis, choice).is_some();
        let row = (start..rows.len()).chain(0..start).find(fits).unwrap_or(rows.len());
        if row == rows.len() {
            rows.push((space.ground(), Vec::new()));
        }
        if let Some(point) = set(space, &rows[row].0, axis, choice) {
            rows[row].0 = point;
            rows[row].1.push((axis, choice));
        }
    }
    rows.into_iter().map(|(_, settings)| settings).collect()
}

/// A point with as much of a row as it can have, and what that requires. The axes in `kept` stay as they are.
pub fn with_row(space: &Space, point: &Point, row: &[(usize, Choice)], kept: &BTreeSet<usize>) -> Point {
    let mut changed = point.clone();
    let required = row.iter().flat_map(|&(axis, _)| &space.axes[axis].requires);
    for &(axis, choice) in row.iter().chain(required) {
        if changed[axis] == 0 && !kept.contains(&axis) {
            changed[axis] = choice;
            if !space.allows(&changed, axis) {
                changed[axis] = 0;
            }
        }
    }
    changed
}

/// A point with many axes set, for what takes several features together.
pub fn dense(space: &Space, number: u64) -> Point {
    const SHARES: [u64; 4] = [25, 40, 55, 40];
    let mut axes: Vec<_> = (0..space.axes.len()).map(|axis| (luck(space, axis, number), axis)).collect();
    axes.sort_unstable();
    let mut point = space.ground();
    for (luck, axis) in axes {
        let others = u64::from(space.choices(axis)) - 1;
        if others == 0 || point[axis] != 0 || luck % 100 >= SHARES[number as usize % SHARES.len()] {
            continue;
        }
        let choice = 1 + (luck / 100 % others) as Choice;
        // Some points leave out what their features require, since that is only a hint.
        let alone = super::space::with(&point, axis, choice);
        match set(space, &point, axis, choice) {
            Some(with_required) if !number.is_multiple_of(3) => point = with_required,
            _ if space.is_possible(&alone) => point = alone,
            _ => {}
        }
    }
    point
}

/// Sets an axis and those that it requires, unless it is set already or the point cannot have them.
fn set(space: &Space, point: &Point, axis: usize, choice: Choice) -> Option<Point> {
    let mut changed = super::space::with(point, axis, choice);
    for &(required, choice) in &space.axes[axis].requires {
        if changed[required] == 0 {
            changed[required] = choice;
        }
    }
    ([0, choice].contains(&point[axis]) && space.is_possible(&changed)).then_some(changed)
}

fn luck(space: &Space, axis: usize, seed: u64) -> u64 {
    xxh3_64_with_seed(space.axes[axis].key.as_bytes(), seed)
}
