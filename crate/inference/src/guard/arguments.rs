//! Checks of a step's inputs and attributes, where tract would index or divide by them unchecked.

use tract_onnx::pb::NodeProto;
use tract_onnx::tract_hir::internal::*;

use crate::error::Step;
use crate::limits;

/// The longest stride, window or padding. It keeps products of them inside 32 bits.
const LONGEST_WINDOW: i64 = 1 << 14;

/// What the checks need of a step.
#[derive(Debug)]
pub(crate) struct Arguments {
    pub operator: String,
    opset: i64,
    pub epsilon: f32,
    /// For each of the operator's inputs, its place among those that the step supplies.
    places: Vec<Option<usize>>,
    integers: HashMap<String, Vec<i64>>,
    /// The modes that its attributes name, such as `reflect`.
    modes: Vec<Vec<u8>>,
}

/// How many inputs an operator cannot do without.
fn required_inputs(operator: &str) -> usize {
    match operator {
        "BatchNormalization" => 5,
        "Where" | "Range" | "ScatterND" | "ScatterElements" | "Scatter" | "LSTM" | "GRU" | "RNN" => 3,
        "InstanceNormalization" | "GroupNormalization" | "SkipLayerNormalization" => 3,
        "Add" | "Sub" | "Mul" | "Div" | "Pow" | "Mod" | "And" | "Or" | "Xor" | "Equal" | "Less"
        | "Greater" | "LessOrEqual" | "GreaterOrEqual" | "Conv" | "ConvInteger" | "ConvTranspose"
        | "Gemm" | "MatMul" | "MatMulInteger" | "Gather" | "GatherElements" | "GatherND" | "Expand"
        | "Tile" | "Reshape" | "PRelu" | "LayerNormalization" | "QuantizeLinear" | "DequantizeLinear"
        | "CastLike" | "CumSum" | "Compress" | "GridSample" => 2,
        _ => 1,
    }
}

impl Arguments {
    pub fn of(node: &NodeProto, opset: i64) -> TractResult<Self> {
        let required = node.input.get(..required_inputs(&node.op_type));
        ensure!(required.is_some_and(|names| names.iter().all(|name| !name.is_empty())), "missing input");
        let places = tract_onnx::model::optional_inputs(node).take(node.input.len()).collect();
        let mut integers = HashMap::new();
        for attribute in &node.attribute {
            let values = match &*attribute.name {
                "axis" | "group" | "blocksize" | "batch" => vec![attribute.i],
                "axes" | "perm" | "kernel_shape" | "strides" | "dilations" | "pads" | "split" => {
                    attribute.ints.clone()
                }
                _ => continue,
            };
            ensure!(integers.insert(attribute.name.clone(), values).is_none(), "repeated attribute");
        }
        let modes = node.attribute.iter().map(|attribute| attribute.s.clone()).collect();
        let epsilon = node.get_attr_opt("epsilon")?.unwrap_or(1e-5);
        let arguments = Self { operator: node.op_type.clone(), opset, epsilon, places, integers, modes };
        for name in ["kernel_shape", "strides", "dilations", "group", "blocksize", "pads"] {
            let allowed = i64::from(name != "pads")..=LONGEST_WINDOW;
            let values = arguments.attribute(name).unwrap_or_default();
            ensure!(values.iter().all(|value| allowed.contains(value)), "{name} out of range");
        }
        Ok(arguments)
    }

    fn has_mode(&self, prefix: &str) -> bool {
        self.modes.iter().any(|mode| mode.starts_with(prefix.as_bytes()))
    }

    fn attribute(&self, name: &str) -> Option<&[i64]> {
        self.integers.get(name).map(Vec::as_slice)
    }

    /// For a `Squeeze`: its axes and its input's rank, once both are known.
    pub fn squeezed_axes(&self, supplied: &[&InferenceFact]) -> Option<(Vec<i64>, i64)> {
        let inputs = (self.operator == "Squeeze").then_some(Inputs { arguments: self, supplied })?;
        inputs.axes(1).filter(|axes| !axes.is_empty()).zip(inputs.rank(0))
    }

    /// For a softmax. Before opset 13 it ran over its axis and all later ones.
    pub fn softmax_axes(&self, rank: i64) -> Option<TVec<usize>> {
        let (default, is_single) = if self.opset < 13 { (1, false) } else { (-1, true) };
        let first = self.attribute("axis").map_or(default, |axis| axis[0]).checked_rem_euclid(rank)? as usize;
        Some((first..if is_single { first + 1 } else { rank as usize }).collect())
    }

    /// Checks whatever is known of the inputs so far.
    pub fn check(&self, supplied: &[&InferenceFact], step: &Step) -> TractResult<()> {
        let inputs = Inputs { arguments: self, supplied };
        let Some(rank) = inputs.rank(0) else { return Ok(()) };
        let axis = self.attribute("axis").unwrap_or_default();
        match &*self.operator {
            "Flatten" => ensure!(axis.iter().all(|axis| (-rank..=rank).contains(axis)), "no such axis"),
            "QuantizeLinear" | "DequantizeLinear" => {}
            _ => check_axes(axis, rank)?,
        }
        match &*self.operator {
            "Conv" | "ConvInteger" | "ConvTranspose" => inputs.check_window(rank, inputs.sizes(1), step),
            "MaxPool" | "AveragePool" => inputs.check_window(rank, None, step),
            "Transpose" => self.attribute("perm").map_or(Ok(()), |order| {
                ensure!(order.len() as i64 == rank && order.iter().all(|&axis| axis >= 0), "not an order");
                check_axes(order, rank)
            }),
            "Unsqueeze" => inputs.axes(1).map_or(Ok(()), |axes| check_axes(&axes, rank + axes.len() as i64)),
            "Squeeze" | "CumSum" => check_axes(&inputs.axes(1).unwrap_or_default(), rank),
            name if name.starts_with("Reduce") => check_axes(&inputs.axes(1).unwrap_or_default(), rank),
            "Slice" => inputs.check_slice(rank, inputs.axes(3)),
            "Pad" => inputs.check_pad(rank),
            "Gather" => inputs.check_gather(axis.first().map_or(0, |axis| axis.rem_euclid(rank))),
            "GatherND" | "ScatterND" => {
                let indices = inputs.integers(1).unwrap_or_default();
                ensure!(indices.iter().all(|&index| index >= 0), "tract does not count from the end");
                Ok(())
            }
            "Pow" => inputs.check_power(),
            "Resize" if self.has_mode("align_corners") => inputs.check_whole_sizes(),
            "Range" => inputs.check_range(step),
            "Concat" => {
                ensure!(
                    supplied.iter().all(|input| input.shape.rank().concretize().is_none_or(|r| r == rank))
                );
                Ok(())
            }
            "Gemm" => {
                ensure!(rank == 2 && inputs.rank(1).is_none_or(|rank| rank == 2), "not matrices");
                Ok(())
            }
            "BatchNormalization"
            | "InstanceNormalization"
            | "GroupNormalization"
            | "GlobalAveragePool"
            | "GlobalMaxPool" => {
                ensure!(rank >= 2, "no channel axis");
                let batch = self.attribute("batch").zip(inputs.sizes(0));
                ensure!(batch.is_none_or(|(batch, sizes)| sizes.starts_with(batch)), "another batch");
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// Axes must exist and differ.
fn check_axes(axes: &[i64], rank: i64) -> TractResult<()> {
    ensure!(
        axes.len() <= limits::AXES && axes.iter().all(|axis| (-rank..rank).contains(axis)),
        "no such axis"
    );
    let repeats = |at: usize| axes[..at].iter().any(|earlier| (earlier - axes[at]) % rank == 0);
    ensure!(!(0..axes.len()).any(repeats), "repeated axis");
    Ok(())
}

/// What is known of a step's inputs, by their places in the operator's definition.
struct Inputs<'a> {
    arguments: &'a Arguments,
    supplied: &'a [&'a InferenceFact],
}

impl Inputs<'_> {
    fn fact(&self, place: usize) -> Option<&InferenceFact> {
        self.supplied.get((*self.arguments.places.get(place)?)?).copied()
    }

    fn rank(&self, place: usize) -> Option<i64> {
        self.fact(place)?.shape.rank().concretize()
    }

    fn sizes(&self, place: usize) -> Option<Vec<i64>> {
        self.fact(place)?.shape.concretize()?.iter().map(TDim::as_i64).collect()
    }

    fn values<T: Datum>(&self, place: usize) -> Option<Vec<T>> {
        let tensor = self.fact(place)?.value.concretize()?;
        Some(tensor.cast_to::<T>().ok()?.as_plain_ram()?.as_slice().ok()?.to_vec())
    }

    fn integers(&self, place: usize) -> Option<Vec<i64>> {
        self.values(place)
    }

    /// Since opset 13 or 18, lists of axes are inputs and no longer attributes.
    fn axes(&self, place: usize) -> Option<Vec<i64>> {
        self.arguments.attribute("axes").map(<[_]>::to_vec).or_else(|| self.integers(place))
    }

    fn check_window(&self, rank: i64, filters: Option<Vec<i64>>, step: &Step) -> TractResult<()> {
        ensure!(rank >= 3, "no spatial axis");
        let axes = rank as usize - 2;
        let attribute = |name| self.arguments.attribute(name);
        for (name, length) in
            [("kernel_shape", axes), ("strides", axes), ("dilations", axes), ("pads", 2 * axes)]
        {
            ensure!(
                attribute(name).is_none_or(|values| values.len() == length),
                "{name} has the wrong length"
            );
        }
        let group = attribute("group").map_or(1, |group| group[0]);
        if let Some(filters) = &filters {
            ensure!(
                filters.len() == axes + 2 && !filters.contains(&0) && filters[0] % group == 0,
                "bad filters"
            );
        }
        let window = filters.as_ref().map(|filters| &filters[2..]).or(attribute("kernel_shape"));
        let (Some(window), Some(input)) = (window, self.sizes(0)) else { return Ok(()) };
        ensure!(!input.contains(&0), "empty input");
        if self.arguments.operator == "ConvTranspose" {
            return Ok(());
        }
        let at = |name, axis: usize, default| attribute(name).map_or(default, |values| values[axis]);
        let (mut padded, mut patches) = (input.clone(), input[1] / group);
        for axis in 0..axes {
            padded[axis + 2] += at("pads", axis, 0) + at("pads", axes + axis, 0);
            let span = (window[axis] - 1) * at("dilations", axis, 1) + 1;
            let fits = span < padded[axis + 2] + at("strides", axis, 1);
            ensure!(fits || self.arguments.has_mode("SAME"), "the window is larger than the input");
            padded[axis + 2] = padded[axis + 2].max(span);
            let positions = (padded[axis + 2] as u64).div_ceil(at("strides", axis, 1) as u64) as i64;
            patches = patches.saturating_mul(positions.saturating_mul(window[axis]));
        }
        limits::count_values(&padded, || format!("the padded input of {step}"))?;
        // tract may lay out every window side by side; our own kernels never do, so allow for more.
        limits::count_values(&[patches / 4], || format!("the work space of {step}"))?;
        Ok(())
    }

    fn check_slice(&self, rank: i64, axes: Option<Vec<i64>>) -> TractResult<()> {
        check_axes(&axes.unwrap_or_default(), rank)?;
        let lengths: Vec<_> = (1..5).filter_map(|place| self.sizes(place)).collect();
        ensure!(lengths.iter().all(|l| *l == lengths[0] && l.len() == 1 && l[0] <= rank), "uneven bounds");
        ensure!(!self.integers(4).unwrap_or_default().contains(&0), "step of zero");
        Ok(())
    }

    fn check_pad(&self, rank: i64) -> TractResult<()> {
        check_axes(&self.integers(3).unwrap_or_default(), rank)?;
        let pads = self.arguments.attribute("pads").map(<[_]>::to_vec).or_else(|| self.integers(1));
        let Some(pads) = pads else { return Ok(()) };
        ensure!(self.fact(3).is_some() || pads.len() as i64 == 2 * rank, "pads have the wrong length");
        ensure!(pads.iter().all(|pad| (0..=LONGEST_WINDOW).contains(pad)), "pads out of range");
        if let (true, Some(sizes)) = (self.arguments.has_mode("reflect"), self.sizes(0)) {
            let axes = self.integers(3).unwrap_or_else(|| (0..rank).collect());
            let fits = |(&pad, axis): (&i64, &i64)| pad < sizes[axis.rem_euclid(rank) as usize];
            ensure!(pads.iter().zip(axes.iter().cycle()).all(fits), "more to mirror than there is");
        }
        Ok(())
    }

    fn check_gather(&self, axis: i64) -> TractResult<()> {
        ensure!(self.rank(0) != Some(0), "no such axis");
        if let (Some(sizes), Some(indices)) = (self.sizes(0), self.integers(1)) {
            let size = sizes[axis as usize];
            ensure!(indices.iter().all(|index| (-size..size).contains(index)), "index out of range");
        }
        Ok(())
    }

    fn check_power(&self) -> TractResult<()> {
        let element = |place| self.fact(place)?.datum_type.concretize();
        let (Some(base), Some(exponent)) = (element(0), element(1)) else { return Ok(()) };
        let is_mixed = base.is_integer() != exponent.is_integer();
        ensure!(is_mixed || base.common_super_type(exponent).is_some(), "unlike types");
        Ok(())
    }

    /// Where a scaled size is rounded, tract aligns the corners as if it were not, unlike PyTorch and onnxruntime.
    fn check_whole_sizes(&self) -> TractResult<()> {
        let (Some(sizes), Some(scales)) = (self.sizes(0), self.values::<f32>(2)) else { return Ok(()) };
        let axes = self.arguments.attribute("axes");
        for (at, scale) in scales.iter().enumerate() {
            let axis = axes.and_then(|axes| axes.get(at)).map_or(at as i64, |&axis| axis);
            let size = axis.checked_rem_euclid(sizes.len() as i64).map(|axis| sizes[axis as usize]);
            ensure!(size.is_some_and(|size| (size as f32 * scale).fract() == 0.0), "a rounded size");
        }
        Ok(())
    }

    fn check_range(&self, step: &Step) -> TractResult<()> {
        let scalar = |place| self.values::<f64>(place)?.first().copied();
        if let (Some(start), Some(end), Some(stride)) = (scalar(0), scalar(1), scalar(2)) {
            ensure!(stride.abs() >= 1.0, "tract counts in whole steps");
            limits::count_values(&[((end - start) / stride) as i64], || format!("the result of {step}"))?;
        }
        Ok(())
    }
}
