//! systemd units and Podman quadlets.

use super::merge::forget_replaced_text;
use crate::model::{keyed, model};

model! {
    rename_all = "snake_case";

    /// systemd units.
    pub struct Systemd {
        /// Units to write, enable or mask.
        pub units: Vec<Unit>,
        /// Podman quadlets, which systemd turns into units at boot.
        pub quadlets: Vec<Quadlet>,
    }

    /// A unit.
    pub struct Unit {
        /// Its name with the type's suffix, such as `chronyd.service`.
        pub name: String,
        /// Whether it starts at boot. Enabling acts on its `[Install]` section.
        pub enabled: Option<bool>,
        /// True to stop it from ever starting, false to undo that.
        pub mask: Option<bool>,
        /// The unit file. Without one, the settings apply to a unit that the OS ships.
        pub contents: Option<String>,
        /// A file that holds the contents, relative to the files directory.
        pub contents_local: Option<String>,
        /// Files that amend the unit.
        pub dropins: Vec<Dropin>,
    } => forget_replaced_text!();

    /// A file that amends a unit or quadlet.
    pub struct Dropin {
        /// Its name, which ends in `.conf`.
        pub name: String,
        /// What it holds.
        pub contents: Option<String>,
        /// A file that holds the contents, relative to the files directory.
        pub contents_local: Option<String>,
    } => forget_replaced_text!();

    /// A Podman quadlet.
    pub struct Quadlet {
        /// Its file name, such as `web.container`. An instance such as `web@a.container` links to its template.
        pub name: String,
        /// True to run it as root. Otherwise it is installed for every user.
        pub rootful: bool,
        /// The quadlet file.
        pub contents: Option<String>,
        /// A file that holds the contents, relative to the files directory.
        pub contents_local: Option<String>,
        /// Files that amend the quadlet.
        pub dropins: Vec<Dropin>,
    } => forget_replaced_text!();
}

keyed!(Unit.name, Dropin.name);

impl Quadlet {
    /// For an instance such as `web@a.container`, the name of its template.
    pub(crate) fn template(&self) -> Option<String> {
        let (base, instance) = self.name.split_once('@')?;
        let (_, extension) = self.name.rsplit_once('.')?;
        (instance.strip_prefix('.') != Some(extension)).then(|| format!("{base}@.{extension}"))
    }
}
