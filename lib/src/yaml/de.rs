//! Trees to serde types. A value of the wrong type is reported and read as empty, so that one run finds them all.

use serde::de::value::{Error, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use super::node::{Entry, KeyFault};
use super::scalar::{self, Meaning};
use super::{Node, Tag, Value};
use crate::diagnostic::{At, Code, Diagnostic, Path, Report, Severity, Span, nearest, quoted};
use crate::go::Repairs;

/// The name of a newtype around an integer that people write in octal.
pub(crate) const OCTAL: &str = "$octal";

/// Whose rules decide what a scalar can be read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// The field's type decides: any scalar is good as text.
    Typed,
    /// The spelling decides, by YAML 1.1: Kubernetes converts to JSON before it looks at types.
    Kubernetes,
    /// Ignition inside a Kubernetes object: as `Kubernetes`, but keys match in any case.
    Embedded,
    /// The spelling decides, keys match in any case, and the last of a repeated key counts.
    Json,
}

/// A key that its struct does not have.
pub(crate) struct UnknownKey {
    pub(crate) path: Path,
    pub(crate) span: Span,
    pub(crate) siblings: &'static [&'static str],
}

impl UnknownKey {
    pub(crate) fn name(&self) -> &str {
        self.path.keys().next_back().unwrap_or_default()
    }

    /// Reports the key, suggesting the sibling that it most resembles.
    pub(crate) fn report<'r>(&self, severity: Severity, report: &'r mut Report) -> &'r mut Diagnostic {
        let message = format!("unknown key {}", quoted(self.name()));
        let others = self.siblings.iter().copied().filter(|sibling| *sibling != self.name());
        let suggestion = if report.is_full(severity) { None } else { nearest(self.name(), others) };
        let diagnostic = report.add(severity, Code::UnknownKey, self.path.clone(), message).span(self.span);
        diagnostic.help = suggestion.map(|sibling| format!("did you mean `{sibling}`?"));
        diagnostic
    }
}

pub(crate) struct Reader<'a> {
    dialect: Dialect,
    /// Keys that a struct has but that count as unknown. Their values are not examined.
    hides: &'a dyn Fn(At<'_>) -> bool,
    report: &'a mut Report,
    on_unknown: &'a mut dyn FnMut(UnknownKey, &mut Report),
    pub(crate) repairs: Repairs,
    failed: bool,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        dialect: Dialect,
        on_unknown: &'a mut dyn FnMut(UnknownKey, &mut Report),
        report: &'a mut Report,
    ) -> Self {
        Self { dialect, hides: &|_| false, report, on_unknown, repairs: Repairs::default(), failed: false }
    }

    pub(crate) fn hiding(self, hides: &'a dyn Fn(At<'_>) -> bool) -> Self {
        Self { hides, ..self }
    }

    /// Reads `node`, which is at `at`. There is no value only if a type refused its input by its own rules.
    pub(crate) fn read<T: DeserializeOwned>(&mut self, node: &Node, at: At<'_>) -> Option<T> {
        self.read_seed(std::marker::PhantomData, node, at).ok()
    }

    fn read_seed<'de, S: DeserializeSeed<'de>>(&mut self, seed: S, node: &Node, at: At<'_>) -> Result<S::Value, Error> {
        seed.deserialize(Cursor { reader: self, node, at }).inspect_err(|error| {
            // The innermost place reports it, on the way out.
            if !std::mem::replace(&mut self.failed, true) {
                self.report.error(Code::InvalidValue, at, error.to_string());
            }
        })
    }
}

struct Cursor<'c, 'a> {
    reader: &'c mut Reader<'a>,
    node: &'c Node,
    at: At<'c>,
}

impl<'c> Cursor<'c, '_> {
    fn meaning(&self) -> Option<Meaning> {
        match &self.node.value {
            Value::Scalar(text, Tag::Plain | Tag::Octal) => Some(match scalar::old_bool(text) {
                Some(value) if matches!(self.reader.dialect, Dialect::Kubernetes | Dialect::Embedded) => {
                    Meaning::Bool(value)
                }
                _ => scalar::meaning(text),
            }),
            Value::Scalar(_, Tag::Text | Tag::Binary) => Some(Meaning::Text),
            _ => None,
        }
    }

    fn mismatch(&mut self, expected: &str) {
        if self.node.is_null() {
            return;
        }
        let (found, help) = match &self.node.value {
            Value::Sequence(_) => ("a list".to_owned(), None),
            Value::Mapping(_) => {
                ("a mapping".to_owned(), (expected == "a list").then_some("start each item with `- `"))
            }
            Value::Scalar(text, Tag::Mistagged) => (format!("{} with a tag that does not fit it", quoted(text)), None),
            Value::Scalar(_, Tag::Binary) => ("`!!binary` data, which must be base64".to_owned(), None),
            Value::Scalar(text, tag) => {
                let help = match (expected, tag, scalar::meaning(text)) {
                    ("a list", ..) => Some("start each item with `- `, on a line of its own"),
                    ("an integer", Tag::Text, Meaning::Int(_)) | ("true or false", Tag::Text, Meaning::Bool(_)) => {
                        Some("remove the quotes")
                    }
                    ("text", ..) => Some("put it in quotes"),
                    _ => None,
                };
                (format!("{}{}", if *tag == Tag::Text { "the text " } else { "" }, quoted(text)), help)
            }
        };
        let diagnostic =
            self.reader.report.error(Code::WrongType, self.at, format!("expected {expected}, found {found}"));
        diagnostic.help = help.map(str::to_owned);
    }

    fn bytes(&mut self) -> Vec<u8> {
        let any_scalar = self.reader.dialect == Dialect::Typed;
        let bytes = match &self.node.value {
            Value::Scalar(text, Tag::Binary) => scalar::binary(text),
            Value::Scalar(text, Tag::Text) => Some(text.as_bytes().to_vec()),
            Value::Scalar(text, Tag::Plain) if !self.node.is_null() => {
                let is_text = any_scalar || matches!(self.meaning(), Some(Meaning::Text | Meaning::Timestamp));
                is_text.then(|| text.as_bytes().to_vec())
            }
            _ => None,
        };
        bytes.unwrap_or_else(|| {
            self.mismatch("text");
            Vec::new()
        })
    }

    fn integer<T: TryFrom<i128> + Default>(&mut self) -> T {
        let value = match (self.meaning(), self.reader.dialect) {
            (Some(Meaning::Int(value)), _) => Some(value),
            (Some(Meaning::Float(value)), Dialect::Typed) if !value.is_nan() => {
                Some((value as i128).max(i64::MIN.into()))
            }
            (Some(Meaning::Float(value)), Dialect::Kubernetes | Dialect::Embedded) if value.fract() == 0.0 => {
                Some(value as i128)
            }
            _ => None,
        };
        match value.map(T::try_from) {
            Some(Ok(value)) => return value,
            Some(Err(_)) => self.mismatch("a smaller integer"),
            None => self.mismatch("an integer"),
        }
        T::default()
    }

    fn entries(&mut self) -> Vec<(&'c str, &'c Entry)> {
        if !matches!(self.node.value, Value::Mapping(_)) {
            self.mismatch("a mapping");
        }
        let (at, dialect, report) = (self.at, self.reader.dialect, &mut *self.reader.report);
        self.node.entries(&mut |fault| match fault {
            KeyFault::Repeated(_) if dialect == Dialect::Json => {}
            KeyFault::Repeated(key) => {
                let name = key.text().unwrap_or_default();
                let diagnostic =
                    report.error(Code::RepeatedKey, at.key(name), format!("{} is set twice", quoted(name)));
                diagnostic.span(key.span).help("join the two, or start a new list item with `- `");
            }
            KeyFault::NotScalar(key) => _ = report.error(Code::WrongType, at, "a key must be text").span(key.span),
            KeyFault::MergesNoMapping(value) => {
                report.error(Code::WrongType, at, "`<<` takes a mapping or a list of mappings").span(value.span);
            }
        })
    }
}

impl<'de> de::Deserializer<'de> for Cursor<'_, '_> {
    type Error = Error;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match (&self.node.value, self.meaning()) {
            (Value::Sequence(_), _) => self.deserialize_seq(visitor),
            (Value::Mapping(_), _) => self.deserialize_map(visitor),
            (_, Some(Meaning::Null)) => visitor.visit_unit(),
            (_, Some(Meaning::Bool(value))) => visitor.visit_bool(value),
            (_, Some(Meaning::Int(_))) => self.deserialize_i64(visitor),
            (_, Some(Meaning::Float(value))) => visitor.visit_f64(value),
            _ => self.deserialize_string(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let value = match self.meaning() {
            Some(Meaning::Bool(value)) => Some(value),
            Some(Meaning::Text) if self.reader.dialect == Dialect::Typed => self.node.text().and_then(scalar::old_bool),
            _ => None,
        };
        if value.is_none() {
            self.mismatch("true or false");
        }
        visitor.visit_bool(value.unwrap_or_default())
    }

    fn deserialize_i32<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_i32(self.integer())
    }

    fn deserialize_i64<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_i64(self.integer())
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_string(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let bytes = self.bytes();
        visitor.visit_string(self.reader.repairs.text(bytes))
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_byte_buf(self.bytes())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        match name {
            OCTAL => self.deserialize_i64(visitor),
            // Kubernetes reads a null quantity as zero, which k8s-openapi's type does not.
            "Quantity" if self.node.is_null() => visitor.visit_i64(0),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        if !matches!(self.node.value, Value::Sequence(_)) {
            self.mismatch("a list");
        }
        let items: Vec<&Node> = self.node.items().collect();
        visitor.visit_seq(Items { items: items.into_iter().enumerate(), parent: self })
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let mut entries = self.entries();
        entries.retain(|(_, (key, _))| !key.is_null());
        visitor.visit_map(Entries { entries: entries.into_iter(), pending: None, parent: self })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut known: Vec<(&str, &Entry)> = Vec::new();
        for (name, entry @ (key, value)) in self.entries() {
            let reader = &mut *self.reader;
            let any_case = matches!(reader.dialect, Dialect::Json | Dialect::Embedded);
            let field =
                fields.iter().copied().find(|field| *field == name || any_case && field.eq_ignore_ascii_case(name));
            let field = field.filter(|field| !(reader.hides)(self.at.key(field)));
            if field != Some(name) {
                let unknown = UnknownKey { path: self.at.key(name).into(), span: key.span, siblings: fields };
                (reader.on_unknown)(unknown, reader.report);
            }
            if let Some(field) = field.filter(|_| !value.is_null()) {
                known.retain(|(earlier, _)| *earlier != field);
                known.push((field, entry));
            }
        }
        visitor.visit_map(Entries { entries: known.into_iter(), pending: None, parent: self })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(StrDeserializer::new(&String::from_utf8_lossy(&self.bytes())))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i128 u8 u16 u32 u64 u128 f32 f64 char bytes unit unit_struct tuple tuple_struct identifier ignored_any
    }
}

struct Items<'c, 'a> {
    items: std::iter::Enumerate<std::vec::IntoIter<&'c Node>>,
    parent: Cursor<'c, 'a>,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Cursor { reader, at, .. } = &mut self.parent;
        self.items.next().map(|(index, item)| reader.read_seed(seed, item, at.index(index))).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

struct Entries<'c, 'a> {
    entries: std::vec::IntoIter<(&'c str, &'c Entry)>,
    pending: Option<(&'c str, &'c Entry)>,
    parent: Cursor<'c, 'a>,
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.pending = self.entries.next();
        self.pending.map(|(name, _)| seed.deserialize(StrDeserializer::new(name))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let (name, (_, value)) = self.pending.take().ok_or_else(|| de::Error::custom("a value has no key"))?;
        self.parent.reader.read_seed(seed, value, self.parent.at.key(name))
    }
}
