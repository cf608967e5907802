//! How many cases and patients have each label.

/// The cases of one class on one side, and the patients who hold any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SideCount {
    /// The cases.
    pub cases: u32,
    /// The patients.
    pub patients: u32,
}

/// The negatives and the positives among the counted cases. The slices are as in a [`crate::Sample`].
///
/// ```
/// let truth = [Some(true), Some(true), None, Some(true), Some(false)];
/// let [negative, positive] = cxr_stats::count_sides(&[0, 0, 1, 2, 3], &truth, &[true, true, true, true, false]);
/// assert_eq!((negative.cases, positive.cases, positive.patients), (0, 3, 2));
/// ```
#[inline(never)]
pub fn count_sides(patients: &[u32], truth: &[Option<bool>], counted: &[bool]) -> [SideCount; 2] {
    [false, true].map(|side| {
        let (mut count, mut last) = (SideCount::default(), u32::MAX);
        for ((&patient, &label), &counts) in patients.iter().zip(truth).zip(counted) {
            let is_on_side = counts & (label == Some(side));
            count.cases += u32::from(is_on_side);
            count.patients += u32::from(is_on_side & (patient != last));
            last = std::hint::select_unpredictable(is_on_side, patient, last);
        }
        count
    })
}
