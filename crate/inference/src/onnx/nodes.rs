//! Finding the steps of a graph, and their attributes.

use tract_onnx::pb::{AttributeProto, GraphProto, NodeProto};

pub(super) fn is_standard(domain: &str) -> bool {
    matches!(domain, "" | "ai.onnx")
}

pub(super) fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a AttributeProto> {
    node.attribute.iter().find(|attribute| attribute.name == name)
}

pub(super) fn branches(node: &NodeProto) -> impl Iterator<Item = &GraphProto> {
    node.attribute.iter().flat_map(|attribute| attribute.g.iter().chain(&attribute.graphs))
}

/// A graph and all the graphs nested in it.
pub(super) fn graphs(root: &GraphProto) -> Vec<&GraphProto> {
    let nested = root.node.iter().flat_map(branches).flat_map(graphs);
    std::iter::once(root).chain(nested).collect()
}

pub(super) fn nodes(root: &GraphProto) -> impl Iterator<Item = &NodeProto> {
    graphs(root).into_iter().flat_map(|graph| &graph.node)
}
