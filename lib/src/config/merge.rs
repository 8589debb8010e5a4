//! Where merging Butane configs needs more than Ignition's rules: a value that can be given in several ways.

use std::borrow::Cow;

use super::{Owner, Partition, Quadlet, Resource};
use crate::diagnostic::At;
use crate::model::{Keyed, Model, Trace};

/// New contents never inherit the compression, hash or headers of the old.
pub(super) fn forget_replaced_contents(parent: &mut Resource, child: &Resource, _: At<'_>, _: &mut Trace) {
    let has_contents = child.inline.is_some() || child.local.is_some() || child.source.is_some();
    if has_contents && (&child.inline, &child.local, &child.source) != (&parent.inline, &parent.local, &parent.source) {
        *parent = Resource::default();
    }
}

/// `contents` replaces `contents_local`, and the other way round.
macro_rules! forget_replaced_text {
    () => {
        |parent, child, _, _| {
            if child.contents.is_some() || child.contents_local.is_some() {
                (parent.contents, parent.contents_local) = (None, None);
            }
        }
    };
}
pub(super) use forget_replaced_text;

/// A name replaces an ID, and the other way round.
pub(super) fn replace_owner(parent: &mut Owner, child: Owner, _: At<'_>, _: &mut Trace) {
    if !child.is_unset() {
        *parent = child;
    }
}

impl Keyed for Resource {
    fn key(&self) -> Cow<'_, str> {
        format!("{:?}", (&self.source, &self.local, &self.inline)).into()
    }
}

impl Keyed for Quadlet {
    fn key(&self) -> Cow<'_, str> {
        format!("{}/{}", self.rootful, self.name).into()
    }
}

impl Keyed for Partition {
    fn key(&self) -> Cow<'_, str> {
        crate::model::partition_key(self.number, self.label.as_deref())
    }
}
