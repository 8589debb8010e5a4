//! Data URLs back to text that people can read, or to local files.

use std::collections::BTreeMap;

use crate::Spec;
use crate::config::{Bytes, Config};
use crate::diagnostic::{At, Code, Path, Report, Step};
use crate::ignition::{self, DecodeError};
use crate::lower::for_each_resource;
use crate::rollout::extract::{Decoder, stays_inside};
use crate::spec::FieldRules;
use crate::yaml::{Node, Style, Tag, emit};

/// Longer text goes into a local file, where there may be any.
const LONGEST_INLINE: usize = 32 << 10;

pub(super) struct Unembedding<'a> {
    pub(super) spec: Spec,
    pub(super) limits: &'a crate::Limits,
    /// The directory for this config's local files, with its final slash. `None` if there are to be none.
    pub(super) directory: Option<String>,
}

impl Unembedding<'_> {
    /// Gives the local files that `config` now names. Contents that suit neither form keep their URL.
    pub(super) fn run(&self, config: &mut Config, report: &mut Report) -> BTreeMap<String, Vec<u8>> {
        let paths: Vec<String> = config.storage.files.iter().map(|file| file.path.clone()).collect();
        let (absent, mut decoder) = (FieldRules::absent_from(self.spec), Decoder::new(self.limits.embedded_bytes));
        let mut files = BTreeMap::new();
        for_each_resource(config, |at, resource| {
            if !resource.source.as_deref().is_some_and(|source| source.starts_with("data:")) {
                return;
            }
            let (source, compression) = (resource.source.clone(), resource.compression.clone());
            let bytes = match decoder.decode(&ignition::Resource { source, compression, ..Default::default() }) {
                Ok(bytes) => bytes,
                Err(error) => {
                    match error {
                        DecodeError::TooLarge(_) => report.error(Code::Limit, at, error.to_string()),
                        _ => report.warning(Code::InvalidValue, at, format!("{error}, so they are kept as they are")),
                    };
                    return;
                }
            };
            let has = |key| absent.find(|| std::iter::once(key).chain(at.keys_upward())).is_none();
            let is_text = std::str::from_utf8(&bytes).is_ok_and(|text| !text.contains('\0'));
            let can_inline = is_text && has("inline") && self.passes_as_child(&bytes, at);
            let name = self.local_name(&at.into(), &paths).filter(|_| has("local"));
            match name.filter(|_| !can_inline || bytes.len() > LONGEST_INLINE) {
                Some(name) => {
                    resource.local = Some(name.clone());
                    files.insert(name, bytes);
                }
                None if can_inline => resource.inline = Some(Bytes(bytes)),
                None => return,
            }
            (resource.source, resource.compression) = (None, None);
        });
        files
    }

    /// Butane checks a child config that is inline, and no other.
    fn passes_as_child(&self, bytes: &[u8], at: At<'_>) -> bool {
        let mut found = Report::default();
        if at.keys_upward().any(|key| key == "config") {
            ignition::read::check_child(bytes, self.spec.ignition_version(), self.limits, at, &mut found);
        }
        found.iter().next().is_none()
    }

    /// A file's own path, or else the place in the config.
    fn local_name(&self, at: &Path, paths: &[String]) -> Option<String> {
        let name = match at.strip_prefix(&Path::of("storage.files")) {
            Some([Step::Index(index), _]) => paths.get(*index)?.trim_start_matches('/').to_owned(),
            _ => at.to_string().replace("$.", ""),
        };
        Some(format!("{}{name}", self.directory.as_ref()?)).filter(|name| stays_inside(name))
    }
}

/// In a MachineConfig, Butane drops the first line of a block if it is empty. A second one stands in for it.
pub(super) fn guard_first_lines(config: &mut Config) {
    for unit in &mut config.systemd.units {
        let texts = unit.dropins.iter_mut().map(|dropin| &mut dropin.contents).chain([&mut unit.contents]);
        for text in texts.flatten().filter(|text| text.starts_with('\n')) {
            if emit(&Node::scalar(text.as_str(), Tag::Text), Style::Butane).starts_with('|') {
                text.insert(0, '\n');
            }
        }
    }
}
