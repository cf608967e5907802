//! JSON values as text, one record at a time, keeping every digit and every repeated key.

use hifijson::str::LexAlloc;
use hifijson::token::Lex;
use hifijson::value::Value;
use hifijson::{Expect, Read, SliceLexer};

use crate::error::InputError;
use crate::limits::{MAX_JSON_VALUES, MAX_NESTING, within};

pub(super) type Fields = Vec<(String, Node)>;

pub(super) enum Node {
    Text(String),
    List(Vec<Node>),
    Map(Fields),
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

/// Why parsing stopped: at the syntax, or at an error that has its own words.
struct Stop(Option<InputError>);

impl From<Expect> for Stop {
    fn from(_: Expect) -> Self {
        Self(None)
    }
}

impl From<InputError> for Stop {
    fn from(error: InputError) -> Self {
        Self(Some(error))
    }
}

/// Passes on, with their lines, the items of a file that is one list or else the values that follow each
/// other in it. A file that is one object is returned instead.
pub(super) fn each_record(
    text: &str,
    take: &mut dyn FnMut(u32, Node) -> Result<(), InputError>,
) -> Result<Option<Fields>, InputError> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_whole_list = |line: &str| line.starts_with('[') && line.ends_with(']');
    let list_per_line = lines.next().is_some_and(is_whole_list) && lines.next().is_some_and(is_whole_list);
    let (mut counted, mut line) = (0, 1);
    let mut line_at = |lexer: &SliceLexer<'_>| {
        let passed = &text.as_bytes()[counted..text.len() - lexer.as_slice().len()];
        (counted, line) =
            (counted + passed.len(), line + passed.iter().filter(|&&byte| byte == b'\n').count() as u32);
        line
    };
    let lexer = &mut SliceLexer::new(text.as_bytes());
    let mut read = || {
        if !list_per_line && lexer.expect(Lex::ws_peek, b'[').is_some() {
            lexer.seq(b']', Lex::ws_peek, |_, lexer| {
                Ok::<_, Stop>(take(line_at(lexer), parse(lexer, 1, &mut 0)?)?)
            })?;
            return lexer.ws_peek().map_or(Ok(None), |_| Err(Stop(None)));
        }
        let mut is_first = true;
        while lexer.ws_peek().is_some() {
            match (line_at(lexer), parse(lexer, 0, &mut 0)?) {
                (_, Node::Map(fields)) if is_first && lexer.ws_peek().is_none() => return Ok(Some(fields)),
                (line, record) => take(line, record)?,
            }
            is_first = false;
        }
        Ok(None)
    };
    read().map_err(|Stop(error)| {
        let invalid = InputError::new("", "The JSON is not valid here, or is cut short.", "Export it again.");
        error.unwrap_or_else(|| invalid.at_line(line_at(lexer)))
    })
}

/// As the library's own value, but with Python's `NaN` and within the limits.
fn parse(lexer: &mut SliceLexer<'_>, depth: usize, values: &mut usize) -> Result<Node, Stop> {
    *values += 1;
    within("", depth, MAX_NESTING, "levels of nesting")?;
    within("", *values, MAX_JSON_VALUES, "values in one JSON object")?;
    let (mut items, mut fields) = (Vec::new(), Vec::new());
    match lexer.ws_peek().ok_or(Stop(None))? {
        b'[' => {
            let item =
                |_, lexer: &mut SliceLexer<'_>| parse(lexer, depth + 1, values).map(|item| items.push(item));
            lexer.discarded().seq(b']', Lex::ws_peek, item).map(|()| Node::List(items))
        }
        b'{' => {
            let field = |_, lexer: &mut SliceLexer<'_>| {
                let key =
                    lexer.expect(Lex::ws_peek, b'"').and_then(|()| lexer.str_string().ok()).map(String::from);
                let key = key.filter(|_| lexer.expect(Lex::ws_peek, b':').is_some()).ok_or(Stop(None))?;
                parse(lexer, depth + 1, values).map(|value| fields.push((key, value)))
            };
            lexer.discarded().seq(b'}', Lex::ws_peek, field).map(|()| Node::Map(fields))
        }
        next => Ok(Node::Text(
            match ["NaN", "Infinity", "-Infinity"].iter().find(|word| lexer.strip_prefix(word.as_bytes())) {
                Some(word) => (*word).to_owned(),
                None => match hifijson::value::parse_bounded(1, next, lexer).map_err(|_| Stop(None))? {
                    Value::Null => String::new(),
                    Value::String(text) => text.into(),
                    other => other.to_string(),
                },
            },
        )),
    }
}
