//! Trees to text: two-space indent, indented sequences, no folding. Frozen, like every encoder here.

use std::fmt::Write;

use super::node::Entry;
use super::quote::{self, Quoting, is_break};
use super::{Node, Tag, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// As Butane writes a MachineConfig: keys in natural order, and a block's leading newline lost.
    Butane,
    /// For people to read and for any parser to read back whole: keys as given, modes in octal.
    Lossless,
}

pub(crate) fn emit(node: &Node, style: Style) -> String {
    let mut emitter = Emitter { out: String::new(), style };
    emitter.node(node, 0, true);
    emitter.new_line(0);
    emitter.out
}

struct Emitter {
    out: String,
    style: Style,
}

impl Emitter {
    /// Starts a line, unless a block scalar has just ended one.
    fn new_line(&mut self, indent: usize) {
        if !self.out.ends_with(is_break) {
            self.out.push('\n');
        }
        self.out.extend(std::iter::repeat_n(' ', indent));
    }

    /// Writes `node`, whose lines are indented by `indent`. A `compact` collection starts on the current line.
    fn node(&mut self, node: &Node, indent: usize, compact: bool) {
        let start_child = |emitter: &mut Self, index: usize| match index {
            0 if compact => emitter.space(),
            _ => emitter.new_line(indent),
        };
        match &node.value {
            Value::Sequence(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    start_child(self, index);
                    self.out.push('-');
                    self.node(item, indent + 2, true);
                }
            }
            Value::Mapping(entries) if !entries.is_empty() => {
                for (index, (key, value)) in self.ordered(entries).into_iter().enumerate() {
                    start_child(self, index);
                    let name = key.text().unwrap_or_default();
                    let is_simple = name.len() <= 128 && !name.contains(is_break);
                    if is_simple {
                        self.inline(key, indent + 2);
                    } else {
                        self.out.push('?');
                        self.node(key, indent + 2, true);
                        self.new_line(indent);
                    }
                    self.out.push(':');
                    self.node(value, indent + 2, !is_simple);
                }
            }
            _ => {
                self.space();
                self.inline(node, indent);
            }
        }
    }

    fn space(&mut self) {
        if !self.out.is_empty() {
            self.out.push(' ');
        }
    }

    fn ordered<'a>(&self, entries: &'a [Entry]) -> Vec<&'a Entry> {
        if self.style == Style::Lossless {
            return entries.iter().collect();
        }
        // Natural order is not quite transitive, which the standard sorts may answer with a panic.
        let name = |(key, _): &'a Entry| key.text().unwrap_or_default();
        let mut sorted: Vec<&Entry> = Vec::with_capacity(entries.len());
        for entry in entries {
            sorted.insert(sorted.partition_point(|other| !naturally_before(name(entry), name(other))), entry);
        }
        sorted
    }

    fn inline(&mut self, node: &Node, indent: usize) {
        match &node.value {
            Value::Sequence(_) => self.out.push_str("[]"),
            Value::Mapping(_) => self.out.push_str("{}"),
            Value::Scalar(text, Tag::Text | Tag::Mistagged) => self.string(text, indent),
            Value::Scalar(text, Tag::Binary) => {
                self.out.push_str("!!binary |");
                for line in text.as_bytes().chunks(76) {
                    self.new_line(indent);
                    self.out.push_str(&String::from_utf8_lossy(line));
                }
            }
            Value::Scalar(text, Tag::Octal)
                if let (Style::Lossless, Ok(number)) = (self.style, text.parse::<u32>()) =>
            {
                _ = write!(self.out, "0{number:03o}");
            }
            Value::Scalar(text, Tag::Plain | Tag::Octal) => self.out.push_str(text),
        }
    }

    fn string(&mut self, text: &str, indent: usize) {
        match quote::choose(text, self.style) {
            Quoting::Plain => self.out.push_str(text),
            Quoting::Double => quote::write_double_quoted(&mut self.out, text),
            Quoting::Single => {
                self.out.push('\'');
                self.lines(&text.replace('\'', "''"), indent, false);
                self.out.push('\'');
            }
            Quoting::Literal => {
                self.out.push('|');
                // Butane omits the hint before a tab, and then cannot read its own output.
                if text.starts_with(|c| c == ' ' || c == '\t' || is_break(c)) {
                    self.out.push('2');
                }
                match text.strip_suffix(is_break) {
                    None => self.out.push('-'),
                    Some(rest) if rest.is_empty() || rest.ends_with(is_break) => self.out.push('+'),
                    Some(_) => {}
                }
                if self.style == Style::Lossless {
                    self.out.push('\n');
                }
                self.lines(text, indent, true);
            }
        }
    }

    /// Writes `text`, indenting each line that is not empty.
    fn lines(&mut self, text: &str, indent: usize, indent_first: bool) {
        for (index, line) in text.split_inclusive(is_break).enumerate() {
            if (index > 0 || indent_first) && !line.starts_with(is_break) {
                self.new_line(indent);
            }
            self.out.push_str(line);
        }
    }
}

/// Go's order for keys: runs of digits compare as numbers, and letters come after other characters.
fn naturally_before(a: &str, b: &str) -> bool {
    let Some(((at, x), y)) = a.char_indices().zip(b.chars()).find(|((_, x), y)| x != y) else {
        return a.len() < b.len();
    };
    let digit = |c: char| c.is_ascii_digit();
    let shared_digits = &a[a[..at].trim_end_matches(digit).len()..at];
    match (x.is_alphabetic(), y.is_alphabetic()) {
        (true, true) => x < y,
        (false, false) => {
            let zeros_count = (x == '0' || y == '0') && shared_digits.contains(|c| c != '0');
            let number = |text: &str| {
                text[at..]
                    .bytes()
                    .take_while(u8::is_ascii_digit)
                    .fold((i64::from(zeros_count), 0), |(value, length), b| {
                        (value.wrapping_mul(10).wrapping_add(i64::from(b - b'0')), length + 1)
                    })
            };
            (number(a), x) < (number(b), y)
        }
        (x_is_letter, _) => x_is_letter != shared_digits.is_empty(),
    }
}
