//! Each rewrite of a convolutional network, on seeded random graphs, against tract's own kernels.

use crate::graph::{int, ints};
use crate::network::check;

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
fn grouped_convolutions_of_any_width_and_window() {
    check(40, &[32, 48], 10..=15, Some(&["Grouped"]), |net, x| {
        let (groups, (taps, window)) = (x.channels / net.pick(&[2, 4, 8, 16]), net.window());
        let y = match net.random.bool() {
            true => net.convolve(&x, 2 * x.channels, groups, taps, &window),
            false => {
                let y = net.convolve(&x, x.channels, groups, [3, 3], &[ints("pads", &[1; 4])]);
                let y = net.batch_norm(&y);
                net.apply("Add", &y, &[&x.name], &[])
            }
        };
        vec![net.activation(&y)]
    });
}

#[test]
fn hard_swish_joins_its_convolution_and_a_mean_is_a_sum() {
    check(10, MAPS, 2..=12, Some(&["Convolution", "Sum", "Copy"]), |net, x| {
        let x = net.pointwise(&x, 16);
        let (x, axes) = (net.apply("HardSwish", &x, &[], &[]), net.graph.list(&[2, 3]));
        vec![net.apply("ReduceMean", &x, &[&axes], &[])]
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
