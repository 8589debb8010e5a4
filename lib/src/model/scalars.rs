//! Values that serde's own types would read or write wrongly.

use std::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::yaml::OCTAL;

/// Permission bits. Butane YAML shows them in octal, and Ignition JSON in decimal.
///
/// ```
/// assert_eq!(butane_rs::Mode::new(0o644).to_string(), "0644");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mode(u32);

impl Mode {
    /// The mode with these bits. Above `0o7777`, translation refuses it.
    pub const fn new(bits: u32) -> Self {
        Self(bits)
    }

    /// Its bits.
    pub const fn bits(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0{:03o}", self.0)
    }
}

impl fmt::Debug for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mode({self})")
    }
}

impl Serialize for Mode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(OCTAL, &self.0)
    }
}

impl<'de> Deserialize<'de> for Mode {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(OCTAL, ModeVisitor)
    }
}

struct ModeVisitor;

impl<'de> Visitor<'de> for ModeVisitor {
    type Value = Mode;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mode such as 0644")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Mode, D::Error> {
        deserializer.deserialize_any(self)
    }

    /// Validation refuses what is out of range, together with the config's other faults.
    fn visit_i64<E: de::Error>(self, bits: i64) -> Result<Mode, E> {
        Ok(Mode(bits.try_into().unwrap_or(u32::MAX)))
    }

    fn visit_u64<E: de::Error>(self, bits: u64) -> Result<Mode, E> {
        Ok(Mode(bits.try_into().unwrap_or(u32::MAX)))
    }

    /// YAML 1.2 readers such as serde_yaml hand over `0644` as text.
    fn visit_str<E: de::Error>(self, text: &str) -> Result<Mode, E> {
        let digits = text.strip_prefix("0o").or_else(|| text.starts_with('0').then_some(text));
        let bits = digits.and_then(|digits| u32::from_str_radix(digits, 8).ok());
        bits.map(Mode).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}

/// Inline contents: usually text, but any bytes.
///
/// Bytes that are not UTF-8 are `!!binary` in Butane YAML, and a list of numbers through other serde formats.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Bytes(pub Vec<u8>);

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b\"{}\"", self.0.escape_ascii())
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match std::str::from_utf8(&self.0) {
            Ok(text) => serializer.serialize_str(text),
            Err(_) if serializer.is_human_readable() => self.0.serialize(serializer),
            Err(_) => serializer.serialize_bytes(&self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(BytesVisitor)
        } else {
            deserializer.deserialize_byte_buf(BytesVisitor)
        }
    }
}

struct BytesVisitor;

impl<'de> Visitor<'de> for BytesVisitor {
    type Value = Bytes;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text or a list of bytes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Bytes, E> {
        Ok(Bytes(text.into()))
    }

    fn visit_byte_buf<E: de::Error>(self, bytes: Vec<u8>) -> Result<Bytes, E> {
        Ok(Bytes(bytes))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Bytes, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Bytes)
    }
}
