//! A convolution in groups, as ordinary ones over a few channels each.

use super::Layer;
use super::activation::Finish;
use super::direct::Filters;
use super::geometry::{CHANNEL_STEP, Shape};
use super::vector::Vector;

/// Each part takes the next channels of the input to the next of the output.
pub struct Grouped(pub Vec<Layer>);

impl Grouped {
    /// How many groups must go together for the channels of both sides to fill whole vectors, if any number does.
    pub fn bundle(groups: usize, inputs: usize, outputs: usize) -> Option<usize> {
        let fills = |count: usize| {
            (inputs * count).is_multiple_of(CHANNEL_STEP) && (outputs * count).is_multiple_of(CHANNEL_STEP)
        };
        (1..=CHANNEL_STEP).find(|&count| groups.is_multiple_of(count) && fills(count))
    }

    /// The filters of each bundle of groups, with zeros between one group's inputs and another's outputs.
    pub fn split(filters: &Filters, groups: usize, bundle: usize) -> Vec<Filters> {
        let (depth, outputs) = (filters.depth(), filters.bias.len() / groups);
        let part = |(weights, bias): (&[f32], &[f32])| {
            let mut spread = vec![0.0; weights.len() * bundle];
            for (output, own) in weights.chunks(depth).enumerate() {
                spread[(output * bundle + output / outputs) * depth..][..depth].copy_from_slice(own);
            }
            Filters { window: filters.window, weights: spread, bias: bias.to_vec() }
        };
        filters
            .weights
            .chunks(bundle * outputs * depth)
            .zip(filters.bias.chunks(bundle * outputs))
            .map(part)
            .collect()
    }

    pub(super) fn output(&self) -> Shape {
        let part = self.0[0].output();
        Shape { channels: part.channels * self.0.len(), ..part }
    }

    pub(super) fn compute<V: Vector>(&self, input: &[f32], out: &mut [f32], finish: Finish) {
        let (from, to, parts) = (self.0[0].access.shape, self.0[0].output(), self.0.len());
        let (mut taken, mut made, clamp) = (vec![0.0; from.values()], vec![0.0; to.values()], finish.early());
        for (at, part) in self.0.iter().enumerate() {
            V::enter(
                #[inline(always)]
                || {
                    for (own, all) in
                        taken.chunks_exact_mut(from.channels).zip(input.chunks_exact(from.channels * parts))
                    {
                        for (own, all) in own
                            .chunks_exact_mut(V::LANES)
                            .zip(all[at * from.channels..].chunks_exact(V::LANES))
                        {
                            V::read(all).write(own);
                        }
                    }
                },
            );
            part.compute_with::<V>(&[&taken], &mut made);
            V::enter(
                #[inline(always)]
                || {
                    for (own, all) in
                        made.chunks_exact(to.channels).zip(out.chunks_exact_mut(to.channels * parts))
                    {
                        for (own, all) in
                            own.chunks_exact(V::LANES).zip(all[at * to.channels..].chunks_exact_mut(V::LANES))
                        {
                            clamp.apply(V::read(own)).write(all);
                        }
                    }
                },
            );
        }
        finish.late::<V>(out, 0);
    }
}
