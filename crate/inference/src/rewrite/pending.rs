//! Layers that are not yet in the new graph, and can still take in the steps that follow them.

use tract_onnx::tract_hir::internal::*;

use super::layer_op::LayerOp;
use crate::kernel::{
    Access, Activation, Adjustment, Channelwise, Clamp, Direct, Filters, Grouped, Layer, Order, RowStep,
    RowWork, Shape, Simd, Window, Winograd, Work,
};

/// The most values that Winograd filters may take in one model. Later layers go the direct way.
const WINOGRAD_VALUES: usize = 1 << 27;

/// A feature map that need not exist: the next layer can read it from these tensors.
#[derive(Clone)]
pub(super) struct View {
    pub access: Access,
    pub tensors: Vec<OutletId>,
}

impl View {
    pub fn of(tensor: OutletId, shape: Shape) -> Self {
        Self { access: Access::whole(shape), tensors: vec![tensor] }
    }

    pub fn is_adjusted(&self) -> bool {
        self.access.adjustment != Adjustment::None
    }

    /// Takes in a scale and shift, unless a clamp or gate comes before them.
    pub fn absorb_affine(&mut self, affine: &Affine) -> bool {
        let Some((scale, shift, &mut Clamp::NONE)) = self.affine() else { return false };
        for (channel, (scale, shift)) in scale.iter_mut().zip(shift).enumerate() {
            *scale *= affine.scale[channel];
            *shift = *shift * affine.scale[channel] + affine.shift[channel];
        }
        true
    }

    pub fn absorb_clamp(&mut self, next: Clamp) -> bool {
        self.affine().map(|(.., clamp)| *clamp = clamp.then(next)).is_some()
    }

    fn affine(&mut self) -> Option<(&mut [f32], &mut [f32], &mut Clamp)> {
        if !self.is_adjusted() {
            let Affine { scale, shift } = Affine::scaling(vec![1.0; self.access.shape.channels]);
            self.access.adjustment = Adjustment::Affine { scale, shift, clamp: Clamp::NONE };
        }
        match &mut self.access.adjustment {
            Adjustment::Affine { scale, shift, clamp } => Some((scale, shift, clamp)),
            _ => None,
        }
    }
}

/// A scale and then a shift for each channel.
pub(super) struct Affine {
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
}

impl Affine {
    pub fn scaling(scale: Vec<f32>) -> Self {
        Self { shift: vec![0.0; scale.len()], scale }
    }

    pub fn shifting(scale: f32, shift: Vec<f32>) -> Self {
        Self { scale: vec![scale; shift.len()], shift }
    }
}

pub(super) struct Pending {
    pub input: View,
    pub order: Order,
    /// A convolution and its activation between the input and a channelwise `step`.
    pub feed: Option<(Filters, Activation)>,
    pub step: PendingWork,
    pub residual: Option<OutletId>,
    pub activation: Activation,
}

pub(super) enum PendingWork {
    Convolution(Filters),
    Depthwise(Filters),
    /// The filters, their number of groups, and how many of those go together.
    Grouped(Filters, usize, usize),
    Maximum(Window, usize),
}

impl Pending {
    pub fn new(input: View, order: Order, step: PendingWork) -> Self {
        Self { input, order, feed: None, step, residual: None, activation: Activation::NONE }
    }

    /// Whether nothing follows the step yet.
    pub fn is_open(&self) -> bool {
        self.residual.is_none() && self.activation == Activation::NONE
    }

    /// Folds a scale and shift into the weights, if nothing stands between.
    pub fn absorb_affine(&mut self, affine: &Affine) -> bool {
        let is_open = self.is_open();
        let (
            true,
            PendingWork::Convolution(filters)
            | PendingWork::Depthwise(filters)
            | PendingWork::Grouped(filters, ..),
        ) = (is_open, &mut self.step)
        else {
            return false;
        };
        let depth = filters.depth();
        for (channel, (weights, bias)) in filters.weights.chunks_mut(depth).zip(&mut filters.bias).enumerate()
        {
            weights.iter_mut().for_each(|weight| *weight *= affine.scale[channel]);
            *bias = *bias * affine.scale[channel] + affine.shift[channel];
        }
        true
    }

    pub fn absorb_clamp(&mut self, next: Clamp) -> bool {
        let Activation::Clamp(clamp) = &mut self.activation else { return false };
        *clamp = clamp.then(next);
        true
    }

    /// Whether this is a convolution that is better computed row by row for a channelwise window:
    /// its output would not stay in cache, and its weights, which each row reads again, do.
    pub fn should_feed(&self) -> bool {
        const CACHED_VALUES: usize = 1 << 16;
        let PendingWork::Convolution(filters) = &self.step else { return false };
        self.residual.is_none()
            && filters.output().values() > CACHED_VALUES
            && filters.weights.len() <= CACHED_VALUES
            && (self.order == Order::Planes || Winograd::best_side(filters).is_none())
    }
}

/// The new graph.
pub(super) struct Rewritten {
    pub graph: TypedModel,
    pub simd: Simd,
    winograd_values: usize,
}

impl Rewritten {
    pub fn new(original: &TypedModel, simd: Simd) -> Self {
        let graph = TypedModel { symbols: original.symbols.clone(), ..TypedModel::default() };
        Self { graph, simd, winograd_values: 0 }
    }

    pub fn wire(
        &mut self,
        op: impl Into<Box<dyn TypedOp>>,
        inputs: &[OutletId],
    ) -> TractResult<TVec<OutletId>> {
        self.graph.wire_node(self.fresh_name(), op, inputs)
    }

    pub fn fresh_name(&self) -> String {
        format!("step{}", self.graph.nodes().len())
    }

    pub fn layer(&mut self, view: View, work: Work, activation: Activation) -> TractResult<View> {
        let layer = Layer { simd: self.simd, access: view.access, work, activation };
        let shape = layer.output();
        Ok(View::of(self.wire(LayerOp::Map(Arc::new(layer)), &view.tensors)?[0], shape))
    }

    /// The same map as one tensor that is read as it is.
    pub fn whole(&mut self, view: View) -> TractResult<View> {
        if view.tensors.len() == 1 && !view.is_adjusted() {
            return Ok(view);
        }
        self.layer(view, Work::Copy, Activation::NONE)
    }

    /// Packs a pending layer's weights and adds it to the graph.
    pub fn finish(&mut self, pending: Pending) -> TractResult<View> {
        let Pending { mut input, order, feed, step, residual, activation } = pending;
        let simd = self.simd;
        let fed = |channelwise| match &feed {
            Some((filters, between)) => Work::Chain(Direct::new(simd, filters, order), *between, channelwise),
            None => Work::Channelwise(channelwise),
        };
        let work = match step {
            PendingWork::Depthwise(filters) => fed(Channelwise::depthwise(&filters)),
            PendingWork::Maximum(window, channels) => fed(Channelwise::maximum(window, channels)),
            PendingWork::Convolution(filters) => self.convolution(&filters, order),
            PendingWork::Grouped(filters, groups, bundle) => {
                let shape =
                    Shape { channels: input.access.shape.channels / groups * bundle, ..input.access.shape };
                let part = |filters: &Filters| Layer {
                    simd,
                    access: Access::whole(shape),
                    work: self.convolution(filters, order),
                    activation: Activation::NONE,
                };
                Work::Grouped(Grouped(Grouped::split(&filters, groups, bundle).iter().map(part).collect()))
            }
        };
        if matches!(work, Work::Winograd(_) | Work::Grouped(_)) {
            input = self.whole(input)?;
        }
        input.tensors.extend(residual);
        self.layer(input, work, activation)
    }

    fn convolution(&mut self, filters: &Filters, order: Order) -> Work {
        let total = |side: usize| self.winograd_values + filters.weights.len() / 9 * side * side;
        match Winograd::best_side(filters) {
            Some(side) if order == Order::Pixels && total(side) <= WINOGRAD_VALUES => {
                self.winograd_values = total(side);
                Work::Winograd(Winograd::new(self.simd, filters, side))
            }
            _ => Work::Direct(Direct::new(self.simd, filters, order)),
        }
    }

    pub fn rows(&mut self, work: RowWork, shape: &[usize], inputs: &[OutletId]) -> TractResult<OutletId> {
        let step = RowStep { simd: self.simd, shape: shape.to_vec(), work };
        Ok(self.wire(LayerOp::Rows(Arc::new(step)), inputs)?[0])
    }
}
