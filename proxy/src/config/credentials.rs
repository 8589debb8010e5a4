//! The user name and password for an HTTP proxy.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// One line of `user:password`, which neither `Debug` nor an error reveals.
#[derive(Clone, PartialEq)]
pub struct Credentials(String);

impl Credentials {
    /// The value of a `Proxy-Authorization` header.
    pub(crate) fn authorization(&self) -> String {
        format!("Basic {}", STANDARD.encode(&self.0))
    }
}

impl FromStr for Credentials {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let line = text.trim_end_matches(['\r', '\n']);
        if !line.contains(':') || line.contains(char::is_control) {
            return Err("expected one line of the form user:password".into());
        }
        Ok(Self(line.into()))
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Credentials(..)")
    }
}
