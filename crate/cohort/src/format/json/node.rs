//! JSON values as text, one record at a time, keeping every digit and every repeated key.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::error::InputError;
use crate::limits::{MAX_JSON_VALUES, MAX_NESTING, within};

pub(super) enum Node {
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn items(&self) -> Option<&[Node]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// Whether this is an object that holds lists or objects.
    pub fn is_deep(&self) -> bool {
        matches!(self, Self::Map(fields) if fields.iter().any(|(_, node)| !matches!(node, Self::Text(_))))
    }
}

/// Puts numbers, booleans, `null` and Python's `NaN` in quotes, so that a 38-digit id survives parsing.
/// Checks the limits on the way.
pub(super) fn quote_bare_values(text: &str) -> Result<String, InputError> {
    let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let bytes = text.as_bytes();
    let record_depth = usize::from(text.trim_start().starts_with('['));
    let mut quoted = String::with_capacity(text.len());
    let (mut at, mut copied, mut depth, mut values) = (0, 0, 0, 0);
    while let Some(byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => {
                while bytes.get(at).is_some_and(|&byte| byte != b'"') {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at += 1;
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = usize::saturating_sub(depth, 1),
            b',' => values += 1,
            _ if is_bare(byte) => {
                at += bytes[at..].iter().take_while(|byte| is_bare(byte)).count();
                let word = &text[start..at];
                if word.parse::<f64>().is_ok() || ["true", "false", "null"].contains(&word) {
                    quoted.extend([&text[copied..start], "\"", if word == "null" { "" } else { word }, "\""]);
                    copied = at;
                }
            }
            _ => {}
        }
        if depth <= record_depth {
            values = 0;
        }
        within("", depth, MAX_NESTING, "levels of nesting")?;
        within("", values, MAX_JSON_VALUES, "values in one JSON object")?;
    }
    Ok(quoted + &text[copied..])
}

/// The items of a file that is one list, or else the values that follow each other in it.
pub(super) struct Nodes<'a> {
    rest: &'a str,
    line: u32,
    in_list: bool,
    count: usize,
}

impl<'a> Nodes<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let is_whole_list = |line: &str| line.starts_with('[') && line.ends_with(']');
        let list_per_line =
            lines.next().is_some_and(is_whole_list) && lines.next().is_some_and(is_whole_list);
        let mut nodes = Self { rest: text, line: 1, in_list: false, count: 0 };
        nodes.in_list = !list_per_line && nodes.take('[');
        nodes
    }

    /// The next value and the line on which it starts.
    pub fn next(&mut self) -> Result<Option<(u32, Node)>, InputError> {
        if self.in_list && self.take(']') {
            return if self.rest.trim().is_empty() { Ok(None) } else { Err(self.invalid(0)) };
        }
        if self.in_list && self.count > 0 && !self.take(',') {
            return Err(self.invalid(0));
        }
        self.skip_space();
        let line = self.line;
        let mut stream = serde_json::Deserializer::from_str(self.rest).into_iter();
        match stream.next() {
            Some(Ok(node)) => {
                self.advance(stream.byte_offset());
                self.count += 1;
                Ok(Some((line, node)))
            }
            Some(Err(cause)) => Err(self.invalid(cause.line().saturating_sub(1))),
            None if self.in_list => Err(self.invalid(0)),
            None => Ok(None),
        }
    }

    /// Whether the one value read so far was all there is.
    pub fn was_whole_file(&self) -> bool {
        !self.in_list && self.rest.trim().is_empty()
    }

    fn take(&mut self, mark: char) -> bool {
        self.skip_space();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn skip_space(&mut self) {
        self.advance(self.rest.len() - self.rest.trim_start().len());
    }

    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += passed.matches('\n').count() as u32;
        self.rest = rest;
    }

    fn invalid(&self, lines_on: usize) -> InputError {
        InputError::new("", "The JSON is not valid here, or is cut short.", "Export it again.")
            .at_line(self.line + lines_on as u32)
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a list or an object")
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Map)
    }
}
