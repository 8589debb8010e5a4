//! Places in a config, as keys and indexes.

use std::borrow::Cow;
use std::fmt;

/// A place in a config, displayed as `$.storage.files.0.path`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Path(pub(crate) Vec<Step<'static>>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Step<'a> {
    Key(Cow<'a, str>),
    Index(usize),
}

impl Path {
    /// The path of dot-separated `keys`.
    pub(crate) fn of(keys: &'static str) -> Self {
        Self(keys.split('.').map(|key| Step::Key(key.into())).collect())
    }

    pub(crate) fn key(mut self, key: impl Into<Cow<'static, str>>) -> Self {
        self.0.push(Step::Key(key.into()));
        self
    }

    pub(crate) fn index(mut self, index: usize) -> Self {
        self.0.push(Step::Index(index));
        self
    }

    pub(crate) fn join(mut self, steps: &[Step<'static>]) -> Self {
        self.0.extend_from_slice(steps);
        self
    }

    pub(crate) fn strip_prefix(&self, prefix: &Self) -> Option<&[Step<'static>]> {
        self.0.strip_prefix(prefix.0.as_slice())
    }

    /// The keys alone, which name a field in every item of its lists.
    pub(crate) fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(Step::as_key)
    }
}

impl Step<'_> {
    pub(crate) fn as_key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            Self::Index(_) => None,
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("$")?;
        self.0.iter().try_for_each(|step| match step {
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, ".{index}"),
        })
    }
}

/// A [`Path`] on the stack, so that walking a config allocates only when there is something to report.
#[derive(Clone, Copy)]
pub(crate) enum At<'a> {
    Root,
    Key(&'a At<'a>, &'a str),
    Index(&'a At<'a>, usize),
}

impl<'a> At<'a> {
    pub(crate) fn key(&'a self, key: &'a str) -> Self {
        At::Key(self, key)
    }

    pub(crate) fn index(&'a self, index: usize) -> Self {
        At::Index(self, index)
    }

    /// Pairs each of `items` with its place in the list that is here.
    pub(crate) fn each<I: IntoIterator>(&'a self, items: I) -> impl Iterator<Item = (At<'a>, I::Item)> {
        items.into_iter().enumerate().map(|(index, item)| (self.index(index), item))
    }

    /// The keys from here up to the root.
    pub(crate) fn keys_upward(self) -> impl Iterator<Item = &'a str> {
        let places = std::iter::successors(Some(self), |at| match at {
            At::Root => None,
            At::Key(parent, _) | At::Index(parent, _) => Some(**parent),
        });
        places.filter_map(|at| if let At::Key(_, key) = at { Some(key) } else { None })
    }
}

impl From<At<'_>> for Path {
    fn from(at: At<'_>) -> Self {
        match at {
            At::Root => Self::default(),
            At::Key(parent, key) => Self::from(*parent).key(key.to_owned()),
            At::Index(parent, index) => Self::from(*parent).index(index),
        }
    }
}
