//! Rules for convolution and pooling.

use tract_onnx::tract_core::ops::array::{Pad, PadMode};
use tract_onnx::tract_core::ops::cnn::{Conv, KernelFormat, MaxPool, PoolSpec, SumPool};
use tract_onnx::tract_core::ops::nn::{DataFormat, Reduce, Reducer};
use tract_onnx::tract_hir::internal::*;

use super::pending::{Affine, Pending, PendingWork, View};
use super::{Rewriter, Value};
use crate::kernel::{Activation, Filters, Grouped, Order, Shape, Slide, Window, Work};

impl Rewriter<'_> {
    pub(super) fn window_rule(&mut self, node: &TypedNode) -> TractResult<Option<Value>> {
        let pending = if let Some(conv) = node.op_as::<Conv>() {
            self.convolution(node, conv)?
        } else if let Some(MaxPool { pool_spec, with_index_outputs: None }) = node.op_as() {
            self.max_pool(node.inputs[0], pool_spec)?
        } else if let Some(pool @ SumPool { normalize: true, .. }) = node.op_as() {
            self.average_pool(node.inputs[0], pool)?
        } else if let Some(Reduce { axes, reducer: reducer @ (Reducer::Sum | Reducer::Mean) }) = node.op_as()
            && matches!(axes[..], [2, 3] | [3, 2])
            && self.is_ours(node.inputs[0])
        {
            let view = self.view(node.inputs[0])?;
            let Shape { height, width, channels } = view.access.shape;
            let mut sums = self.rewritten.layer(view, Work::Sum, Activation::NONE)?;
            if *reducer == Reducer::Mean {
                sums.absorb_affine(&Affine::scaling(vec![1.0 / (height * width) as f32; channels]));
                sums = self.rewritten.whole(sums)?;
            }
            return Ok(Some(Value::Plain(self.channels_first(&sums)?)));
        } else {
            None
        };
        Ok(pending.map(|pending| Value::Pending(Box::new(pending))))
    }

    fn convolution(&mut self, node: &TypedNode, conv: &Conv) -> TractResult<Option<Pending>> {
        rule_if!(conv.q_params.is_none() && conv.kernel_fmt == KernelFormat::OIHW);
        let (mut input, weights, bias) = (node.inputs[0], node.inputs[1], node.inputs[2]);
        rule_if_some!(shape = self.image_shape(input));
        // On a single pixel it is a product with a vector, which tract does well.
        rule_if_some!(output = self.map_shape(node.id.into()).filter(|output| output.pixels() > 1));
        let is_depthwise = conv.group > 1 && conv.group == shape.channels && conv.group == output.channels;
        rule_if!(
            conv.group > 0
                && shape.channels.is_multiple_of(conv.group)
                && output.channels.is_multiple_of(conv.group)
        );
        let bundle = Grouped::bundle(conv.group, shape.channels / conv.group, output.channels / conv.group);
        rule_if!(conv.group == 1 || is_depthwise || bundle.is_some());
        rule_if_some!((mut window, _) = window(&conv.pool_spec, shape));
        rule_if_some!(weights = self.finite_floats(weights));
        rule_if_some!(
            bias = self.finite_floats(bias).filter(|bias| [1, output.channels].contains(&bias.len()))
        );
        rule_if!(weights.len() == output.channels * window.taps() * (shape.channels / conv.group));
        if let Some((unpadded, top, left)) = self.zero_padding(input) {
            input = unpadded;
            window.down.before += top;
            window.across.before += left;
        }
        let filters =
            Filters { window, weights: weights.to_vec(), bias: bias.repeat(output.channels / bias.len()) };
        if is_depthwise {
            return self.channelwise(input, PendingWork::Depthwise(filters)).map(Some);
        } else if let Some(bundle) = bundle.filter(|_| conv.group > 1) {
            let step = PendingWork::Grouped(filters, conv.group, bundle);
            return Ok(Some(Pending::new(self.view(input)?, Order::Pixels, step)));
        }
        let (view, order) = match self.map_shape(input) {
            Some(_) => (self.view(input)?, Order::Pixels),
            None => (
                View::of(self.plain(input)?, self.image_shape(input).context("not an image")?),
                Order::Planes,
            ),
        };
        Ok(Some(Pending::new(view, order, PendingWork::Convolution(filters))))
    }

    /// If a tensor is another with a border of zeros: that other, and the border above and to the left.
    fn zero_padding(&self, outlet: OutletId) -> Option<(OutletId, usize, usize)> {
        let node = self.original.node(outlet.node);
        let Pad { pads, mode: PadMode::Constant(value) } = node.op_as()? else { return None };
        let [(0, 0), (0, 0), (top, _), (left, _)] = pads[..] else { return None };
        let inner = node.inputs[0];
        let is_zero = value.cast_to_scalar::<f32>().is_ok_and(|value| value == 0.0);
        (is_zero && self.values.contains_key(&inner) && self.image_shape(inner).is_some())
            .then_some((inner, top, left))
    }

    fn max_pool(&mut self, input: OutletId, spec: &PoolSpec) -> TractResult<Option<Pending>> {
        rule_if_some!(shape = self.map_shape(input));
        rule_if_some!((window, _) = window(spec, shape));
        self.channelwise(input, PendingWork::Maximum(window, shape.channels)).map(Some)
    }

    /// An average is a depthwise convolution, provided that each window has the same divisor.
    fn average_pool(&mut self, input: OutletId, pool: &SumPool) -> TractResult<Option<Pending>> {
        rule_if_some!(shape = self.map_shape(input));
        rule_if_some!((window, overhang) = window(&pool.pool_spec, shape));
        rule_if!(overhang == Overhang::None || (overhang == Overhang::Padding && pool.count_include_pad));
        let average = |channels: usize| {
            let weights = vec![1.0 / window.taps() as f32; channels * window.taps()];
            PendingWork::Depthwise(Filters { window, weights, bias: vec![0.0; channels] })
        };
        // A 1 x 1 convolution commutes with the average, and has fewer pixels to do after it.
        let commutes = |pending: &mut Pending| match &pending.step {
            PendingWork::Convolution(filters) => {
                let is_pointwise = filters.window == Window::pointwise(pending.input.access.shape);
                is_pointwise
                    && overhang == Overhang::None
                    && pending.is_open()
                    && pending.order == Order::Pixels
            }
            _ => false,
        };
        let Some(mut pending) = self.take_pending(input, commutes) else {
            return self.channelwise(input, average(shape.channels)).map(Some);
        };
        let step = average(pending.input.access.shape.channels);
        pending.input = self.rewritten.finish(Pending::new(pending.input, Order::Pixels, step))?;
        if let PendingWork::Convolution(filters) = &mut pending.step {
            filters.window = Window::pointwise(pending.input.access.shape);
        }
        Ok(Some(*pending))
    }

    fn channelwise(&mut self, input: OutletId, step: PendingWork) -> TractResult<Pending> {
        match self.take_pending(input, |pending| pending.should_feed()).map(|pending| *pending) {
            Some(Pending { input, order, step: PendingWork::Convolution(filters), activation, .. }) => {
                Ok(Pending { feed: Some((filters, activation)), ..Pending::new(input, order, step) })
            }
            _ => Ok(Pending::new(self.view(input)?, Order::Pixels, step)),
        }
    }
}

/// How far any position of a window reaches outside the map.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Overhang {
    None,
    Padding,
    /// As it can when the number of positions is rounded up.
    PastPadding,
}

fn window(spec: &PoolSpec, input: Shape) -> Option<(Window, Overhang)> {
    if spec.data_format != DataFormat::NCHW || spec.rank() != 2 {
        return None;
    }
    let sizes = [input.height, input.width];
    let padding = spec.computed_padding(&sizes);
    let slide = |axis: usize| {
        let (before, positions) = (padding[axis].pad_before, padding[axis].convoluted);
        let slide = Slide {
            taps: spec.kernel_shape[axis],
            stride: spec.stride(axis),
            dilation: spec.dilation(axis),
            before,
            positions,
        };
        let overhang = match (positions > 0).then(|| slide.reach())? {
            reach if before == 0 && reach <= sizes[axis] => Overhang::None,
            reach if reach <= before + sizes[axis] + padding[axis].pad_after => Overhang::Padding,
            _ => Overhang::PastPadding,
        };
        Some((slide, overhang))
    };
    let ((down, below), (across, beside)) = (slide(0)?, slide(1)?);
    Some((Window { down, across }, below.max(beside)))
}
