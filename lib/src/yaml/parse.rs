//! Parser events to trees, within limits. The only user of the YAML parser.

use std::borrow::Cow;
use std::collections::HashMap;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError};

use super::scalar::{self, Meaning};
use super::separators::Separators;
use super::source::Fault;
use super::{Node, Tag, Value, leniency};
use crate::Limits;
use crate::diagnostic::{Code, Span};

/// What a node costs once its aliases are expanded.
#[derive(Clone, Copy)]
struct Cost {
    nodes: usize,
    bytes: usize,
    depth: usize,
}

/// A collection whose end has not been read.
struct Open {
    children: Vec<Node>,
    cost: Cost,
    anchor: usize,
    start: usize,
}

/// Each respelling means parsing again. This bounds the bytes that go through the parser for it.
const RESPELLING_BYTES: usize = 64 << 20;

enum Stop {
    Scan(ScanError),
    Fault(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(super) fn documents(written: &str, limits: &Limits) -> Result<Vec<Node>, Fault> {
    let (mut text, mut reread) = (Cow::Borrowed(written), 0);
    loop {
        let error = match trees(&text, written, limits) {
            Ok(documents) => return Ok(documents),
            Err(Stop::Fault(fault)) => return Err(fault),
            Err(Stop::Scan(error)) => error,
        };
        reread += text.len();
        let respelt = leniency::respell(&text, error.kind(), offset(error.marker()));
        text = respelt.filter(|_| reread <= RESPELLING_BYTES).ok_or_else(|| syntax_fault(&error, limits))?.into();
    }
}

/// `text` is what was `written`, perhaps respelt.
fn trees(text: &str, written: &str, limits: &Limits) -> Result<Vec<Node>, Stop> {
    let options = granit_parser::options! {
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
        bom_inside_document_as_content: true,
        flow_nesting_limit: limits.depth,
        block_nesting_limit: limits.depth,
    };
    let (mut documents, mut separators) = (Vec::new(), Separators::of(written));
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: HashMap<usize, (Node, Cost)> = HashMap::new();
    let (mut nodes, mut alias_nodes, mut alias_bytes) = (0_usize, 0_usize, 0_usize);

    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(Stop::Scan)?;
        let (start, end) = (offset(&span.start), offset(&span.end));
        let within = |count: usize, limit: usize, what: &str, name: &str| {
            if count > limit { Err(limit_fault(start, what, limit, name)) } else { Ok(()) }
        };
        let (node, cost, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                separators.check_through(start..end, Some(style))?;
                let value = if written.get(start..end) == Some("-") && value == "_" { "-" } else { &value };
                let tag = tag_of(value, style, tag.as_deref());
                let node = Node { value: Value::Scalar(value.into(), tag), span: Span::new(start, end) };
                (node, Cost { nodes: 1, bytes: value.len(), depth: 0 }, anchor_id)
            }
            Event::SequenceStart { anchor_id: anchor, .. } | Event::MappingStart { anchor_id: anchor, .. } => {
                open.push(Open { children: Vec::new(), cost: Cost { nodes: 1, bytes: 0, depth: 1 }, anchor, start });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { children, cost, anchor, start }) = open.pop() else { continue };
                let value = if matches!(event, Event::SequenceEnd { .. }) {
                    Value::Sequence(children.into())
                } else {
                    Value::pairs(children)
                };
                (Node { value, span: Span::new(start, end) }, cost, anchor)
            }
            Event::Alias { anchor_id, .. } => {
                let Some((node, cost)) = anchors.get(&anchor_id) else {
                    let message = "this alias is inside the value that it names".to_owned();
                    return Err(Fault { code: Code::Syntax, offset: start, message, help: None }.into());
                };
                alias_nodes = alias_nodes.saturating_add(cost.nodes);
                alias_bytes = alias_bytes.saturating_add(cost.bytes);
                within(alias_nodes, limits.alias_nodes, "values repeated by aliases", "alias_nodes")?;
                within(alias_bytes, limits.embedded_bytes, "bytes repeated by aliases", "embedded_bytes")?;
                (Node { value: node.value.clone(), span: Span::new(start, end) }, *cost, 0)
            }
            _ => continue,
        };
        nodes += 1;
        within(nodes, limits.nodes, "keys and values", "nodes")?;
        within(open.len() + cost.depth, limits.depth, "levels of nesting", "depth")?;
        if anchor != 0 {
            anchors.insert(anchor, (node.clone(), cost));
        }
        match open.last_mut() {
            Some(parent) => {
                parent.children.push(node);
                parent.cost.nodes = parent.cost.nodes.saturating_add(cost.nodes);
                parent.cost.bytes = parent.cost.bytes.saturating_add(cost.bytes);
                parent.cost.depth = parent.cost.depth.max(cost.depth + 1);
            }
            None if node.is_null() => {}
            None => documents.push(node),
        }
    }
    separators.check_through(text.len()..text.len(), None)?;
    Ok(documents)
}

fn offset(marker: &Marker) -> usize {
    marker.byte_offset().unwrap_or(marker.index())
}

fn tag_of(text: &str, style: ScalarStyle, tag: Option<&granit_parser::Tag>) -> Tag {
    let untagged = if matches!(style, ScalarStyle::Plain { .. }) { Tag::Plain } else { Tag::Text };
    let Some(tag) = tag.filter(|tag| tag.original() != "!") else { return untagged };
    let name = tag.suffix_in_namespace("tag:yaml.org,2002:");
    match (name.as_deref(), scalar::meaning(text)) {
        (Some("binary"), _) => Tag::Binary,
        (Some("null"), Meaning::Null)
        | (Some("bool"), Meaning::Bool(_))
        | (Some("int"), Meaning::Int(_))
        | (Some("float"), Meaning::Int(_) | Meaning::Float(_))
        | (Some("timestamp"), Meaning::Timestamp) => Tag::Plain,
        (Some("merge"), _) if text == "<<" => Tag::Plain,
        (Some("null" | "bool" | "int" | "float" | "timestamp"), _) => Tag::Mistagged,
        _ => Tag::Text,
    }
}

fn limit_fault(offset: usize, what: &str, limit: usize, name: &str) -> Fault {
    let message = format!("the input is past the limit of {limit} {what} (`{name}`)");
    Fault { code: Code::Limit, offset, message, help: None }
}

fn syntax_fault(error: &ScanError, limits: &Limits) -> Fault {
    let offset = offset(error.marker());
    let help = match error.kind() {
        ErrorKind::RecursionLimitExceeded => return limit_fault(offset, "levels of nesting", limits.depth, "depth"),
        ErrorKind::MappingValueNotAllowed => Some("check the indentation, and quote any value that holds `: `"),
        ErrorKind::ExpectedBlockMappingKey | ErrorKind::ExpectedBlockSequenceEntry => {
            Some("check that this line is indented like the others of its mapping or list")
        }
        _ => None,
    };
    Fault { code: Code::Syntax, offset, message: format!("this is not YAML: {}", error.info()), help }
}
