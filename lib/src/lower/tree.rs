//! `storage.trees`: a local directory becomes files, links and perhaps directories.

use std::collections::HashMap;
use std::ffi::OsStr;

use super::{Lowering, local};
use crate::config::{Bytes, Config, Directory, File, Link, Storage, Tree};
use crate::diagnostic::{At, Code, Path, quoted};
use crate::files::Entry;
use crate::model::Model;
use crate::{Mode, go};

/// What is at a path of the node, by its index in its list.
#[derive(Clone, Copy)]
pub(super) enum Occupant {
    File(usize),
    Link(usize),
    Directory,
}

pub(super) fn occupants(storage: &Storage) -> HashMap<String, Occupant> {
    let directories = storage.directories.iter().map(|directory| (directory.path.clone(), Occupant::Directory));
    let links = storage.links.iter().enumerate().map(|(index, link)| (link.path.clone(), Occupant::Link(index)));
    let files = storage.files.iter().enumerate().map(|(index, file)| (file.path.clone(), Occupant::File(index)));
    directories.chain(links).chain(files).collect()
}

impl Lowering<'_> {
    pub(super) fn add_trees(&mut self, config: &mut Config) {
        let trees = std::mem::take(&mut config.storage.trees);
        if trees.is_empty() {
            return;
        }
        let mut occupants = occupants(&config.storage);
        for (at, tree) in At::Root.key("storage").key("trees").each(&trees).filter(|(_, tree)| !tree.local.is_empty()) {
            self.noting_additions(config, at, |lowering, config| lowering.add_tree(tree, config, &mut occupants, at));
        }
    }

    /// Runs `add`, and records that the files, directories and links that it adds come from `origin`.
    pub(super) fn noting_additions(
        &mut self,
        config: &mut Config,
        origin: At<'_>,
        add: impl FnOnce(&mut Self, &mut Config),
    ) {
        let lengths =
            |Config { storage, .. }: &Config| [storage.files.len(), storage.directories.len(), storage.links.len()];
        let before = lengths(config);
        add(self, config);
        for ((list, before), after) in ["files", "directories", "links"].into_iter().zip(before).zip(lengths(config)) {
            self.origins.added(Path::of("storage").key(list), before..after, origin.into());
        }
    }

    fn add_tree(&mut self, tree: &Tree, config: &mut Config, occupants: &mut HashMap<String, Occupant>, at: At<'_>) {
        let Some((files, root)) = self.local.resolve(&tree.local, at, self.report) else { return };
        if let Err(error) = files.list(&root) {
            return local::unreadable(&root, &error, at, self.report);
        }
        let Config { storage, repairs, .. } = config;
        let top = go::path::clean(tree.path.as_deref().filter(|path| !path.is_empty()).unwrap_or("/"));
        let lists_directories = tree.dir_mode.is_some() || !tree.user.is_unset() || !tree.group.is_unset();

        // Depth first, with names in byte order.
        let mut pending = vec![(root, top.into_bytes())];
        while let Some((local_path, path_bytes)) =
            pending.pop().filter(|_| self.local.count_tree_entry(at, self.report))
        {
            let path = repairs.text(path_bytes.clone());
            let (user, group) = (tree.user.clone(), tree.group.clone());
            let occupant = occupants.get(&path).copied();
            let placed = match files.entry(&local_path) {
                Ok(Entry::Directory) => {
                    let mut names = files.list(&local_path).unwrap_or_else(|error| {
                        local::unreadable(&local_path, &error, at, self.report);
                        Vec::new()
                    });
                    names.sort_by(|a, b| b.as_encoded_bytes().cmp(a.as_encoded_bytes()));
                    let parent = path_bytes.strip_suffix(b"/").unwrap_or(&path_bytes);
                    let child = |name: &OsStr| [parent, name.as_encoded_bytes()].join(&b'/');
                    pending.extend(names.iter().map(|name| (local_path.join(name), child(name))));
                    if !lists_directories {
                        continue;
                    }
                    let mode = tree.dir_mode.or(Some(Mode::new(0o755)));
                    occupant.is_none().then(|| {
                        storage.directories.push(Directory { path: path.clone(), mode, user, group, overwrite: None });
                        Occupant::Directory
                    })
                }
                Ok(Entry::Link(target)) => {
                    let new = Link { path: path.clone(), user, group, ..Link::default() };
                    place_link(storage, occupant, new, repairs.text(target.as_os_str().as_encoded_bytes().to_vec()))
                }
                Ok(kind @ (Entry::File | Entry::Executable)) => {
                    let contents = self.local.read_path(files, &local_path, at, self.report).unwrap_or_default();
                    let mode =
                        tree.file_mode.unwrap_or(Mode::new(if kind == Entry::Executable { 0o755 } else { 0o644 }));
                    place_file(
                        storage,
                        occupant,
                        File { path: path.clone(), user, group, ..File::default() },
                        contents,
                        mode,
                    )
                }
                Ok(Entry::Other) => {
                    let error = std::io::Error::other("a tree can hold only files, directories and symbolic links");
                    local::unreadable(&local_path, &error, at, self.report);
                    continue;
                }
                Err(error) => {
                    local::unreadable(&local_path, &error, at, self.report);
                    continue;
                }
            };
            match placed {
                Some(occupant) => _ = occupants.insert(path, occupant),
                None => {
                    let message = format!("this tree holds {}, and so does another entry", quoted(&path));
                    let diagnostic = self.report.error(Code::PathConflict, at, message);
                    diagnostic.help("an entry beside a tree can only add settings to one of its files or links");
                }
            }
        }
    }
}

/// Gives the contents to the user's entry for the path if it has none, or else to `new`.
fn place_file(
    storage: &mut Storage,
    occupant: Option<Occupant>,
    new: File,
    contents: Vec<u8>,
    mode: Mode,
) -> Option<Occupant> {
    let (index, file) = match occupant {
        None => (storage.files.len(), storage.files.push_mut(new)),
        Some(Occupant::File(index)) => (index, &mut storage.files[index]),
        Some(_) => return None,
    };
    if file.contents.inline.is_some() || file.contents.source.as_ref().is_some_and(|source| !source.is_empty()) {
        return None;
    }
    file.contents.inline = Some(Bytes(contents));
    file.mode.get_or_insert(mode);
    Some(Occupant::File(index))
}

fn place_link(storage: &mut Storage, occupant: Option<Occupant>, new: Link, target: String) -> Option<Occupant> {
    let (index, link) = match occupant {
        None => (storage.links.len(), storage.links.push_mut(new)),
        Some(Occupant::Link(index)) => (index, &mut storage.links[index]),
        Some(_) => return None,
    };
    link.target.replace(target).is_none_or(|earlier| earlier.is_empty()).then_some(Occupant::Link(index))
}
