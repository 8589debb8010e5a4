//! What the proxy is told to do: the config file and the files that it names.

mod address;
mod credentials;
mod model;
mod no_proxy;
mod syntax;
mod text;

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustls::RootCertStore;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, TrustAnchor};

pub(crate) use address::parse_bind_address;
pub use address::{Host, HostPort};
pub use credentials::Credentials;
pub use model::Config;
pub(crate) use model::{Check, Health};
pub use no_proxy::NoProxy;
pub use syntax::{Invalid, parse};

/// A config together with the contents of the files that it names.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Settings {
    pub(crate) config: Config,
    pub(crate) credentials: Option<Credentials>,
    /// Empty when health checks accept any certificate.
    pub(crate) authorities: Vec<TrustAnchor<'static>>,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub(crate) struct LoadError {
    path: PathBuf,
    cause: Invalid,
}

impl Settings {
    pub(crate) fn load(path: &Path) -> Result<Self, LoadError> {
        Self::read(path).map_err(|cause| LoadError { path: path.to_owned(), cause })
    }

    fn read(path: &Path) -> Result<Self, Invalid> {
        let config = parse(&text::read(&open(path)?)?)?;
        let beside_config = |name: &Path| path.parent().unwrap_or(path).join(name);

        // The key stands in for the file's name, which by mistake may be the secret itself.
        let credentials = (config.http_proxy.as_ref().and_then(|proxy| proxy.credentials_file.as_deref()))
            .map(|name| read_credentials(&beside_config(name)))
            .transpose()
            .map_err(|cause| format!("http_proxy.credentials_file: {cause}"))?;

        let authorities = match config.health.ca_file.as_deref().map(beside_config) {
            Some(file) => {
                read_authorities(&file).map_err(|cause| format!("health.ca_file: {}: {cause}", file.display()))?
            }
            None => Vec::new(),
        };
        Ok(Self { config, credentials, authorities })
    }
}

fn open(path: &Path) -> Result<File, String> {
    File::open(path).map_err(|error| format!("cannot open the file: {error}"))
}

fn read_credentials(path: &Path) -> Result<Credentials, String> {
    const READABLE_BY_OTHERS: u32 = 0o004;
    let file = open(path)?;
    let bytes = text::read(&file)?;
    if file.metadata().map_err(|error| error.to_string())?.permissions().mode() & READABLE_BY_OTHERS != 0 {
        return Err("every user can read the file; give it mode 0600 or 0640".into());
    }
    text::decode(&bytes)?.parse()
}

fn read_authorities(path: &Path) -> Result<Vec<TrustAnchor<'static>>, String> {
    let pem = text::decode(&text::read(&open(path)?)?)?;
    let mut store = RootCertStore::empty();
    for (number, certificate) in (1..).zip(CertificateDer::pem_slice_iter(pem.as_bytes())) {
        let certificate = certificate.map_err(|error| format!("certificate {number} is not valid PEM: {error}"))?;
        store.add(certificate).map_err(|error| format!("certificate {number}: {error}"))?;
    }
    if store.is_empty() {
        return Err("the file holds no PEM certificate".into());
    }
    Ok(store.roots)
}

#[cfg(test)]
impl Settings {
    /// Settings from the part of a config file that follows `version` and `listen`.
    pub(crate) fn for_test(rest: &str) -> Self {
        let config = parse(format!("version = 1\nlisten = '127.0.0.1:0'\n{rest}").as_bytes()).unwrap();
        Self { config, credentials: None, authorities: Vec::new() }
    }
}
