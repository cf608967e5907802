//! Builds random networks, and compares our kernels with tract's on them.

use std::ops::RangeInclusive;

use cxr_inference::{Kernels, Model};
use fastrand::Rng;

use crate::case::difference;
use crate::graph::{Graph, int, ints, text};

/// A tensor of one image.
#[derive(Clone)]
pub struct Map {
    pub name: String,
    pub channels: i64,
}

pub struct Network {
    pub graph: Graph,
    pub random: Rng,
}

impl Network {
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *self.random.choice(options).unwrap()
    }

    pub fn channels(&mut self) -> i64 {
        8 * self.random.i64(1..=5)
    }

    pub fn between(&mut self, shape: &[i64], low: f32, high: f32) -> String {
        self.graph.floats(shape, || low + (high - low) * self.random.f32())
    }

    pub fn apply(&mut self, operator: &str, x: &Map, others: &[&str], fields: &[Vec<u8>]) -> Map {
        Map { name: self.graph.step(operator, &[&[&*x.name], others].concat(), fields), ..*x }
    }

    pub fn convolve(
        &mut self,
        x: &Map,
        channels: i64,
        group: i64,
        taps: [i64; 2],
        fields: &[Vec<u8>],
    ) -> Map {
        let bound = (3.0 / (x.channels / group * taps[0] * taps[1]) as f32).sqrt();
        let mut inputs = vec![self.between(&[channels, x.channels / group, taps[0], taps[1]], -bound, bound)];
        if self.random.bool() {
            inputs.push(self.between(&[channels], -0.5, 0.5));
        }
        let inputs: Vec<_> = inputs.iter().map(String::as_str).collect();
        Map { channels, ..self.apply("Conv", x, &inputs, &[fields, &[int("group", group)]].concat()) }
    }

    pub fn pointwise(&mut self, x: &Map, channels: i64) -> Map {
        self.convolve(x, channels, 1, [1, 1], &[])
    }

    /// Any window of up to 7 values a side, with any stride and padding.
    pub fn window(&mut self) -> ([i64; 2], Vec<Vec<u8>>) {
        let axes =
            [(); 2].map(|()| self.pick(&[(1, 1), (2, 1), (3, 1), (3, 1), (3, 2), (4, 2), (5, 1), (7, 1)]));
        let taps = axes.map(|(taps, _)| taps);
        let strides = [(); 2].map(|()| self.pick(&[1, 1, 2, 2, 3]));
        let pads = [0, 1, 0, 1].map(|axis| self.random.i64(0..taps[axis]));
        let padding = match self.random.u8(..6) {
            0 => text("auto_pad", self.pick(&["SAME_UPPER", "SAME_LOWER", "VALID"])),
            _ => ints("pads", &pads),
        };
        let dilations = ints("dilations", &axes.map(|(_, dilation)| dilation));
        (taps, vec![ints("kernel_shape", &taps), ints("strides", &strides), dilations, padding])
    }

    pub fn batch_norm(&mut self, x: &Map) -> Map {
        let [scale, shift, mean, variance] = [(-1.5, 1.5), (-0.5, 0.5), (-0.5, 0.5), (0.3, 2.0)]
            .map(|(low, high)| self.between(&[x.channels], low, high));
        self.apply("BatchNormalization", x, &[&scale, &shift, &mean, &variance], &[])
    }

    /// Arithmetic with a constant for each channel, or one for all, on either side.
    pub fn arithmetic(&mut self, x: &Map) -> Map {
        let (operator, channels) = (self.pick(&["Add", "Sub", "Mul", "Div"]), self.pick(&[1, x.channels]));
        let constant = Map { name: self.between(&[channels, 1, 1], 0.5, 2.0), ..*x };
        let (left, right) =
            if operator != "Div" && self.random.bool() { (&constant, x) } else { (x, &constant) };
        self.apply(operator, left, &[&right.name], &[])
    }

    pub fn clamp(&mut self, x: &Map) -> Map {
        if self.random.bool() {
            return self.apply("Relu", x, &[], &[]);
        }
        let (low, high) = (self.between(&[], -1.0, 0.2), self.between(&[], 0.3, 1.5));
        self.apply("Clip", x, &[&low, &high], &[])
    }

    pub fn silu(&mut self, x: &Map) -> Map {
        let gate = self.apply("Sigmoid", x, &[], &[]);
        self.apply("Mul", x, &[&gate.name], &[])
    }

    pub fn activation(&mut self, x: &Map) -> Map {
        match self.random.u8(..3) {
            0 => x.clone(),
            1 => self.clamp(x),
            _ => self.silu(x),
        }
    }

    pub fn concatenate(&mut self, a: &Map, b: &Map) -> Map {
        Map { channels: a.channels + b.channels, ..self.apply("Concat", a, &[&b.name], &[int("axis", 1)]) }
    }

    pub fn halve(&mut self, operator: &str, x: &Map) -> Map {
        self.apply(operator, x, &[], &[ints("kernel_shape", &[2, 2]), ints("strides", &[2, 2])])
    }
}

/// Builds graphs on random images, and compares the results. If `layers` are given, they must be our
/// layers in the rewritten graph, in order: proof that the rewrite took place.
pub fn check(
    rounds: u64,
    channels: &[i64],
    sizes: RangeInclusive<i64>,
    layers: Option<&[&str]>,
    build: impl Fn(&mut Network, Map) -> Vec<Map>,
) {
    for seed in 0..rounds {
        let mut random = Rng::with_seed(seed);
        let shape = [*random.choice(channels).unwrap(), random.i64(sizes.clone()), random.i64(sizes.clone())];
        let image: Vec<_> = (0..shape.iter().product()).map(|_: i64| 4.0 * random.f32() - 2.0).collect();
        let mut network = Network { graph: Graph::new(&[&[1], &shape[..]].concat()), random };
        let outputs = build(&mut network, Map { name: "image".into(), channels: shape[0] });
        let onnx = network.graph.file(&outputs.iter().map(|map| &*map.name).collect::<Vec<_>>());
        let load = |kernels| {
            let model = Model::load_with(kernels, &onnx, &[], shape.map(|size| size as usize));
            model.unwrap_or_else(|error| panic!("seed {seed}, {kernels:?}: {error}"))
        };
        let expected = load(Kernels::Tract).run(&image).unwrap();
        for kernels in [Kernels::Fastest, Kernels::Portable] {
            let model = load(kernels);
            let (difference, steps) = (difference(&model.run(&image).unwrap(), &expected), model.steps());
            assert!(difference <= 1e-4, "seed {seed}, {kernels:?}: {difference} through {steps:?}");
            let ours: Vec<_> = steps.iter().filter_map(|step| step.strip_prefix("cxr.")).collect();
            assert!(layers.is_none_or(|layers| ours == layers), "seed {seed}: {steps:?}");
        }
    }
}
