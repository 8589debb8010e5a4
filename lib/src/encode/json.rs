//! Trees to JSON, escaped and indented as Go does it.

use std::fmt::Write;

use crate::go::Repairs;
use crate::yaml::{Node, Tag, Value};

pub(crate) fn write(node: &Node, pretty: bool, repairs: &Repairs) -> String {
    let mut writer = Writer { out: String::new(), pretty, repairs };
    writer.node(node, 0);
    writer.out
}

struct Writer<'a> {
    out: String,
    pretty: bool,
    repairs: &'a Repairs,
}

impl Writer<'_> {
    fn node(&mut self, node: &Node, depth: usize) {
        match &node.value {
            Value::Scalar(text, Tag::Plain | Tag::Octal) => self.out.push_str(text),
            Value::Scalar(text, _) => self.string(text),
            Value::Sequence(items) => {
                self.collection(['[', ']'], items, depth, |writer, item| writer.node(item, depth + 1))
            }
            Value::Mapping(entries) => self.collection(['{', '}'], entries, depth, |writer, (key, value)| {
                writer.node(key, depth + 1);
                writer.out.push_str(if writer.pretty { ": " } else { ":" });
                writer.node(value, depth + 1);
            }),
        }
    }

    fn collection<T>(&mut self, [open, close]: [char; 2], children: &[T], depth: usize, write: impl Fn(&mut Self, &T)) {
        self.out.push(open);
        for (index, child) in children.iter().enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            self.new_line(depth + 1);
            write(self, child);
        }
        if !children.is_empty() {
            self.new_line(depth);
        }
        self.out.push(close);
    }

    fn new_line(&mut self, depth: usize) {
        if self.pretty {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", depth));
        }
    }

    fn string(&mut self, text: &str) {
        let repaired = self.repairs.offsets_in(text);
        let special = |c| matches!(c, ..' ' | '"' | '\\' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' | '\u{fffd}');
        self.out.push('"');
        let mut written = 0;
        for (at, c) in text.char_indices().filter(|(_, c)| special(*c)) {
            self.out.push_str(&text[written..at]);
            written = at + c.len_utf8();
            match c {
                '"' | '\\' => self.out.extend(['\\', c]),
                '\n' => self.out.push_str("\\n"),
                '\r' => self.out.push_str("\\r"),
                '\t' => self.out.push_str("\\t"),
                '\u{fffd}' if !repaired.is_some_and(|offsets| offsets.contains(&at)) => self.out.push(c),
                _ => _ = write!(self.out, "\\u{:04x}", u32::from(c)),
            }
        }
        self.out.push_str(&text[written..]);
        self.out.push('"');
    }
}
