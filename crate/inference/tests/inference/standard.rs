//! Every operator against the ONNX standard: a step may be refused, but must never give other numbers.

use cxr_inference::Kernels;

use crate::oracle::{Tally, cases};

/// Operators of which no case may be refused.
const EVERYDAY: &str = "Add AveragePool Clip Concat Conv Div Erf Flatten Gather Gelu GlobalAveragePool HardSigmoid \
    HardSwish InstanceNormalization LayerNormalization LogSoftmax MaxPool Mul QLinearConv QLinearMatMul ReduceMean \
    Relu Reshape Sigmoid Slice Softmax Split Sqrt Sub Transpose Where";

#[test]
fn each_operator_is_right_or_refused() {
    let mut tally = Tally::default();
    for case in cases("models_standard", &[]) {
        // The standard's own tolerance: some of its answers have four digits.
        tally.add(&case, 1e-3, || case.load(Kernels::Fastest));
    }
    tally.print("The standard's cases");
    assert_eq!(tally.wrong, [""; 0]);
    assert!(tally.right >= 2131, "fewer are right than before");
    for operator in EVERYDAY.split(' ') {
        assert_eq!(tally.refused.get(operator), None, "{operator}");
    }
}
