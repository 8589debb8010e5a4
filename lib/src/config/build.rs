//! Short calls for the common jobs. Everything else is a public field.

use sha2::{Digest, Sha256, Sha512};

use super::{Bytes, Config, Dropin, File, Owner, ROLE_LABEL, Resource, Unit, User, Verification};
use crate::{Mode, Spec, SpecError};

impl Config {
    /// An empty config of `spec`.
    pub fn new(spec: Spec) -> Self {
        Self { variant: Some(spec.variant()), version: Some(spec.version()), ..Self::default() }
    }

    /// The spec that `variant` and `version` name.
    ///
    /// # Errors
    /// If either is unset, or there is no such spec.
    pub fn spec(&self) -> Result<Spec, SpecError> {
        let version = self.version.map(|version| version.to_string()).unwrap_or_default();
        Spec::parse(self.variant.map_or("", |variant| variant.name()), &version)
    }

    /// Sets the name of the MachineConfig.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.metadata.name = Some(name.into());
        self
    }

    /// Sets the label that assigns the MachineConfig to a pool, such as `worker`.
    #[must_use]
    pub fn with_role(mut self, role: impl Into<String>) -> Self {
        self.metadata.labels.insert(ROLE_LABEL.to_owned(), role.into());
        self
    }

    /// Adds a file. Translation refuses two with one path.
    #[must_use]
    pub fn with_file(mut self, file: File) -> Self {
        self.storage.files.push(file);
        self
    }

    /// Adds a unit. Translation refuses two with one name.
    #[must_use]
    pub fn with_unit(mut self, unit: Unit) -> Self {
        self.systemd.units.push(unit);
        self
    }

    /// Lets the public `keys` log in as `user`, besides those that already may.
    #[must_use]
    pub fn with_ssh_keys(mut self, user: &str, keys: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let users = &mut self.passwd.users;
        let user = match users.iter().position(|known| known.name == user) {
            Some(index) => &mut users[index],
            None => users.push_mut(User { name: user.to_owned(), ..User::default() }),
        };
        user.ssh_authorized_keys.extend(keys.into_iter().map(Into::into));
        self
    }

    /// Adds PEM certificates that Ignition trusts for its own fetches. They do not enter the node's trust store.
    #[must_use]
    pub fn with_certificate_authority(mut self, pem: Resource) -> Self {
        self.ignition.security.tls.certificate_authorities.push(pem);
        self
    }

    /// Adds kernel arguments, in the field that this config's variant has for them.
    #[must_use]
    pub fn with_kernel_arguments(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let list = match self.variant {
            Some(crate::Variant::OpenShift) => &mut self.openshift.kernel_arguments,
            _ => &mut self.kernel_arguments.should_exist,
        };
        list.extend(arguments.into_iter().map(Into::into));
        self
    }
}

impl File {
    /// A file at the absolute `path`.
    pub fn new(path: impl Into<String>, contents: Resource) -> Self {
        Self { path: path.into(), contents, ..Self::default() }
    }

    /// Sets its permissions.
    #[must_use]
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode: Some(mode), ..self }
    }

    /// Sets whether it replaces what is already at the path.
    #[must_use]
    pub fn with_overwrite(self, overwrite: bool) -> Self {
        Self { overwrite: Some(overwrite), ..self }
    }

    /// Sets the user and group that own it.
    #[must_use]
    pub fn with_owner(self, user: Owner, group: Owner) -> Self {
        Self { user, group, ..self }
    }
}

impl Owner {
    /// The user or group with this numeric ID.
    pub fn id(id: u32) -> Self {
        Self { id: Some(id.into()), name: None }
    }

    /// The user or group with this name.
    pub fn named(name: impl Into<String>) -> Self {
        Self { id: None, name: Some(name.into()) }
    }
}

impl Resource {
    /// Contents given as text or bytes.
    pub fn inline(contents: impl Into<Vec<u8>>) -> Self {
        Self { inline: Some(Bytes(contents.into())), ..Self::default() }
    }

    /// Contents that translation reads from [`Options::files`](crate::Options::files).
    pub fn local(path: impl Into<String>) -> Self {
        Self { local: Some(path.into()), ..Self::default() }
    }

    /// Contents that the node fetches.
    pub fn url(url: impl Into<String>) -> Self {
        Self { source: Some(url.into()), ..Self::default() }
    }

    /// Makes the node check the contents.
    #[must_use]
    pub fn with_verification(self, verification: Verification) -> Self {
        Self { verification, ..self }
    }
}

impl Verification {
    /// The SHA-256 hash of `contents`, as they are after any unzipping. Ignition 3.0 does not take it.
    ///
    /// ```
    /// let hash = butane_rs::config::Verification::sha256("abc").hash.unwrap();
    /// assert_eq!(hash, "sha256-ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    /// ```
    pub fn sha256(contents: impl AsRef<[u8]>) -> Self {
        Self::of_digest("sha256", &Sha256::digest(contents))
    }

    /// The SHA-512 hash of `contents`, as they are after any unzipping.
    pub fn sha512(contents: impl AsRef<[u8]>) -> Self {
        Self::of_digest("sha512", &Sha512::digest(contents))
    }

    fn of_digest(function: &str, digest: &[u8]) -> Self {
        let digits: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        Self { hash: Some(format!("{function}-{digits}")) }
    }
}

impl Unit {
    /// Settings for the unit `name`, such as `chronyd.service`. Without contents, it is one that the OS ships.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Sets the unit file.
    #[must_use]
    pub fn with_contents(self, contents: impl Into<String>) -> Self {
        Self { contents: Some(contents.into()), ..self }
    }

    /// Sets whether it starts at boot.
    #[must_use]
    pub fn with_enabled(self, enabled: bool) -> Self {
        Self { enabled: Some(enabled), ..self }
    }

    /// Adds a drop-in, whose `name` ends in `.conf`.
    #[must_use]
    pub fn with_dropin(mut self, name: impl Into<String>, contents: impl Into<String>) -> Self {
        self.dropins.push(Dropin { name: name.into(), contents: Some(contents.into()), contents_local: None });
        self
    }
}
