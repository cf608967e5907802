//! A column as its different values and each row's index among them.

use std::collections::HashMap;

use cxr_sort::Arrange;
use foldhash::fast::RandomState;

/// Values in the order in which they first occur.
#[derive(Debug, Clone, Default)]
pub struct Distinct<'a> {
    pub values: Vec<&'a str>,
    pub of_row: Vec<u32>,
}

impl<'a> Distinct<'a> {
    pub fn new(cells: impl Iterator<Item = &'a str>) -> Self {
        Self::up_to(usize::MAX, cells).unwrap_or_default()
    }

    /// Gives up once there are more than `most` values.
    pub fn up_to(most: usize, cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut seen = HashMap::with_capacity_and_hasher(
            cells.size_hint().0.min(most).min(1 << 15),
            RandomState::default(),
        );
        let mut distinct = Self::default();
        for cell in cells {
            let index = *seen.entry(cell).or_insert_with(|| {
                distinct.values.push(cell);
                distinct.values.len() as u32 - 1
            });
            if distinct.values.len() > most {
                return None;
            }
            distinct.of_row.push(index);
        }
        Some(distinct)
    }

    pub fn value(&self, row: usize) -> &'a str {
        self.values[self.of_row[row] as usize]
    }

    pub fn sorted(mut self) -> Vec<&'a str> {
        self.values.arrange();
        self.values
    }
}

/// Numbered groups of numbers, such as the rows of each case, in two allocations.
#[derive(Debug, Clone, Default)]
pub struct Groups {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Groups {
    /// From `(group, member)` pairs. Members are sorted within each group.
    pub fn new(count: usize, mut pairs: Vec<(u32, u32)>) -> Self {
        if !pairs.is_sorted() {
            pairs.arrange();
        }
        pairs.dedup();
        let mut starts = vec![0; count + 1];
        pairs.iter().for_each(|&(group, _)| starts[group as usize + 1] += 1);
        (0..count).for_each(|group| starts[group + 1] += starts[group]);
        Self { starts, members: pairs.into_iter().map(|(_, member)| member).collect() }
    }

    pub fn count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn of(&self, group: usize) -> &[u32] {
        &self.members[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    /// Each group's member if it has just one, and otherwise a number beyond any list.
    pub fn only_members(&self) -> Vec<u32> {
        (0..self.count()).map(|group| if let &[only] = self.of(group) { only } else { u32::MAX }).collect()
    }

    /// The given groups, renumbered in that order.
    pub fn select(&self, groups: &[usize]) -> Self {
        let pairs = groups
            .iter()
            .zip(0..)
            .flat_map(|(&old, new)| self.of(old).iter().map(move |&member| (new, member)));
        Self::new(groups.len(), pairs.collect())
    }
}
