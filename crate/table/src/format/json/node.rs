//! JSON values as text, one record at a time, keeping every digit and every repeated key.

use hifijson::str::LexAlloc;
use hifijson::token::Lex;
use hifijson::value::Value;
use hifijson::{Expect, Read, SliceLexer};

use crate::error::InputError;
use crate::limits::{MAX_CLASSES, MAX_JSON_VALUES, MAX_NESTING, within};

pub(crate) type Fields = Vec<(String, Node)>;

pub(crate) enum Node {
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

    /// The items of a list of words.
    pub fn names(&self) -> Option<Vec<&str>> {
        let is_word = |item: &Node| !item.text().is_empty() && item.text().parse::<f64>().is_err();
        self.items()
            .filter(|items| items.iter().all(is_word))
            .map(|items| items.iter().map(Self::text).collect())
    }

    pub fn field(&self, name: &str) -> Option<&Node> {
        let Self::Map(fields) = self else { return None };
        fields.iter().find(|(key, _)| key == name).map(|(_, node)| node)
    }

    /// The scores of `{"Edema": 0.7}`, or of `[{"label": "Edema", "score": 0.7}]` as model servers answer.
    /// A label that comes again, as boxes do, has its highest score.
    pub fn named_scores(&self) -> Option<Vec<(String, String)>> {
        let pairs: Vec<(&str, &str)> = match self {
            Self::Map(fields) => fields.iter().map(|(name, score)| (name.as_str(), score.text())).collect(),
            Self::List(items) if matches!(items[..], [Self::List(_)]) => return items[0].named_scores(),
            Self::List(items) => items.iter().map(Self::label_and_score).collect::<Option<_>>()?,
            Self::Text(_) => return None,
        };
        let mut scores: Vec<(&str, &str)> = Vec::new();
        for (label, score) in pairs {
            let value = score.parse::<f64>().ok().filter(|_| scores.len() <= MAX_CLASSES)?;
            match scores.iter_mut().find(|held| held.0 == label) {
                Some(held) if held.1.parse().is_ok_and(|held: f64| held < value) => held.1 = score,
                Some(_) => {}
                None => scores.push((label, score)),
            }
        }
        (!scores.is_empty())
            .then(|| scores.into_iter().map(|(label, score)| (label.into(), score.into())).collect())
    }

    fn label_and_score(&self) -> Option<(&str, &str)> {
        let any = |names: &[&str]| names.iter().find_map(|name| self.field(name)).map(Self::text);
        match self {
            Self::List(pair) if pair.len() == 2 && pair[0].text().parse::<f64>().is_err() => {
                Some((pair[0].text(), pair[1].text()))
            }
            _ => {
                any(&["label", "name", "class_name", "className", "class", "tagName", "finding", "category"])
                    .zip(any(&["score", "confidence", "probability", "prob", "conf"]))
            }
        }
    }

    /// The labels that were chosen in a Label Studio result, as a list in one cell.
    pub fn chosen_labels(&self) -> Option<String> {
        fn gather<'a>(node: &'a Node, labels: &mut Option<Vec<&'a str>>) {
            match node {
                Node::Text(_) => {}
                Node::List(items) => items.iter().for_each(|item| gather(item, labels)),
                Node::Map(fields) => fields.iter().for_each(|(key, node)| match node.items() {
                    Some(items) if LABEL_STUDIO_LISTS.contains(&key.as_str()) => {
                        labels.get_or_insert_default().extend(items.iter().map(Node::text))
                    }
                    _ if key == "value" => gather(node, labels),
                    _ => {}
                }),
            }
        }
        let mut labels = None;
        gather(self, &mut labels);
        labels.map(|labels| list_of(labels.into_iter()))
    }

    /// Whether this is an object that holds lists or objects.
    pub fn is_deep(&self) -> bool {
        matches!(self, Self::Map(fields) if fields.iter().any(|(_, node)| !matches!(node, Self::Text(_))))
    }
}

const LABEL_STUDIO_LISTS: [&str; 6] =
    ["choices", "rectanglelabels", "polygonlabels", "brushlabels", "ellipselabels", "keypointlabels"];

/// Names as a list in one cell.
pub(super) fn list_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    format!("[{}]", names.map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", "))
}

/// A cell that holds JSON, or a list or dictionary as Python prints it.
pub(crate) fn python_or_json(cell: &str) -> Option<Node> {
    let mut json = if cell.contains('"') { cell.to_owned() } else { cell.replace('\'', "\"") };
    for wrapper in ["np.float16(", "np.float32(", "np.float64(", "tensor("] {
        let mut parts = json.split(wrapper);
        json = parts
            .next()
            .map(str::to_owned)
            .into_iter()
            .chain(parts.map(|part| part.replacen(')', "", 1)))
            .collect();
    }
    let lexer = &mut SliceLexer::new(json.as_bytes());
    parse(lexer, 0, &mut 0).ok().filter(|_| lexer.ws_peek().is_none())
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
    first_line: u32,
    take: &mut dyn FnMut(u32, Node) -> Result<(), InputError>,
) -> Result<Option<Fields>, InputError> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_whole_list = |line: &str| line.starts_with('[') && line.ends_with(']');
    let list_per_line = lines.next().is_some_and(is_whole_list) && lines.next().is_some_and(is_whole_list);
    let (mut counted, mut line) = (0, first_line);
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
