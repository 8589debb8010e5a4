//! Units and drop-ins.

use std::collections::HashMap;

use super::{Validator, text};
use crate::diagnostic::{At, Code, one_of, quoted};
use crate::go;
use crate::ignition::{Unit, unit_file};

const UNIT_SUFFIXES: [&str; 12] = [
    ".service",
    ".socket",
    ".timer",
    ".mount",
    ".automount",
    ".swap",
    ".target",
    ".path",
    ".slice",
    ".scope",
    ".device",
    ".snapshot",
];

impl Validator<'_> {
    pub(super) fn units(&mut self, units: &[Unit], at: At<'_>) {
        self.unique(units, at);
        let mut lacks_install = HashMap::new();
        for (at, unit) in at.each(units) {
            self.suffix(&unit.name, &UNIT_SUFFIXES, at);
            lacks_install.insert(unit.name.as_str(), self.contents_lack_install(&unit.contents, at));
            self.unique(&unit.dropins, at.key("dropins"));
            for (at, dropin) in at.key("dropins").each(&unit.dropins) {
                self.suffix(&dropin.name, &[".conf"], at);
                self.contents_lack_install(&dropin.contents, at);
            }
        }
        for (at, unit) in at.each(units).filter(|(_, unit)| unit.enabled == Some(true)) {
            for name in std::iter::once(unit.name.clone()).chain(template_of(&unit.name)) {
                if lacks_install.get(name.as_str()) == Some(&true) {
                    let message = format!("enabling has no effect, since {} has no `[Install]` section", quoted(&name));
                    let diagnostic = self.report.warning(Code::NoInstallSection, at.key("contents"), message);
                    diagnostic.help("add one, such as with `WantedBy=multi-user.target`");
                }
            }
        }
    }

    fn suffix(&mut self, name: &str, suffixes: &[&str], at: At<'_>) {
        if name.is_empty() {
            self.report.error(Code::Missing, at.key("name"), "`name` is missing");
        } else if !suffixes.contains(&go::path::extension(name)) {
            let message = format!("systemd would not load {}", quoted(name));
            self.report
                .error(Code::InvalidValue, at.key("name"), message)
                .help(format!("end the name in {}", one_of(suffixes)));
        }
    }

    /// Reports contents that do not parse, and returns whether they parse and have no `[Install]` setting.
    fn contents_lack_install(&mut self, contents: &Option<String>, at: At<'_>) -> bool {
        match unit_file::parse(text(contents)) {
            Ok(sections) => {
                !text(contents).is_empty()
                    && !sections.iter().any(|section| section.name == "Install" && section.settings > 0)
            }
            Err(error) => {
                self.report.error(
                    Code::UnitSyntax,
                    at.key("contents"),
                    format!("in line {} of the unit, {}", error.line, error.cause),
                );
                false
            }
        }
    }
}

/// For `name@instance.service`, `name@.service`.
fn template_of(name: &str) -> Option<String> {
    let stem = name.strip_suffix(".service").filter(|stem| !stem.contains('\n'))?;
    let (at, _) = stem.match_indices('@').find(|(at, _)| *at > 0 && at + 1 < stem.len())?;
    Some(format!("{}@.service", &stem[..at]))
}
