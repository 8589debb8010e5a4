//! Contents, and how Ignition fetches them.

use super::{Bytes, HttpHeader, Verification, merge};
use crate::model::model;

model! {
    rename_all = "snake_case";

    /// Contents. Set one of `inline`, `local` and `source`.
    pub struct Resource {
        /// The contents themselves.
        pub inline: Option<Bytes>,
        /// A file to embed, relative to the files directory.
        pub local: Option<String>,
        /// A URL that the node fetches: `https`, `http`, `tftp`, `s3`, `gs`, `arn` or `data`.
        pub source: Option<String>,
        /// `gzip` if the contents as given are compressed, and the node is to unzip them.
        pub compression: Option<String>,
        /// Headers to send with an `http` or `https` source.
        pub http_headers: Vec<HttpHeader>,
        /// A check that the contents are the expected ones.
        pub verification: Verification,
    } => merge::forget_replaced_contents;

    /// Settings for Ignition itself.
    pub struct Settings {
        /// Other Ignition configs to apply.
        pub config: ChildConfigs,
        /// How long fetches may take.
        pub timeouts: Timeouts,
        /// Whom Ignition trusts.
        pub security: Security,
        /// The proxy that Ignition fetches through.
        pub proxy: Proxy,
    }

    /// Other Ignition configs, which the node applies at first boot.
    pub struct ChildConfigs {
        /// Configs to merge over this one, in order.
        pub merge: Vec<Resource>,
        /// A config to use in place of this one.
        pub replace: Resource,
    }

    /// How long fetches may take, in seconds. Zero means no limit.
    pub struct Timeouts {
        /// The wait for a response's headers. Ten by default.
        pub http_response_headers: Option<i64>,
        /// The time for a whole fetch, retries included. No limit by default.
        pub http_total: Option<i64>,
    }

    /// Whom Ignition trusts.
    pub struct Security {
        /// Trust for HTTPS.
        pub tls: Tls,
    }

    /// Trust for Ignition's HTTPS fetches.
    pub struct Tls {
        /// PEM certificates to trust besides the system's. They do not enter the node's own trust store.
        pub certificate_authorities: Vec<Resource>,
    }

    /// The proxy that Ignition fetches through.
    pub struct Proxy {
        /// The proxy's URL for HTTP, and for HTTPS unless `https_proxy` is set.
        pub http_proxy: Option<String>,
        /// The proxy's URL for HTTPS.
        pub https_proxy: Option<String>,
        /// Hosts, domains and address ranges to reach directly.
        pub no_proxy: Vec<String>,
    }
}
