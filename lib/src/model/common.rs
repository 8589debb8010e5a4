//! The structs that Butane and Ignition spell alike.

use std::borrow::Cow;

use super::{Keyed, append, keyed, model};

model! {
    rename_all = "snake_case";

    /// The user or group that owns a file, directory or link. Set one of the two fields.
    pub struct Owner {
        /// The numeric ID.
        pub id: Option<i64>,
        /// The name, as the node knows it.
        pub name: Option<String>,
    }

    /// A check that fetched contents are the expected ones.
    pub struct Verification {
        /// `sha512-` or `sha256-` and the digest in hex, of the contents after decompression.
        pub hash: Option<String>,
    }

    /// A header for an HTTP or HTTPS request.
    pub struct HttpHeader {
        /// The header's name.
        pub name: String,
        /// Its value. Without one, a merged config removes the header from its parent.
        pub value: Option<String>,
    }

    /// A software RAID array.
    pub struct Raid {
        /// The paths of the member devices, spares included.
        pub devices: Vec<String>,
        /// The level, such as `raid1` or `stripe`.
        pub level: Option<String>,
        /// The name. The array appears as `/dev/md/NAME`.
        pub name: String,
        /// Further arguments for `mdadm`.
        pub options: Vec<String> => append,
        /// How many of the devices are spares.
        pub spares: Option<i64>,
    }

    /// A Tang server that can unlock a LUKS volume over the network.
    pub struct Tang {
        /// The server's advertisement as JSON, for binding without reaching the server.
        pub advertisement: Option<String>,
        /// The thumbprint of a signing key that the server is trusted with.
        pub thumbprint: Option<String>,
        /// The server's `http` or `https` URL.
        pub url: String,
    }

    /// Unlocking with an IBM Crypto Express card, on s390x.
    pub struct Cex {
        /// Whether the card protects the volume's key.
        pub enabled: Option<bool>,
    }
}

keyed!(Raid.name, Tang.url);

impl Keyed for HttpHeader {
    fn key(&self) -> Cow<'_, str> {
        self.name.as_str().into()
    }

    fn deletes(&self) -> bool {
        self.value.is_none()
    }
}

/// A partition is known by its number, or else by its label.
pub(crate) fn partition_key(number: i64, label: Option<&str>) -> Cow<'static, str> {
    match (number, label) {
        (0, Some(label)) => format!("label {label}").into(),
        (0, None) => "".into(),
        _ => format!("number {number}").into(),
    }
}
