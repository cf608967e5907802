//! Writes small ONNX files, by the field numbers of `onnx.proto`.

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

pub fn number(field: u64, value: i64) -> Vec<u8> {
    [varint(field << 3), varint(value as u64)].concat()
}

pub fn numbers(field: u64, values: &[i64]) -> Vec<u8> {
    values.iter().flat_map(|&value| number(field, value)).collect()
}

pub fn record(field: u64, content: impl AsRef<[u8]>) -> Vec<u8> {
    let content = content.as_ref();
    [&varint(field << 3 | 2), &varint(content.len() as u64), content].concat()
}

pub const FLOAT: i64 = 1;
const INT64: i64 = 7;

/// Attributes, as fields of a node.
pub fn int(name: &str, value: i64) -> Vec<u8> {
    record(5, [record(1, name), number(20, 2), number(3, value)].concat())
}

pub fn ints(name: &str, values: &[i64]) -> Vec<u8> {
    record(5, [record(1, name), number(20, 7), numbers(8, values)].concat())
}

pub fn text(name: &str, value: &str) -> Vec<u8> {
    record(5, [record(1, name), number(20, 3), record(4, value)].concat())
}

pub fn branch(name: &str, graph: Vec<u8>) -> Vec<u8> {
    record(5, [record(1, name), number(20, 5), record(6, graph)].concat())
}

pub fn domain(name: &str) -> Vec<u8> {
    record(7, name)
}

#[derive(Default)]
pub struct Graph {
    fields: Vec<u8>,
}

impl Graph {
    /// A graph with one input, `image`.
    pub fn new(shape: &[i64]) -> Self {
        let mut graph = Self::default();
        graph.input("image", FLOAT, shape);
        graph
    }

    pub fn input(&mut self, name: &str, element: i64, shape: &[i64]) {
        let axes: Vec<_> = shape.iter().flat_map(|&size| record(1, number(1, size))).collect();
        let tensor = record(1, [number(1, element), record(2, axes)].concat());
        self.fields.extend(record(11, [record(1, name), record(2, tensor)].concat()));
    }

    fn fresh_name(&self) -> String {
        format!("v{}", self.fields.len())
    }

    /// A stored tensor, whose `content` is further fields of its message.
    pub fn tensor(&mut self, element: i64, shape: &[i64], content: Vec<u8>) -> String {
        let name = self.fresh_name();
        self.fields
            .extend(record(5, [numbers(1, shape), number(2, element), record(8, &name), content].concat()));
        name
    }

    pub fn floats(&mut self, shape: &[i64], mut value: impl FnMut() -> f32) -> String {
        let bytes: Vec<_> = (0..shape.iter().product()).flat_map(|_: i64| value().to_le_bytes()).collect();
        self.tensor(FLOAT, shape, record(9, bytes))
    }

    pub fn list(&mut self, values: &[i64]) -> String {
        self.tensor(INT64, &[values.len() as i64], numbers(7, values))
    }

    pub fn integer(&mut self, value: i64) -> String {
        self.tensor(INT64, &[], number(7, value))
    }

    /// Adds a step, and returns the name of its result.
    pub fn step(&mut self, operator: &str, inputs: &[&str], fields: &[Vec<u8>]) -> String {
        let name = self.fresh_name();
        let inputs = inputs.iter().flat_map(|input| record(1, input)).collect();
        self.fields
            .extend(record(1, [inputs, record(2, &name), record(4, operator), fields.concat()].concat()));
        name
    }

    pub fn message(&self, outputs: &[&str]) -> Vec<u8> {
        self.fields
            .iter()
            .copied()
            .chain(outputs.iter().flat_map(|name| record(12, record(1, name))))
            .collect()
    }

    pub fn file(&self, outputs: &[&str]) -> Vec<u8> {
        [number(1, 8), record(7, self.message(outputs)), record(8, number(2, 19))].concat()
    }
}
