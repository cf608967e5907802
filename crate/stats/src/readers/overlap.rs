//! Whether readers seem to have had a hand in the truth that they are measured against.

/// A reader who is never wrong is suspected from this many answers on each side.
const FEWEST_ANSWERS: usize = 10;
/// Threes are tried up to this many readers, and pairs up to three times as many.
const MOST_READERS: usize = 12;
/// A group is suspected if chance would leave it without a shared error less often than exp(-this), over all groups.
const SURPRISE: f64 = 4.0;

/// One class's truth, and each reader's calls.
pub type ReadClass<'a> = (&'a [Option<bool>], Vec<Vec<Option<bool>>>);

/// The readers who are never wrong, or who belong to a group that is never wrong together although independent
/// readers, each as often wrong, would have been.
pub fn in_truth(classes: &[ReadClass]) -> Vec<usize> {
    let readers = classes.first().map_or(0, |(_, calls)| calls.len());
    let is_faultless = |&reader: &usize| {
        [true, false].into_iter().all(|side| {
            let pairs = classes.iter().flat_map(|(truth, calls)| truth.iter().zip(&calls[reader]));
            let mut calls = pairs.filter(|(truth, _)| **truth == Some(side)).filter_map(|(_, call)| *call);
            calls.clone().count() >= FEWEST_ANSWERS && calls.all(|call| call == side)
        })
    };
    let mut suspected: Vec<usize> = (0..readers).filter(is_faultless).collect();

    // Each group, and how many of it must be wrong at once.
    let mut groups: Vec<(Vec<usize>, usize)> = Vec::new();
    for a in (0..readers).filter(|_| readers <= 3 * MOST_READERS) {
        for b in a + 1..readers {
            groups.push((vec![a, b], 2));
            groups.extend((b + 1..readers).filter(|_| readers <= MOST_READERS).map(|c| (vec![a, b, c], 3)));
        }
    }
    groups.extend((readers > 2).then(|| ((0..readers).collect(), readers / 2 + 1)));
    let limit = SURPRISE + libm::log(groups.len() as f64);
    for (group, least) in groups {
        let sides = classes.iter().flat_map(|(truth, calls)| [true, false].map(|side| (truth, calls, side)));
        let expected = sides.map(|(truth, calls, side)| {
            let cases = (0..truth.len()).filter(|&case| truth[case] == Some(side));
            let errors = |case: usize| group.iter().map(|&own| Some(calls[own][case]? != side)).collect();
            expected_if_none(cases.filter_map(errors), group.len(), least)
        });
        if expected.sum::<Option<f64>>().is_some_and(|expected| expected >= limit) {
            suspected.extend(group);
        }
    }
    (0..readers).filter(|reader| suspected.contains(reader)).collect()
}

/// The cases in which `least` independent readers or more would be wrong. `None` if there is such a case.
fn expected_if_none(cases: impl Iterator<Item = Vec<bool>>, readers: usize, least: usize) -> Option<f64> {
    let (mut count, mut errors) = (0.0, vec![0.0; readers]);
    for wrong in cases {
        if wrong.iter().filter(|&&own| own).count() >= least {
            return None;
        }
        count += 1.0;
        errors.iter_mut().zip(wrong).for_each(|(sum, own)| *sum += f64::from(own));
    }
    // The expected cases with each number of errors, adding one reader at a time.
    let mut with = vec![0.0; readers + 1];
    with[0] = count;
    for rate in errors.into_iter().map(|errors| errors / f64::max(count, 1.0)) {
        for wrong in (0..=readers).rev() {
            with[wrong] = with[wrong] * (1.0 - rate) + if wrong > 0 { with[wrong - 1] * rate } else { 0.0 };
        }
    }
    Some(with[least..].iter().sum())
}
