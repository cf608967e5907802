//! Stored tensors: their sizes checked, their separate files read, and 16-bit floats widened.

use tract_onnx::pb::tensor_proto::{DataLocation, DataType};
use tract_onnx::pb::{GraphProto, TensorProto, type_proto};
use tract_onnx::prelude::f16;

use crate::error::ModelError;
use crate::limits;

/// What a model's stored tensors add up to.
#[derive(Default)]
pub(super) struct Survey {
    pub files: Vec<String>,
    bytes: u64,
    bytes_of_3x3_filters: u64,
    has_narrow_floats: bool,
}

pub(super) fn survey(root: &GraphProto) -> Result<Survey, ModelError> {
    let mut survey = Survey::default();
    for graph in super::nodes::graphs(root) {
        if !graph.sparse_initializer.is_empty() {
            return Err(ModelError::NumberType { name: "sparse tensors".into() });
        }
        let attributes = graph.node.iter().flat_map(|node| &node.attribute);
        let constants = attributes.flat_map(|attribute| attribute.t.iter().chain(&attribute.tensors));
        graph.initializer.iter().chain(constants).try_for_each(|tensor| survey.add(tensor))?;
    }
    survey.files.sort();
    survey.files.dedup();
    Ok(survey)
}

impl Survey {
    fn add(&mut self, tensor: &TensorProto) -> Result<(), ModelError> {
        let (count, width) = size(tensor)?;
        let bytes = (count * width.max(4)) as u64;
        self.bytes += bytes;
        if self.bytes > limits::MODEL_BYTES as u64 {
            return Err(ModelError::too_many_bytes("the size of the weights", limits::MODEL_BYTES));
        }
        if tensor.dims.ends_with(&[3, 3]) {
            self.bytes_of_3x3_filters += bytes;
        }
        self.has_narrow_floats |= is_narrow_float(tensor.data_type);
        if let Some(place) = Place::of(tensor)? {
            self.files.push(place.file);
            return Ok(());
        }
        let is_whole = match tensor.data_type() {
            DataType::String => tensor.raw_data.is_empty() && tensor.string_data.len() == count,
            _ if !tensor.raw_data.is_empty() => tensor.raw_data.len() == count * width,
            DataType::Float => tensor.float_data.len() == count,
            DataType::Double => tensor.double_data.len() == count,
            DataType::Int64 => tensor.int64_data.len() == count,
            DataType::Uint32 | DataType::Uint64 => count == 0,
            _ => tensor.int32_data.len() == count,
        };
        if is_whole {
            return Ok(());
        }
        Err(ModelError::damaged(format!(
            "tensor \"{}\" does not hold the values that it claims",
            tensor.name
        )))
    }

    pub fn warnings(&self) -> Vec<String> {
        let widened = "The model has 16-bit weights and is computed here in 32 bits, so its scores may differ \
                       in the third digit from those of 16-bit hardware.";
        self.has_narrow_floats.then(|| widened.into()).into_iter().collect()
    }

    /// While loading, the weights exist as the file, as its decoded form and packed for the kernels.
    /// Winograd filters are up to four times their stored size.
    pub fn memory_mib(&self, pixels: u64) -> u32 {
        const RUNTIME: u64 = 48 << 20;
        const BYTES_PER_PIXEL: u64 = 512;
        let working = pixels.saturating_mul(BYTES_PER_PIXEL).min(limits::WORKING_BYTES as u64);
        ((RUNTIME + 3 * self.bytes + 3 * self.bytes_of_3x3_filters + working) >> 20) as u32
    }
}

/// The number of values in a tensor, and the bytes that each takes.
fn size(tensor: &TensorProto) -> Result<(usize, usize), ModelError> {
    use DataType::*;
    let width = match DataType::try_from(tensor.data_type) {
        Ok(Uint8 | Int8 | Bool | String) => 1,
        Ok(Uint16 | Int16 | Float16 | Bfloat16) => 2,
        Ok(Float | Int32 | Uint32) => 4,
        Ok(Double | Int64 | Uint64) => 8,
        Ok(Undefined) | Err(_) => {
            return Err(ModelError::damaged(format!("tensor \"{}\" is of no known type", tensor.name)));
        }
        Ok(other) => return Err(ModelError::NumberType { name: other.as_str_name().to_lowercase() }),
    };
    if tensor.dims.iter().any(|&length| length < 0) {
        return Err(ModelError::damaged(format!("tensor \"{}\" has a negative size", tensor.name)));
    }
    let count = limits::count_values(&tensor.dims, || format!("tensor \"{}\"", tensor.name))?;
    Ok((count, width))
}

fn is_narrow_float(data_type: i32) -> bool {
    data_type == DataType::Float16 as i32 || data_type == DataType::Bfloat16 as i32
}

/// Where in a separate file a tensor's bytes are.
struct Place {
    file: String,
    offset: usize,
    length: Option<usize>,
}

impl Place {
    fn of(tensor: &TensorProto) -> Result<Option<Self>, ModelError> {
        if tensor.data_location != Some(DataLocation::External as i32) {
            return Ok(None);
        }
        let entry = |key: &str| tensor.external_data.iter().find(|entry| entry.key == key).map(|e| &*e.value);
        let lost =
            || ModelError::damaged(format!("tensor \"{}\" does not say where its values are", tensor.name));
        let number = |key| entry(key).map(str::parse).transpose().map_err(|_| lost());
        let location = entry("location").ok_or_else(lost)?;
        let parts: Vec<_> = location.split(['/', '\\']).filter(|&part| part != ".").collect();
        if parts.is_empty() || parts.iter().any(|part| matches!(*part, "" | "..") || part.contains(':')) {
            return Err(ModelError::BadWeights {
                file: location.into(),
                cause: "is outside the model's folder",
            });
        }
        Ok(Some(Self {
            file: parts.join("/"),
            offset: number("offset")?.unwrap_or(0),
            length: number("length")?,
        }))
    }
}

/// Moves separate weights into the graph and makes it compute in 32 bits: tract has no fast 16-bit path.
pub(super) fn resolve(graph: &mut GraphProto, files: &[(&str, &[u8])]) -> Result<(), ModelError> {
    for value in graph.input.iter_mut().chain(&mut graph.output) {
        if let Some(type_proto::Value::TensorType(tensor)) =
            value.r#type.as_mut().and_then(|t| t.value.as_mut())
            && is_narrow_float(tensor.elem_type)
        {
            tensor.elem_type = DataType::Float as i32;
        }
    }
    graph.initializer.iter_mut().try_for_each(|tensor| resolve_tensor(tensor, files))?;
    for node in &mut graph.node {
        for attribute in &mut node.attribute {
            if node.op_type == "Cast" && attribute.name == "to" && is_narrow_float(attribute.i as i32) {
                attribute.i = DataType::Float as i64;
            }
            attribute
                .t
                .iter_mut()
                .chain(&mut attribute.tensors)
                .try_for_each(|t| resolve_tensor(t, files))?;
            attribute.g.iter_mut().chain(&mut attribute.graphs).try_for_each(|g| resolve(g, files))?;
        }
    }
    Ok(())
}

fn resolve_tensor(tensor: &mut TensorProto, files: &[(&str, &[u8])]) -> Result<(), ModelError> {
    if let Some(Place { file, offset, length }) = Place::of(tensor)? {
        let (count, width) = size(tensor)?;
        let fits =
            tensor.data_type() != DataType::String && length.is_none_or(|length| length == count * width);
        let content = files.iter().find(|(name, _)| *name == file).filter(|_| fits);
        let bytes = content.and_then(|(_, content)| content.get(offset..)?.get(..count * width));
        let cause = "is cut short or belongs to another model";
        tensor.raw_data = bytes.ok_or(ModelError::BadWeights { file, cause })?.to_vec();
        tensor.data_location = None;
    }
    let widen: fn(u16) -> f32 = match tensor.data_type() {
        DataType::Float16 => |bits| f16::from_bits(bits).to_f32(),
        DataType::Bfloat16 => |bits| f32::from_bits(u32::from(bits) << 16),
        _ => return Ok(()),
    };
    let (raw, listed) = (std::mem::take(&mut tensor.raw_data), std::mem::take(&mut tensor.int32_data));
    tensor.float_data = if raw.is_empty() {
        listed.iter().map(|&bits| widen(bits as u16)).collect()
    } else {
        raw.as_chunks().0.iter().map(|&bytes| widen(u16::from_le_bytes(bytes))).collect()
    };
    tensor.data_type = DataType::Float as i32;
    Ok(())
}
