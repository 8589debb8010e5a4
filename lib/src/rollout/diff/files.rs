//! Files. The operator compares their entries without decoding them, so any other spelling is a change.

use super::compare::{Comparison, Verdict, paired, status};
use super::details::{Details, counted};
use super::registries::Registries;
use super::{Kind, Status, Withheld};
use crate::diagnostic::{Code, Path, Report, quoted};
use crate::ignition::{DecodeError, File, Owner, Resource};
use crate::rollout::Step;
use crate::rollout::configs::name;
use crate::rollout::extract::{DEFAULT_MODE, Decoder};
use crate::rollout::facts::{FORCE_FILE, REGISTRIES_CONF, RELOAD_CRIO};
use crate::rollout::secrets::is_secret_path;

type Decoded = Result<Vec<u8>, DecodeError>;

impl<'a> Comparison<'a> {
    fn file_pairs(&self) -> impl Iterator<Item = (std::borrow::Cow<'a, str>, [Option<&'a File>; 2])> + use<'a> {
        paired(self.sides.map(|side| &side.ignition.storage.files[..])).into_iter()
    }

    /// Gives the path of each new file that a node cannot write, changed or not, and the reason.
    pub(super) fn files(&mut self, limit: usize, report: &mut Report) -> Vec<(String, String)> {
        let (mut decoders, mut unwritable) = ([Decoder::new(limit), Decoder::new(limit)], Vec::new());
        for (path, files) in self.file_pairs() {
            let differs = files[0] != files[1];
            let wanted = [files[0].filter(|_| differs), files[1]];
            let decoded = [0, 1].map(|side| wanted[side].map(|file| decoders[side].decode(&file.contents)));
            if let Some(Err(error)) = decoded.iter().flatten().find(|it| matches!(it, Err(DecodeError::TooLarge(_)))) {
                report.error(Code::Limit, Path::default(), format!("with {}, {error}", quoted(&path)));
                break;
            }
            let fault = files[1].zip(decoded[1].as_ref()).and_then(|(file, decoded)| fault(file, decoded));
            unwritable.extend(fault.map(|reason| (path.to_string(), reason)));
            if differs {
                self.file(&path, files, &decoded);
            }
        }
        unwritable
    }

    fn file(&mut self, path: &str, files: [Option<&File>; 2], decoded: &[Option<Decoded>; 2]) {
        let mut details = self.details();
        let status = status(files.map(|file| file.is_some()));
        details.value("mode", files.map(|file| file?.mode));
        details.value("user", files.map(|file| owner(&file?.user)));
        details.value("group", files.map(|file| owner(&file?.group)));
        if status == Status::Modified {
            details.value("overwrite", files.map(|file| file?.overwrite));
        }
        let blank = File::default();
        let [old, new] = files.map(|file| file.unwrap_or(&blank));
        details.value("hash", [old, new].map(|file| file.contents.verification.hash.as_ref()));
        details.section("httpHeaders", [old, new].map(|file| &file.contents.http_headers));
        details.section("append", [old, new].map(|file| &file.append));
        let same_contents = contents(&mut details, path, [old, new].map(|file| &file.contents), decoded);

        let on_node = |file: &File| {
            let owner = |it: &Owner| {
                it.id
                    .map(|id| id.to_string())
                    .or(it.name.clone())
                    .filter(|it| !matches!(it.as_str(), "" | "root" | "0"))
            };
            (file.mode.unwrap_or(DEFAULT_MODE), owner(&file.user), owner(&file.group), file.overwrite != Some(false))
        };
        let verdict = Verdict::by_rule(self.options.policy.for_file(path, self.release), "path");
        let entry = self.sides.iter().rev().find_map(|side| side.files.get(path)?.last());
        let change = self.add(Kind::File, Some(path), status, details, verdict);
        change.encoding_only = same_contents
            && on_node(old) == on_node(new)
            && (&old.append, &old.contents.verification) == (&new.append, &new.contents.verification);
        change.config = entry.map(|entry| name(entry.config).to_owned());
    }

    /// The operator looks into `registries.conf` only under its own rule for it, and if nothing else drains the node.
    pub(super) fn judge_registries(&mut self) {
        let rule = self.options.policy.for_file(REGISTRIES_CONF, self.release);
        let drains =
            self.changes.iter().flat_map(|it| &it.steps).any(|step| matches!(step, Step::Drain | Step::Reboot));
        let files = self.sides.map(|side| side.ignition.storage.files.iter().find(|file| file.path == REGISTRIES_CONF));
        let is_it = |it: &&mut super::Change| it.kind == Kind::File && it.name.as_deref() == Some(REGISTRIES_CONF);
        let Some(change) = self.changes.iter_mut().find(is_it).filter(|_| rule.is_some_and(|it| !it.is_own)) else {
            return;
        };
        let unreadable = |side: &str, fault: &str| match drains {
            true => Verdict::Takes(
                vec![RELOAD_CRIO],
                format!(
                    "the {side} file {fault}, which the operator overlooks only because another change drains the node"
                ),
            ),
            false => {
                Verdict::Refused(format!("the operator parses this file as it is stored, and the {side} one {fault}"))
            }
        };
        let verdict = match files.map(Registries::read) {
            [_, Err(fault)] => unreadable("new", fault),
            [Err(fault), _] => unreadable("old", fault),
            [Ok(old), Ok(new)] => match old.danger(&new, self.release) {
                Some(danger) => Verdict::Takes(vec![Step::Drain, RELOAD_CRIO], danger),
                None => Verdict::Takes(vec![RELOAD_CRIO], "no image name changes its meaning".to_owned()),
            },
        };
        verdict.apply(change);
    }
}

fn fault(file: &File, decoded: &Decoded) -> Option<String> {
    Some(match decoded {
        _ if !file.append.is_empty() => "the operator does not append to files".to_owned(),
        _ if file.path == FORCE_FILE => "the operator refuses to write this path".to_owned(),
        _ if file.contents.source.as_deref() == Some("") => "an empty `source` is no data URL".to_owned(),
        Err(DecodeError::NotEmbedded) => "the operator does not fetch files".to_owned(),
        Err(error) => error.to_string(),
        Ok(_) => return None,
    })
}

fn owner(owner: &Owner) -> Option<String> {
    match (owner.id, &owner.name) {
        (Some(id), Some(name)) => Some(format!("{} ({id})", quoted(name))),
        (Some(id), None) => Some(id.to_string()),
        (None, name) => name.as_deref().map(|name| if name.is_empty() { "\"\"" } else { name }.to_owned()),
    }
}

/// Returns whether both sides are known to have the same bytes.
fn contents(details: &mut Details, path: &str, resources: [&Resource; 2], decoded: &[Option<Decoded>; 2]) -> bool {
    let respelt = resources[0].source != resources[1].source || resources[0].compression != resources[1].compression;
    match decoded.each_ref().map(|side| side.as_ref().map(Result::as_deref).transpose()) {
        [Ok(Some(old)), Ok(Some(new))] if old == new => {
            if respelt {
                details.described("encoding", resources.map(|resource| Some(encoding(resource))), None);
            }
            return true;
        }
        [Ok(old), Ok(new)] => details.contents("contents", [old, new], is_secret_path(path)),
        _ if respelt => {
            let describe = |side: usize| {
                Some(match decoded[side].as_ref()? {
                    Ok(bytes) => counted(bytes.len(), "byte"),
                    // A query may hold a signature.
                    Err(DecodeError::NotEmbedded) => resources[side].source.as_deref()?.split('?').next()?.to_owned(),
                    Err(_) => encoding(resources[side]),
                })
            };
            details.described("contents", [0, 1].map(describe), Some(Withheld::Unavailable));
        }
        _ => {}
    }
    false
}

fn encoding(resource: &Resource) -> String {
    let compression = resource.compression.as_ref().map_or("unset".to_owned(), |name| format!("\"{name}\""));
    let Some(source) = &resource.source else { return format!("no source, compression {compression}") };
    let header = source.split_once(',').map_or("", |(header, _)| header);
    format!("{header},… in {}, compression {compression}", counted(source.len(), "character"))
}
