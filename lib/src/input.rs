//! The bytes that the library reads, with the names that diagnostics give them.

/// The bytes of one file, and of any fragments that are merged over it.
///
/// ```
/// use butane_rs::{Input, Options};
///
/// let base = Input::new("base.bu", "{variant: fcos, version: 1.6.0, storage: {files: [{path: /etc/a}]}}");
/// let site = Input::new("site.bu", "storage: {files: [{path: /etc/a, mode: 0600}]}");
/// let output = base.with_fragment(site).translate(&Options::new())?.strict()?;
/// assert!(output.to_string().contains(r#"{"path":"/etc/a","mode":384}"#));
/// # Ok::<(), butane_rs::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub(crate) name: Option<String>,
    pub(crate) bytes: Vec<u8>,
    pub(crate) fragments: Vec<Input>,
}

impl Input {
    /// An input called `name`. The name is never opened.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: Some(name.into()), ..Self::unnamed(bytes) }
    }

    pub(crate) fn unnamed(bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: None, bytes: bytes.into(), fragments: Vec::new() }
    }

    /// Nothing tells where in a broken text its Secrets are, so no line of such a text may be shown.
    #[cfg(any(feature = "pod", feature = "rollout"))]
    pub(crate) fn may_hold_secret(&self) -> bool {
        self.bytes.split(|byte| !byte.is_ascii_alphabetic()).any(|word| word == b"Secret")
    }

    /// This Butane config with `later` merged over it, as by [`Config::merge`](crate::Config::merge).
    #[must_use]
    pub fn with_fragment(mut self, mut later: Self) -> Self {
        let rest = std::mem::take(&mut later.fragments);
        self.fragments.push(later);
        self.fragments.extend(rest);
        self
    }
}
