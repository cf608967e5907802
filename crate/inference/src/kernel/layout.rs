//! A tensor that is another one turned or sliced, and is read where that one lies.

/// The place of each value in a slice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub start: usize,
    /// Each axis's length, and the distance from one of its values to the next. The outermost comes first.
    pub axes: Vec<(usize, usize)>,
}

impl Layout {
    /// Row after row, with no gap.
    pub fn dense(shape: &[usize]) -> Self {
        let step = |axis: usize| shape[axis + 1..].iter().product();
        Self {
            start: 0,
            axes: shape.iter().enumerate().map(|(axis, &length)| (length, step(axis))).collect(),
        }
    }

    pub fn shape(&self) -> Vec<usize> {
        self.axes.iter().map(|axis| axis.0).collect()
    }

    pub fn values(&self) -> usize {
        self.axes.iter().map(|axis| axis.0).product()
    }

    /// Whether it is all of a slice of this length, in order.
    pub fn is_all_of(&self, length: usize) -> bool {
        self.values() == length && matches!(self.merged()[..], [] | [(_, 1)])
    }

    /// The fewest axes that give the same values in the same order.
    fn merged(&self) -> Vec<(usize, usize)> {
        let mut merged: Vec<(usize, usize)> = Vec::new();
        for &(length, step) in self.axes.iter().filter(|axis| axis.0 != 1) {
            match merged.last_mut() {
                Some(outer) if outer.1 == length * step => *outer = (outer.0 * length, step),
                _ => merged.push((length, step)),
            }
        }
        merged
    }

    /// The same values in the same order under another shape, if that needs no copy.
    pub fn reshaped(&self, shape: &[usize]) -> Option<Self> {
        let (mut runs, mut axes) = (self.merged(), vec![(1, 0); shape.len()]);
        for (axis, &length) in axes.iter_mut().zip(shape).rev().filter(|(_, length)| **length != 1) {
            let (left, step) = runs.pop().filter(|run| run.0.is_multiple_of(length))?;
            *axis = (length, step);
            runs.extend((left > length).then_some((left / length, step * length)));
        }
        runs.is_empty().then_some(Self { start: self.start, axes })
    }

    /// Writes its values out in order, each times `scale`.
    pub fn gather(&self, from: &[f32], scale: f32, out: &mut [f32]) {
        let mut outer = self.merged();
        let (length, step) = outer.pop().unwrap_or((1, 1));
        for (row, start) in out.chunks_exact_mut(length).zip(starts(self.start, &outer)) {
            if step == 1 {
                row.iter_mut().zip(&from[start..][..length]).for_each(|(to, value)| *to = value * scale);
            } else {
                row.iter_mut().enumerate().for_each(|(at, to)| *to = from[start + at * step] * scale);
            }
        }
    }
}

/// The place of every position along these axes, in order.
pub(super) fn starts(first: usize, axes: &[(usize, usize)]) -> Vec<usize> {
    axes.iter().fold(vec![first], |starts, &(length, step)| {
        starts.iter().flat_map(|start| (0..length).map(move |at| start + at * step)).collect()
    })
}
