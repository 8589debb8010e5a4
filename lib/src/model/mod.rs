//! What the Butane and Ignition models have in common: one macro gives each struct serde, a merge, a walk over
//! the fields that are set, and a description of its shape.

mod common;
mod merge;
mod scalars;

use std::collections::BTreeMap;

pub(crate) use common::partition_key;
pub use common::{Cex, HttpHeader, Owner, Raid, Tang, Verification};
pub(crate) use merge::{Keyed, Trace, append, displace, keyed};
pub use scalars::{Bytes, Mode};

use crate::diagnostic::At;

/// The structure of a model, for advice on misplaced keys and for schemas.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Text,
    Integer,
    Boolean,
    Labels,
    List(&'static Shape),
    Struct(&'static str, &'static [Field]),
}

pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    pub(crate) description: &'static str,
}

/// Places in a model are named by its Rust fields, which are Butane's keys.
pub(crate) trait Model: Sized {
    const SHAPE: Shape;

    /// Whether the value is left out when written.
    fn is_unset(&self) -> bool {
        false
    }

    /// Merges `child` over `self` by Ignition's rules.
    fn merge_child(&mut self, child: Self, _at: At<'_>, _trace: &mut Trace) {
        *self = child;
    }

    /// Visits each field that is set, and enters it if `visit` says so.
    fn walk(&self, _at: At<'_>, _visit: &mut dyn FnMut(At<'_>) -> bool) {}
}

/// Declares model structs. `=> function` after a field replaces its merge; after a struct, it runs before the merge.
macro_rules! model {
    (
        rename_all = $case:literal;
        $(
            $(#[doc = $doc:literal])+
            pub struct $name:ident {
                $(
                    $(#[doc = $field_doc:literal])+
                    $(#[serde($($serde:tt)+)])?
                    pub $field:ident: $kind:ty $(=> $merge:path)?,
                )+
                $(#[serde(skip)] pub(crate) $hidden:ident: $hidden_kind:ty,)?
            } $(=> $prepare:expr;)?
        )+
    ) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = $case)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $field_doc])+
                $(#[serde($($serde)+)])?
                #[serde(skip_serializing_if = "crate::model::Model::is_unset")]
                pub $field: $kind,
            )+
            $(#[serde(skip)] pub(crate) $hidden: $hidden_kind,)?
        }

        impl crate::model::Model for $name {
            const SHAPE: crate::model::Shape = crate::model::Shape::Struct(stringify!($name), &[$(crate::model::Field {
                name: stringify!($field),
                shape: <$kind as crate::model::Model>::SHAPE,
                description: concat!($($field_doc),+).trim_ascii_start(),
            }),+]);

            fn is_unset(&self) -> bool {
                $(crate::model::Model::is_unset(&self.$field))&&+
            }

            fn merge_child(&mut self, child: Self, at: crate::diagnostic::At<'_>, trace: &mut crate::model::Trace) {
                $(
                    let prepare: fn(&mut Self, &Self, crate::diagnostic::At<'_>, &mut crate::model::Trace) = $prepare;
                    prepare(self, &child, at, trace);
                )?
                $(
                    let merge = crate::model::model!(@merge $($merge)?);
                    merge(&mut self.$field, child.$field, at.key(stringify!($field)), trace);
                )+
                $(self.$hidden.extend(child.$hidden);)?
            }

            fn walk(&self, at: crate::diagnostic::At<'_>, visit: &mut dyn FnMut(crate::diagnostic::At<'_>) -> bool) {
                $(
                    let field = at.key(stringify!($field));
                    if !crate::model::Model::is_unset(&self.$field) && visit(field) {
                        crate::model::Model::walk(&self.$field, field, visit);
                    }
                )+
            }
        }
    )+};
    (@merge) => { crate::model::Model::merge_child };
    (@merge $merge:path) => { $merge };
}
pub(crate) use model;

macro_rules! text {
    ($($kind:ty),*) => {$(
        impl Model for $kind {
            const SHAPE: Shape = Shape::Text;
        }
    )*};
}

text!(String, Bytes, crate::Variant, crate::Version, crate::IgnitionVersion);

impl Model for Mode {
    const SHAPE: Shape = Shape::Integer;
}

impl Model for i64 {
    const SHAPE: Shape = Shape::Integer;

    fn is_unset(&self) -> bool {
        *self == 0
    }
}

impl Model for bool {
    const SHAPE: Shape = Shape::Boolean;

    fn is_unset(&self) -> bool {
        !self
    }
}

impl Model for BTreeMap<String, String> {
    const SHAPE: Shape = Shape::Labels;

    fn is_unset(&self) -> bool {
        self.is_empty()
    }

    fn merge_child(&mut self, child: Self, _: At<'_>, _: &mut Trace) {
        self.extend(child);
    }
}

impl<T: Model> Model for Option<T> {
    const SHAPE: Shape = T::SHAPE;

    fn is_unset(&self) -> bool {
        self.is_none()
    }

    fn merge_child(&mut self, child: Self, at: At<'_>, trace: &mut Trace) {
        match (self, child) {
            (Some(parent), Some(child)) => parent.merge_child(child, at, trace),
            (parent @ None, child) => *parent = child,
            (Some(_), None) => _ = trace.inherited.insert(at.into()),
        }
    }

    fn walk(&self, at: At<'_>, visit: &mut dyn FnMut(At<'_>) -> bool) {
        if let Some(value) = self {
            value.walk(at, visit);
        }
    }
}

impl<T: Model + Keyed + Clone> Model for Vec<T> {
    const SHAPE: Shape = Shape::List(&T::SHAPE);

    fn is_unset(&self) -> bool {
        self.is_empty()
    }

    fn merge_child(&mut self, child: Self, at: At<'_>, trace: &mut Trace) {
        merge::by_key(self, child, at, trace);
    }

    fn walk(&self, at: At<'_>, visit: &mut dyn FnMut(At<'_>) -> bool) {
        at.each(self).for_each(|(at, item)| item.walk(at, visit));
    }
}
