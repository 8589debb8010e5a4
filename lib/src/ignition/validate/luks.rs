//! Encrypted volumes.

use super::{Validator, text};
use crate::diagnostic::{At, Code};
use crate::ignition::{Clevis, ClevisCustom, Luks};
use crate::spec::Feature;

impl Validator<'_> {
    pub(super) fn luks(&mut self, luks: &Luks, at: At<'_>) {
        if luks.name.contains('/') {
            self.report.error(Code::InvalidValue, at.key("name"), "a volume's name cannot hold `/`");
        }
        self.label(&luks.label, 47, "LUKS", at);
        self.path(text(&luks.device), at.key("device"));
        if !self.resource(&luks.key_file, at.key("key_file")) {
            self.report.error(Code::InvalidUrl, at, "this volume's key cannot be fetched");
        }
        self.unique(&luks.open_options, at.key("open_options"));
        let uses_clevis = luks.clevis.as_ref().is_some_and(|clevis| self.clevis(clevis, at.key("clevis")));
        if luks.cex.enabled == Some(true) && (uses_clevis || !text(&luks.key_file.source).is_empty()) {
            self.report.error(Code::Conflict, at.key("cex"), "`cex` cannot be combined with `clevis` or a key file");
        }
    }

    /// Returns whether any pin is set.
    fn clevis(&mut self, clevis: &Clevis, at: At<'_>) -> bool {
        self.unique(&clevis.tang, at.key("tang"));
        for (at, tang) in at.key("tang").each(&clevis.tang) {
            self.url(&tang.url, &["http", "https"], at.key("url"));
            if text(&tang.thumbprint).is_empty() {
                self.report.error(Code::Missing, at.key("thumbprint"), "a Tang server needs a `thumbprint`");
            }
            let advertisement = text(&tang.advertisement);
            if !advertisement.is_empty() && serde_json::from_str::<serde::de::IgnoredAny>(advertisement).is_err() {
                self.report.error(Code::Syntax, at.key("advertisement"), "the advertisement is not JSON");
            }
        }
        let built_in =
            !clevis.tang.is_empty() || clevis.tpm2 == Some(true) || clevis.threshold.is_some_and(|count| count != 0);
        let custom = clevis.custom.as_ref().is_some_and(|custom| self.custom_pin(custom, at.key("custom")));
        if built_in && custom {
            self.report.error(Code::Conflict, at, "`custom` cannot be combined with `tpm2`, `tang` or `threshold`");
        }
        built_in || custom
    }

    /// Returns whether it counts as set.
    fn custom_pin(&mut self, custom: &ClevisCustom, at: At<'_>) -> bool {
        let (pin, config) = (text(&custom.pin), text(&custom.config));
        let can_be_absent = self.version.has(Feature::AbsentValues);
        if !pin.is_empty() || !config.is_empty() || can_be_absent && custom.needs_network == Some(true) {
            if pin.is_empty() || !self.version.has(Feature::AnyClevisPin) {
                self.choice("pin", pin, &["tpm2", "tang", "sss"], at.key("pin"));
            }
            if config.is_empty() {
                self.report.error(Code::Missing, at.key("config"), "a custom pin needs a `config`");
            }
        }
        !pin.is_empty() || !can_be_absent
    }
}
