//! A walk over the protobuf bytes that allocates nothing.
//!
//! Two bytes in the file can become hundreds in memory, so the limits are applied before decoding.

use crate::error::ModelError;
use crate::limits;

/// The ONNX messages that hold lists or other messages.
#[derive(Clone, Copy, PartialEq)]
enum Message {
    Model,
    Training,
    Function,
    Graph,
    Annotation,
    Node,
    Attribute,
    Sparse,
    Tensor,
    Value,
    Type,
    TensorType,
    Shape,
}

impl Message {
    /// The message in a field, by the field numbers of `onnx.proto`.
    fn child(self, field: u64) -> Option<Self> {
        use Message::*;
        Some(match (self, field) {
            (Model, 7) | (Training, 1 | 2) | (Attribute, 6 | 11) => Graph,
            (Model, 20) => Training,
            (Model, 25) => Function,
            (Graph, 1) | (Function, 7) => Node,
            (Graph, 5) | (Attribute, 5 | 10) | (Sparse, 1 | 2) => Tensor,
            (Graph, 11..=13) => Value,
            (Graph, 14) => Annotation,
            (Graph, 15) | (Attribute, 22 | 23) => Sparse,
            (Node, 5) => Attribute,
            (Value, 2) | (Attribute, 15) => Type,
            (Type, 1) => TensorType,
            (TensorType, 2) => Shape,
            _ => return None,
        })
    }

    /// Whether a field is a list of integers, each of which may be one byte here and eight in memory.
    fn holds_integers(self, field: u64) -> bool {
        matches!((self, field), (Self::Tensor, 1 | 5 | 7 | 11) | (Self::Attribute, 8) | (Self::Sparse, 3))
    }
}

#[derive(Default)]
struct Census {
    operators: usize,
    records: usize,
    integers: usize,
}

pub(super) fn check(bytes: &[u8]) -> Result<(), ModelError> {
    if bytes.is_empty() {
        return Err(ModelError::damaged("the file is empty"));
    }
    Census::default().walk(bytes, Message::Model, 0)
}

pub(super) fn malformed() -> ModelError {
    ModelError::damaged("it is cut short, corrupt or another kind of file")
}

impl Census {
    fn walk(&mut self, mut bytes: &[u8], message: Message, depth: usize) -> Result<(), ModelError> {
        let depth = depth + usize::from(message == Message::Graph);
        self.operators += usize::from(message == Message::Node);
        within("the nesting of the model's graphs", depth, limits::NESTING)?;
        within("the number of operators", self.operators, limits::OPERATORS)?;
        while !bytes.is_empty() {
            let key = varint(&mut bytes)?;
            let field = key >> 3;
            match key & 7 {
                0 => self.integers += varint(&mut bytes).map(|_| 1)?,
                1 => drop(take(&mut bytes, 8)?),
                5 => drop(take(&mut bytes, 4)?),
                2 => {
                    let length = varint(&mut bytes)?;
                    let content = take(&mut bytes, length)?;
                    self.records += 1;
                    if let Some(child) = message.child(field) {
                        self.walk(content, child, depth)?;
                    } else if message.holds_integers(field) {
                        self.integers += content.iter().filter(|&&byte| byte < 0x80).count();
                    }
                }
                _ => return Err(malformed()),
            }
            within("the number of records in the file", self.records, limits::RECORDS)?;
            within("the number of listed integers", self.integers, limits::TENSOR_VALUES)?;
        }
        Ok(())
    }
}

fn within(what: &str, count: usize, limit: usize) -> Result<(), ModelError> {
    if count > limit {
        Err(ModelError::TooLarge { what: what.into(), limit: limit.to_string() })
    } else {
        Ok(())
    }
}

fn varint(bytes: &mut &[u8]) -> Result<u64, ModelError> {
    let last = bytes.iter().take(10).position(|&byte| byte < 0x80).ok_or_else(malformed)?;
    let digits = take(bytes, last as u64 + 1)?;
    Ok(digits.iter().rev().fold(0, |value, digit| value << 7 | u64::from(digit & 0x7f)))
}

fn take<'a>(bytes: &mut &'a [u8], length: u64) -> Result<&'a [u8], ModelError> {
    usize::try_from(length).ok().and_then(|length| bytes.split_off(..length)).ok_or_else(malformed)
}
