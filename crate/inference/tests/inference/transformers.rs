//! Each rewrite of a transformer, on seeded random graphs, against tract's own kernels. An image's channels stand for
//! a batch, its rows for tokens, and its columns for features.

use crate::graph::{int, ints};
use crate::network::{Map, Network, check};

impl Network {
    fn linear(&mut self, x: &Map, inputs: i64, outputs: i64) -> Map {
        let bound = (3.0 / inputs as f32).sqrt();
        let (weights, bias) =
            (self.between(&[inputs, outputs], -bound, bound), self.between(&[outputs], -1.0, 1.0));
        let product = self.apply("MatMul", x, &[&weights], &[]);
        if self.random.bool() { self.either_way("Add", &product, &bias) } else { product }
    }

    fn either_way(&mut self, operator: &str, x: &Map, other: &str) -> Map {
        match self.random.bool() {
            true => self.apply(operator, x, &[other], &[]),
            false => self.apply(operator, &Map { name: other.into(), ..*x }, &[&x.name], &[]),
        }
    }

    fn by(&mut self, operator: &str, x: &Map, value: f32) -> Map {
        let value = self.graph.floats(&[], || value);
        self.apply(operator, x, &[&value], &[])
    }

    /// As each exporter writes it. A `half` other than 0.5 makes something that only looks like it.
    fn gelu(&mut self, x: &Map, half: f32) -> Map {
        let root = std::f32::consts::SQRT_2;
        let scaled =
            if self.random.bool() { self.by("Div", x, root) } else { self.by("Mul", x, root.recip()) };
        let erf = self.apply("Erf", &scaled, &[], &[]);
        let gate = self.by("Add", &erf, 1.0);
        if self.random.u8(..3) == 0 {
            let product = self.either_way("Mul", x, &gate.name);
            return self.by("Mul", &product, half);
        }
        let (halved, other) = if self.random.bool() { (x, &gate) } else { (&gate, x) };
        let halved = self.by("Mul", halved, half);
        self.either_way("Mul", &halved, &other.name)
    }

    fn reshape(&mut self, x: &Map, shape: &[i64]) -> Map {
        let shape = self.graph.list(shape);
        self.apply("Reshape", x, &[&shape], &[])
    }

    fn turn(&mut self, x: &Map, order: &[i64]) -> Map {
        self.apply("Transpose", x, &[], &[ints("perm", order)])
    }

    fn slice(&mut self, x: &Map, axis: i64, [start, end]: [i64; 2]) -> Map {
        let [start, end, axis] = [start, end, axis].map(|number| self.graph.list(&[number]));
        self.apply("Slice", x, &[&start, &end, &axis], &[])
    }
}

#[test]
fn linear_layers_of_any_size() {
    for side in [2, 7, 8, 33, 67] {
        check(6, &[1, 3], side..=side, Some(&["Product"]), |net, x| {
            let outputs = net.random.i64(1..=40);
            vec![net.linear(&x, side, outputs)]
        });
    }
}

#[test]
fn gelu_and_a_residual_join_their_linear_layer_over_the_whole_range() {
    check(40, &[1, 3], 24..=24, Some(&["Product", "Product"]), |net, x| {
        let scale = net.pick(&[0.01, 1.0, 4.0, 1e4]);
        let x = net.by("Mul", &x, scale);
        let wide = net.linear(&x, 24, 40);
        let wide = net.gelu(&wide, 0.5);
        let y = net.linear(&wide, 40, 24);
        vec![net.either_way("Add", &y, &x.name), wide]
    });
}

#[test]
fn what_only_looks_like_gelu_or_is_used_twice_keeps_its_meaning() {
    check(30, &[2], 16..=16, None, |net, x| {
        let (y, half) = (net.linear(&x, 16, 16), net.pick(&[0.5, 0.4]));
        let z = net.gelu(&y, half);
        if half == 0.5 { vec![z, y] } else { vec![z] }
    });
}

#[test]
fn layer_norm_is_one_pass() {
    for width in [8, 24, 40] {
        check(6, &[1, 3], width..=width, Some(&["LayerNorm"]), |net, x| {
            let [scale, shift] = [(); 2].map(|()| net.between(&[width], -1.5, 1.5));
            let (x, inputs) = (net.by("Add", &x, 30.0), net.random.usize(1..=2));
            vec![net.apply("LayerNormalization", &x, &[&*scale, &shift][..inputs], &[])]
        });
    }
}

#[test]
fn attention_copies_nothing_until_its_heads_are_joined() {
    let layers = ["Product", "Product", "Softmax", "Product", "Rearrange", "Product"];
    for tokens in [5, 16, 49] {
        check(6, &[2], tokens..=tokens, Some(&layers), |net, x| {
            let (heads, size) = (net.random.i64(2..=3), net.pick(&[3, 8, 20]));
            let all = net.linear(&x, tokens, 3 * heads * size);
            let all = net.reshape(&all, &[2, tokens, 3, heads, size]);
            let all = net.turn(&all, &[2, 0, 3, 1, 4]);
            let [query, key, value] = [0, 1, 2].map(|at| {
                let own = net.slice(&all, 0, [at, at + 1]);
                net.reshape(&own, &[2, heads, tokens, size])
            });
            let sharpness = net.pick(&[0.3, 8.0]);
            let (query, key) = (net.by("Mul", &query, sharpness), net.turn(&key, &[0, 1, 3, 2]));
            let weights = net.apply("MatMul", &query, &[&key.name], &[]);
            let weights = net.apply("Softmax", &weights, &[], &[int("axis", -1)]);
            let mixed = net.apply("MatMul", &weights, &[&value.name], &[]);
            let mixed = net.turn(&mixed, &[0, 2, 1, 3]);
            let mixed = net.reshape(&mixed, &[2, tokens, heads * size]);
            vec![net.linear(&mixed, heads * size, 8)]
        });
    }
}

#[test]
fn any_turns_slices_and_reshapes() {
    check(150, &[8], 6..=6, None, |net, image| {
        let mut x = if net.random.bool() { net.pointwise(&image, 8) } else { image };
        let (mut shape, mut outputs) = (vec![1, 8, 6, 6], Vec::new());
        for _ in 0..6 {
            let axis = net.random.usize(..4);
            x = match net.random.u8(..6) {
                0 | 1 => {
                    let mut order = [0, 1, 2, 3];
                    net.random.shuffle(&mut order);
                    shape = order.iter().map(|&axis| shape[axis as usize]).collect();
                    net.turn(&x, &order)
                }
                2 if shape[axis] > 2 => {
                    let (start, length) = (net.random.i64(0..2), shape[axis]);
                    shape[axis] -= 2;
                    net.slice(&x, axis as i64 - 4, [start - length, start + length - 2])
                }
                3 => {
                    net.random.shuffle(&mut shape);
                    net.reshape(&x, &shape)
                }
                4 => {
                    let turned = net.turn(&x, &[0, 1, 3, 2]);
                    outputs.push(net.apply("MatMul", &x, &[&turned.name], &[]));
                    x
                }
                _ => net.by("Mul", &x, -1.5),
            };
        }
        outputs.push(x);
        outputs
    });
}
