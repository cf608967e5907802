//! The exact sign-flip test on patients' differences, which is exact McNemar for one case each.

use cxr_sort::Arrange;

/// Chances below this are dropped from the ends of a distribution, so that a large one stays narrow.
const NEGLIGIBLE: f64 = 1e-150;

/// The chance that giving each difference a random sign makes a sum at least as far from 0 as the real one.
pub(crate) fn sign_flip_p(differences: &[i32]) -> f64 {
    let mut sizes: Vec<usize> =
        differences.iter().map(|d| d.unsigned_abs() as usize).filter(|&size| size > 0).collect();
    sizes.arrange();
    let gained: usize = differences.iter().map(|&difference| difference.max(0) as usize).sum();
    let smaller_side = gained.min(sizes.iter().sum::<usize>() - gained);

    // The distribution of the total size of the differences that come out positive, from `least` up.
    let (mut least, mut chances) = (0, vec![1.0]);
    for equal in sizes.chunk_by(|a, b| a == b) {
        let (fewest, heads) = trimmed(coin_tosses(equal.len()));
        let mut next = vec![0.0; chances.len() + (heads.len() - 1) * equal[0]];
        for (count, chance_of_count) in heads.iter().enumerate() {
            for (sum, chance) in next[count * equal[0]..].iter_mut().zip(&chances) {
                *sum += chance * chance_of_count;
            }
        }
        let (dropped, kept) = trimmed(next);
        (least, chances) = (least + fewest * equal[0] + dropped, kept);
    }
    let tail: f64 = chances.iter().take((smaller_side + 1).saturating_sub(least)).sum();
    (2.0 * tail).clamp(NEGLIGIBLE, 1.0)
}

/// The chance of each number of heads, worked outwards from the middle.
fn coin_tosses(tosses: usize) -> Vec<f64> {
    let mut chances = vec![0.0; tosses + 1];
    let mut relative = 1.0;
    for heads in (0..=tosses / 2).rev() {
        (chances[heads], chances[tosses - heads]) = (relative, relative);
        relative *= heads as f64 / (tosses - heads + 1) as f64;
    }
    let total: f64 = chances.iter().sum();
    chances.into_iter().map(|chance| chance / total).collect()
}

/// How many negligible chances lead the list, and the list without those at either end.
fn trimmed(mut chances: Vec<f64>) -> (usize, Vec<f64>) {
    chances.truncate(chances.iter().rposition(|&chance| chance >= NEGLIGIBLE).map_or(0, |last| last + 1));
    let leading = chances.iter().take_while(|&&chance| chance < NEGLIGIBLE).count();
    chances.drain(..leading);
    (leading, chances)
}
