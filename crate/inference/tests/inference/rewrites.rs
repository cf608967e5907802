//! Each rewrite, on seeded random graphs, against tract's own kernels.

use std::ops::RangeInclusive;

use cxr_inference::{Kernels, Model};
use fastrand::Rng;

use crate::case::difference;
use crate::graph::{Graph, int, ints, text};

/// A tensor of one image.
#[derive(Clone)]
struct Map {
    name: String,
    channels: i64,
}

struct Network {
    graph: Graph,
    random: Rng,
}

impl Network {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *self.random.choice(options).unwrap()
    }

    fn channels(&mut self) -> i64 {
        8 * self.random.i64(1..=5)
    }

    fn between(&mut self, shape: &[i64], low: f32, high: f32) -> String {
        self.graph.floats(shape, || low + (high - low) * self.random.f32())
    }

    fn apply(&mut self, operator: &str, x: &Map, others: &[&str], fields: &[Vec<u8>]) -> Map {
        Map { name: self.graph.step(operator, &[&[&*x.name], others].concat(), fields), ..*x }
    }

    fn convolve(&mut self, x: &Map, channels: i64, group: i64, taps: [i64; 2], fields: &[Vec<u8>]) -> Map {
        let bound = (3.0 / (x.channels / group * taps[0] * taps[1]) as f32).sqrt();
        let mut inputs = vec![self.between(&[channels, x.channels / group, taps[0], taps[1]], -bound, bound)];
        if self.random.bool() {
            inputs.push(self.between(&[channels], -0.5, 0.5));
        }
        let inputs: Vec<_> = inputs.iter().map(String::as_str).collect();
        Map { channels, ..self.apply("Conv", x, &inputs, &[fields, &[int("group", group)]].concat()) }
    }

    fn pointwise(&mut self, x: &Map, channels: i64) -> Map {
        self.convolve(x, channels, 1, [1, 1], &[])
    }

    /// Any window of up to 7 values a side, with any stride and padding.
    fn window(&mut self) -> ([i64; 2], Vec<Vec<u8>>) {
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

    fn batch_norm(&mut self, x: &Map) -> Map {
        let [scale, shift, mean, variance] = [(-1.5, 1.5), (-0.5, 0.5), (-0.5, 0.5), (0.3, 2.0)]
            .map(|(low, high)| self.between(&[x.channels], low, high));
        self.apply("BatchNormalization", x, &[&scale, &shift, &mean, &variance], &[])
    }

    /// Arithmetic with a constant for each channel, or one for all, on either side.
    fn arithmetic(&mut self, x: &Map) -> Map {
        let (operator, channels) = (self.pick(&["Add", "Sub", "Mul", "Div"]), self.pick(&[1, x.channels]));
        let constant = Map { name: self.between(&[channels, 1, 1], 0.5, 2.0), ..*x };
        let (left, right) =
            if operator != "Div" && self.random.bool() { (&constant, x) } else { (x, &constant) };
        self.apply(operator, left, &[&right.name], &[])
    }

    fn clamp(&mut self, x: &Map) -> Map {
        if self.random.bool() {
            return self.apply("Relu", x, &[], &[]);
        }
        let (low, high) = (self.between(&[], -1.0, 0.2), self.between(&[], 0.3, 1.5));
        self.apply("Clip", x, &[&low, &high], &[])
    }

    fn silu(&mut self, x: &Map) -> Map {
        let gate = self.apply("Sigmoid", x, &[], &[]);
        self.apply("Mul", x, &[&gate.name], &[])
    }

    fn activation(&mut self, x: &Map) -> Map {
        match self.random.u8(..3) {
            0 => x.clone(),
            1 => self.clamp(x),
            _ => self.silu(x),
        }
    }

    fn concatenate(&mut self, a: &Map, b: &Map) -> Map {
        Map { channels: a.channels + b.channels, ..self.apply("Concat", a, &[&b.name], &[int("axis", 1)]) }
    }

    fn halve(&mut self, operator: &str, x: &Map) -> Map {
        self.apply(operator, x, &[], &[ints("kernel_shape", &[2, 2]), ints("strides", &[2, 2])])
    }
}

/// Builds graphs on random images, and compares the results. If `layers` are given, they must be our
/// layers in the rewritten graph, in order: proof that the rewrite took place.
fn check(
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

const MAPS: &[i64] = &[8, 16, 24, 40];

#[test]
fn convolutions_of_any_window() {
    for (inputs, layer) in [(&[1, 3, 5][..], "ImageConvolution"), (&[8], "Convolution")] {
        check(60, inputs, 10..=19, Some(&[layer]), |net, x| {
            let ((taps, window), channels) = (net.window(), net.pick(&[8, 16, 24]));
            let is_3x3 = taps == [3, 3] && window[1] == ints("strides", &[1, 1]);
            let x = if is_3x3 {
                net.pointwise(&x, channels)
            } else {
                net.convolve(&x, channels, 1, taps, &window)
            };
            vec![net.activation(&x)]
        });
    }
}

#[test]
fn winograd_with_both_tiles_and_any_padding() {
    for (inputs, sizes) in [(&[32, 40][..], 7..=29), (&[136], 3..=5)] {
        check(16, inputs, sizes, Some(&["Winograd"]), |net, x| {
            let (pads, channels) = ([(); 4].map(|()| net.random.i64(1..=2)), x.channels + net.pick(&[0, 8]));
            let x = net.convolve(&x, channels, 1, [3, 3], &[ints("pads", &pads)]);
            vec![net.activation(&x)]
        });
    }
    check(4, &[32], 14..=22, Some(&["Winograd"]), |net, x| vec![net.convolve(&x, 32, 1, [3, 3], &[])]);
}

#[test]
fn depthwise_convolutions_of_any_window() {
    check(100, MAPS, 10..=19, Some(&["Channelwise"]), |net, x| {
        let (taps, window) = net.window();
        let x = net.convolve(&x, x.channels, x.channels, taps, &window);
        vec![net.activation(&x)]
    });
}

#[test]
fn max_pools_of_any_window() {
    check(60, MAPS, 10..=19, Some(&["Channelwise"]), |net, x| {
        let (mut window, ceil) = (net.window().1, net.random.i64(0..=1));
        window.push(int("ceil_mode", ceil));
        vec![net.apply("MaxPool", &x, &[], &window)]
    });
}

#[test]
fn average_pools_of_any_window_and_divisor() {
    check(100, MAPS, 10..=19, None, |net, x| {
        let (x, mut window) = (net.pointwise(&x, 16), net.window().1);
        window.extend(["ceil_mode", "count_include_pad"].map(|name| int(name, net.random.i64(0..=1))));
        vec![net.apply("AveragePool", &x, &[], &window)]
    });
}

#[test]
fn an_average_goes_before_its_pointwise_convolution() {
    check(10, MAPS, 4..=13, Some(&["Channelwise", "Convolution"]), |net, x| {
        let x = net.pointwise(&x, 16);
        vec![net.halve("AveragePool", &x)]
    });
}

#[test]
fn batch_norm_arithmetic_residual_and_activation_join_their_convolution() {
    for (taps, layer) in [(1, "Convolution"), (3, "Winograd"), (5, "Channelwise")] {
        check(16, &[32, 40], 11..=23, Some(&[layer]), |net, x| {
            let group = if taps == 5 { x.channels } else { 1 };
            let y = net.convolve(&x, x.channels, group, [taps; 2], &[ints("pads", &[taps / 2; 4])]);
            let y = net.batch_norm(&y);
            let y = net.arithmetic(&y);
            let y = if net.random.bool() {
                net.apply("Add", &x, &[&y.name], &[])
            } else {
                net.apply("Add", &y, &[&x.name], &[])
            };
            vec![net.activation(&y)]
        });
    }
}

#[test]
fn dense_blocks_are_never_concatenated() {
    let layers = ["Convolution", "Convolution", "Convolution", "Convolution", "Sum"];
    check(16, MAPS, 2..=12, Some(&layers), |net, x| {
        let mut all = net.pointwise(&x, 16);
        for _ in 0..3 {
            let (x, growth) = (net.batch_norm(&all), net.channels());
            let x = net.clamp(&x);
            let x = net.pointwise(&x, growth);
            all = net.concatenate(&all, &x);
        }
        let x = net.batch_norm(&all);
        vec![net.apply("GlobalAveragePool", &x, &[], &[])]
    });
}

#[test]
fn a_gate_is_applied_as_the_next_convolution_reads() {
    check(10, MAPS, 2..=12, Some(&["Convolution", "Sum", "Convolution"]), |net, x| {
        let channels = net.channels();
        let x = net.pointwise(&x, channels);
        let gate = net.apply("GlobalAveragePool", &x, &[], &[]);
        let gate = net.pointwise(&gate, channels);
        let gate = net.apply("Sigmoid", &gate, &[], &[]);
        let x = net.apply("Mul", &gate, &[&x.name], &[]);
        vec![net.pointwise(&x, 16)]
    });
}

#[test]
fn a_large_convolution_feeds_its_window_row_by_row() {
    check(16, &[3, 8], 42..=50, Some(&["Chain"]), |net, x| {
        let x = net.pointwise(&x, 40);
        let (x, (taps, window)) = (net.activation(&x), net.window());
        let x = if net.random.bool() {
            net.convolve(&x, 40, 40, taps, &window)
        } else {
            net.apply("MaxPool", &x, &[], &window)
        };
        vec![net.activation(&x)]
    });
}

#[test]
fn a_border_of_zeros_joins_its_convolution() {
    check(30, &[3, 8, 32], 10..=14, None, |net, x| {
        let [top, left, bottom, right] = [(); 4].map(|()| net.random.i64(0..=3));
        let (pads, value) =
            (net.graph.list(&[0, 0, top, left, 0, 0, bottom, right]), net.pick(&[0.0, 0.0, 1.0]));
        let value = net.graph.floats(&[], || value);
        let (x, (taps, window)) = (net.apply("Pad", &x, &[&pads, &value], &[]), net.window());
        vec![net.convolve(&x, 32, 1, taps, &window), net.convolve(&x, 32, 1, [3, 3], &[])]
    });
}

#[test]
fn silu_holds_over_the_whole_range() {
    check(8, &[8], 8..=8, Some(&["Convolution"]), |net, x| {
        let (x, scale) = (net.pointwise(&x, 8), net.pick(&[0.01, 3.0, 100.0, 1e20]));
        let scale = net.graph.floats(&[], || scale);
        let x = net.apply("Mul", &x, &[&scale], &[]);
        vec![net.silu(&x)]
    });
}

/// Any step after any other, with shared tensors, several outputs, and operators that stay tract's.
#[test]
fn tangled_graphs() {
    check(150, &[3, 8, 16], 5..=9, None, |net, image| {
        let mut maps = vec![net.pointwise(&image, 16)];
        for _ in 0..10 {
            let other = net.random.choice(&maps).unwrap().clone();
            let x = if net.random.u8(..4) == 0 { other.clone() } else { maps.last().unwrap().clone() };
            let same = [ints("kernel_shape", &[3, 3]), ints("pads", &[1; 4])];
            let channels = net.pick(&[12, 16, 16, 32]);
            maps.push(match net.random.u8(..14) {
                0 => net.pointwise(&x, channels),
                1 => net.convolve(&x, channels, 1, [3, 3], &same),
                2 => net.convolve(&x, x.channels, x.channels, [3, 3], &same),
                3 => net.convolve(&x, channels, 2, [3, 3], &same),
                4 => net.apply("MaxPool", &x, &[], &same),
                5 => net.batch_norm(&x),
                6 => net.arithmetic(&x),
                7 => net.clamp(&x),
                8 => net.silu(&x),
                9 => {
                    let operator = net.pick(&["Identity", "LeakyRelu"]);
                    net.apply(operator, &x, &[], &[])
                }
                10 => {
                    let gate = net.apply("GlobalAveragePool", &x, &[], &[]);
                    let gate = net.activation(&gate);
                    net.apply("Mul", &x, &[&gate.name], &[])
                }
                11 | 12 if x.channels == other.channels => net.apply("Add", &x, &[&other.name], &[]),
                _ if x.channels + other.channels <= 96 => net.concatenate(&x, &other),
                _ => net.pointwise(&x, 16),
            });
        }
        vec![maps[10].clone(), maps[net.random.usize(..10)].clone()]
    });
}
