//! Serde types to trees, keeping the order of their fields.

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use serde::Serialize;
use serde::de::value::Error;
use serde::ser::{self, Error as _, Impossible};

use super::{Node, OCTAL, Tag, Value};

/// The tree of one of our models or of a Kubernetes type. Neither holds an enum with data, the one thing
/// that has no form here.
pub(crate) fn to_node(value: &impl Serialize) -> Node {
    value.serialize(&mut Serializer::default()).unwrap_or_else(|_| null())
}

fn null() -> Node {
    Node::scalar("null", Tag::Plain)
}

#[derive(Default)]
struct Serializer {
    /// Field names are shared, which halves the allocations for a long list of structs.
    names: HashMap<&'static str, Arc<str>>,
}

struct Collection<'a> {
    serializer: &'a mut Serializer,
    children: Vec<Node>,
}

macro_rules! plain {
    ($($method:ident($kind:ty)),*) => {$(
        fn $method(self, value: $kind) -> Result<Node, Error> {
            Ok(Node::scalar(value.to_string(), Tag::Plain))
        }
    )*};
}

macro_rules! unsupported {
    ($($method:ident($($argument:ty),*) -> $output:ident),*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<Self::$output, Error> {
            Err(Error::custom("this type has no YAML form"))
        }
    )*};
}

impl<'a> ser::Serializer for &'a mut Serializer {
    type Ok = Node;
    type Error = Error;
    type SerializeSeq = Collection<'a>;
    type SerializeMap = Collection<'a>;
    type SerializeStruct = Collection<'a>;
    type SerializeTuple = Impossible<Node, Error>;
    type SerializeTupleStruct = Impossible<Node, Error>;
    type SerializeTupleVariant = Impossible<Node, Error>;
    type SerializeStructVariant = Impossible<Node, Error>;

    plain! {
        serialize_bool(bool), serialize_f32(f32), serialize_f64(f64),
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64)
    }

    unsupported! {
        serialize_char(char) -> Ok,
        serialize_unit_struct(&'static str) -> Ok,
        serialize_tuple(usize) -> SerializeTuple,
        serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct,
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> SerializeTupleVariant,
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> SerializeStructVariant
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_str(self, text: &str) -> Result<Node, Error> {
        Ok(Node::scalar(text, Tag::Text))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Node, Error> {
        Ok(Node::scalar(crate::go::BASE64.encode(bytes), Tag::Binary))
    }

    fn serialize_none(self) -> Result<Node, Error> {
        Ok(null())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Node, Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Node, Error> {
        Ok(null())
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Node, Error> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<Node, Error> {
        let mut node = value.serialize(self)?;
        if let (OCTAL, Value::Scalar(_, tag)) = (name, &mut node.value) {
            *tag = Tag::Octal;
        }
        Ok(node)
    }

    fn serialize_newtype_variant<T: ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: &T,
    ) -> Result<Node, Error> {
        Err(Error::custom("an enum with data has no YAML form"))
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Collection<'a>, Error> {
        Ok(Collection { serializer: self, children: Vec::with_capacity(length.unwrap_or(0)) })
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Collection<'a>, Error> {
        self.serialize_seq(length.map(|length| 2 * length))
    }

    fn serialize_struct(self, _: &'static str, length: usize) -> Result<Collection<'a>, Error> {
        self.serialize_map(Some(length))
    }
}

impl Collection<'_> {
    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.children.push(value.serialize(&mut *self.serializer)?);
        Ok(())
    }
}

impl ser::SerializeSeq for Collection<'_> {
    type Ok = Node;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.push(value)
    }

    fn end(self) -> Result<Node, Error> {
        Ok(Node::new(Value::Sequence(self.children.into())))
    }
}

impl ser::SerializeMap for Collection<'_> {
    type Ok = Node;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.push(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.push(value)
    }

    fn end(self) -> Result<Node, Error> {
        Ok(Node::new(Value::pairs(self.children)))
    }
}

impl ser::SerializeStruct for Collection<'_> {
    type Ok = Node;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
        let name = self.serializer.names.entry(name).or_insert_with(|| name.into());
        self.children.push(Node::scalar(Arc::clone(name), Tag::Text));
        self.push(value)
    }

    fn end(self) -> Result<Node, Error> {
        ser::SerializeMap::end(self)
    }
}
