//! Files that must be refused, in words that say why.

use cxr_inference::{Kernels, Model, ModelError, inspect, limits};

use crate::case::{Case, fixtures};
use crate::graph::{FLOAT, Graph, branch, domain, int, ints, number, record};

const IMAGE: [i64; 4] = [1, 1, 8, 8];

fn refusal(onnx: &[u8]) -> String {
    Model::load(onnx, &[], [1, 8, 8]).unwrap_err().to_string()
}

fn assert_refused(words: &str, build: impl FnOnce(&mut Graph) -> String) {
    let mut graph = Graph::new(&IMAGE);
    let output = build(&mut graph);
    let message = refusal(&graph.file(&[&output]));
    assert!(message.contains(words), "{message}");
}

#[test]
fn other_files_are_named() {
    for (bytes, words) in [
        (&b""[..], "the file is empty"),
        (b"id,score\na,0.5\n", "not a readable ONNX model"),
        (b"PK\x03\x04\0\0\x08\x08", "PyTorch or Keras checkpoint"),
        (b"\x80\x02\x8a\x0al\xfc\x9cF", "torch.onnx.export"),
        (b"\x89HDF\r\n\x1a\n", "tf2onnx"),
        (b"\x40\0\0\0\0\0\0\0{\"weight\":", "safetensors"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ] {
        assert!(refusal(bytes).contains(words), "{}", refusal(bytes));
    }
}

#[test]
fn all_unsupported_operators_are_listed_with_a_way_forward() {
    let mut graph = Graph::new(&IMAGE);
    let mut inner = Graph::default();
    let hidden = inner.step("RoiAlign", &["image"], &[]);
    graph.step("If", &["image"], &[branch("then_branch", inner.message(&[&hidden]))]);
    graph.step("Loop", &["image"], &[]);
    graph.step("Loop", &["image"], &[]);
    graph.step("RandomNormalLike", &["image"], &[]);
    graph.step("BatchNormalization", &["image"], &[int("training_mode", 1)]);
    // tract would run these two as the standard operators of the same names.
    graph.step("Conv", &["image"], &[domain("com.microsoft.nchwc")]);
    graph.step("Relu", &["image"], &[domain("org.example")]);
    let onnx = graph.file(&["image"]);
    let expected = [
        ("BatchNormalization", 1, "model.eval()"),
        ("Loop", 2, "tracing"),
        ("RandomNormalLike", 1, "random numbers"),
        ("RoiAlign", 1, "class scores"),
        ("com.microsoft.nchwc.Conv", 1, "optimiser"),
        ("org.example.Relu", 1, "custom code"),
    ];
    let found = inspect(&onnx).unwrap().unsupported;
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for (found, (operator, count, advice)) in found.iter().zip(expected) {
        assert!(
            found.operator == operator && found.count == count && found.advice.contains(advice),
            "{found:?}"
        );
        assert!(refusal(&onnx).contains(operator));
    }
}

#[test]
fn a_model_takes_one_image() {
    assert_refused("takes 2 inputs \"image\", \"tokens\"", |graph| {
        graph.input("tokens", 7, &[1, 77]);
        "image".into()
    });
    assert!(refusal(&Graph::new(&[1, 64]).file(&["image"])).contains("has 2 axes"));
    assert!(refusal(&Graph::new(&IMAGE).file(&[])).contains("no output"));
}

#[test]
fn the_tensor_must_suit_the_model() {
    let case = Case::fixture("open-size");
    let message = Model::load(&case.onnx, &[], [3, 32, 32]).unwrap_err().to_string();
    assert!(message.contains("1 x any x any, but the preprocessing makes 3 x 32 x 32"), "{message}");
    let model = case.load(Kernels::Fastest).unwrap();
    assert!(matches!(model.run(&[0.0; 5]), Err(ModelError::WrongShape { .. })));
    let model = Case::fixture("uint8").load(Kernels::Fastest).unwrap();
    for value in [0.5, -1.0, 256.0, f32::NAN] {
        assert_eq!(model.run(&[value; 32 * 32]), Err(ModelError::NotGreyLevels));
    }
}

#[test]
fn a_failing_step_is_named_in_our_words() {
    assert_refused("(MatMul) cannot be computed for an input of 1 x 8 x 8", |graph| {
        let weights = graph.floats(&[9, 2], || 1.0);
        graph.step("MatMul", &["image", &weights], &[])
    });
    for fields in [ints("strides", &[0, 1]), ints("pads", &[1]), ints("dilations", &[9, 9])] {
        assert_refused("(MaxPool)", |graph| {
            graph.step("MaxPool", &["image"], &[ints("kernel_shape", &[2, 2]), fields])
        });
    }
    assert_refused("(Transpose)", |graph| {
        graph.step("Transpose", &["image"], &[ints("perm", &[0, 1, 1, 2])])
    });
    assert_refused("(Softmax)", |graph| graph.step("Softmax", &["image"], &[int("axis", 4)]));
    assert_refused("\"nothing\" is used before", |graph| graph.step("Relu", &["nothing"], &[]));
}

/// TorchScript exports `y[mask] = f(x[mask])` so if the example image selects exactly one value.
#[test]
fn a_mask_that_fits_only_some_images_is_named() {
    let (mut graph, mut limits) = (Graph::new(&[1, 1, 1, 3]), [0.5, -0.5, -0.5].into_iter());
    let limits = graph.floats(&[3], || limits.next().unwrap());
    let mask = graph.step("Less", &["image", &limits], &[]);
    let places = graph.step("NonZero", &[&mask], &[]);
    let (places, scalar) = (graph.step("Transpose", &[&places], &[]), graph.list(&[]));
    let chosen = graph.step("GatherND", &["image", &places], &[]);
    let single = graph.step("Reshape", &[&chosen, &scalar], &[]);
    for (output, words) in
        [(single, "(Reshape) cannot be computed for this image"), (chosen, "depends on the image")]
    {
        let model = Model::load(&graph.file(&[&output]), &[], [1, 1, 3]).unwrap();
        assert_eq!(model.run(&[1.0, -2.0, 3.0]).unwrap()[0].values, [-2.0]);
        for image in [[1.0; 3], [-1.0; 3]] {
            let message = model.run(&image).unwrap_err().to_string();
            assert!(message.contains(words), "{message}");
        }
    }
}

#[test]
fn weight_files_are_asked_for_by_name_and_checked() {
    let case = Case::fixture("separate");
    let weights = std::fs::read(fixtures().join("separate.weights")).unwrap();
    let load = |files: &[(&str, &[u8])]| Model::load(&case.onnx, files, case.shape).unwrap_err();
    assert_eq!(load(&[("other", &weights)]), ModelError::MissingWeights(vec!["separate.weights".into()]));
    assert!(load(&[("separate.weights", &weights[1..])]).to_string().contains("is cut short"));
    for location in ["../weights", "/weights", "a/../../weights", "..\\weights", "C:weights", ""] {
        assert_refused("outside the model's folder", |graph| {
            let place = record(13, [record(1, "location"), record(2, location)].concat());
            graph.tensor(FLOAT, &[1], [place, number(14, 1)].concat())
        });
    }
}

/// Each of these would take terabytes, so a test that ends has refused them in time.
#[test]
fn huge_tensors_are_refused_before_they_are_made() {
    const HUGE: i64 = 1 << 20;
    let limit = &format!("limit of {} values", limits::TENSOR_VALUES);
    assert!(refusal(&Graph::new(&[1, 1, HUGE, HUGE]).file(&["image"])).contains(limit));
    let open = Graph::new(&[-1; 4]).file(&["image"]);
    assert!(Model::load(&open, &[], [3, usize::MAX, 9]).unwrap_err().to_string().contains(limit));
    assert_refused(limit, |graph| graph.tensor(FLOAT, &[HUGE, HUGE], record(9, [0; 4])));
    assert_refused("does not hold the values", |graph| graph.tensor(FLOAT, &[HUGE], record(9, [0; 4])));
    for is_constant in [true, false] {
        for operator in ["Expand", "Tile"] {
            assert_refused(limit, |graph| {
                let start = if is_constant { graph.floats(&IMAGE, || 1.0) } else { "image".into() };
                let sizes = graph.list(&[HUGE, HUGE, 8, 8]);
                graph.step(operator, &[&start, &sizes], &[])
            });
        }
    }
    assert_refused(limit, |graph| {
        let shape = graph.list(&[HUGE, HUGE]);
        graph.step("ConstantOfShape", &[&shape], &[])
    });
    assert_refused(limit, |graph| {
        let [start, end, step] = [0, HUGE * HUGE, 1].map(|value| graph.integer(value));
        graph.step("Range", &[&start, &end, &step], &[])
    });
    assert_refused(limit, |graph| {
        let (row, column) = (graph.floats(&[1, HUGE / 2], || 1.0), graph.floats(&[HUGE / 2, 1], || 2.0));
        graph.step("Add", &[&row, &column], &[])
    });
    assert_refused(limit, |graph| {
        let sizes = graph.list(&[1, 1, HUGE, HUGE]);
        graph.step("Resize", &["image", "", "", &sizes], &[])
    });
    assert_refused(limit, |graph| {
        let pads = graph.list(&[10_000; 8]);
        graph.step("Pad", &["image", &pads], &[])
    });
}

#[test]
fn many_large_tensors_at_once_are_refused() {
    assert_refused("the memory for one image", |graph| {
        let sizes = graph.list(&[1 << 20, 1, 8, 8]);
        let large: Vec<_> = (0..40).map(|_| graph.step("Expand", &["image", &sizes], &[])).collect();
        let all = large.iter().rev().fold(String::from("image"), |sum, x| graph.step("Add", &[x, &sum], &[]));
        large.iter().fold(all, |sum, x| graph.step("Mul", &[&sum, x], &[]))
    });
}

#[test]
fn deep_or_endless_files_are_refused_before_decoding() {
    let nested = (0..2000).fold(Vec::new(), |inner, _| record(1, branch("then_branch", inner)));
    assert!(refusal(&record(7, nested)).contains("nesting"));
    assert!(refusal(&record(7, record(1, "").repeat(limits::OPERATORS + 1))).contains("number of operators"));
    assert!(
        refusal(&record(7, record(1, record(5, "").repeat(limits::RECORDS)))).contains("number of records")
    );
    assert!(refusal(&Graph::new(&[1000, 1, 8, 8]).file(&["image"])).contains("fixed batch"));
}
