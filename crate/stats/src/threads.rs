//! Work that other cores share if the caller runs in a Rayon pool. Results never depend on how many there are.

/// Gives `take` the result of `work` on each item, in order. At most `most` results are held at once.
pub fn in_order<Item: Sync, Made: Send>(
    items: &[Item],
    most: usize,
    work: impl Fn(&Item) -> Made + Sync,
    mut take: impl FnMut(&Item, Made),
) {
    #[cfg(not(target_family = "wasm"))]
    if rayon::current_thread_index().is_some() {
        use rayon::prelude::*;
        for wave in items.chunks(most.min(4 * rayon::current_num_threads())) {
            let made: Vec<Made> = wave.par_iter().with_max_len(1).map(&work).collect();
            wave.iter().zip(made).for_each(|(item, made)| take(item, made));
        }
        return;
    }
    debug_assert!(most > 0);
    items.iter().for_each(|item| take(item, work(item)));
}

/// Does two things, at once if it can.
pub(crate) fn both<One: Send, Other: Send>(
    one: impl FnOnce() -> One + Send,
    other: impl FnOnce() -> Other + Send,
) -> (One, Other) {
    #[cfg(not(target_family = "wasm"))]
    if rayon::current_thread_index().is_some() {
        return rayon::join(one, other);
    }
    (one(), other())
}
