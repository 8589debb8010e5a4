//! Merging lists by Ignition's rules, and remembering where each item came from.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::Model;
use crate::diagnostic::{At, Path, Step};

/// An item that its list identifies by a key. Two with one key are duplicates in a config, and merge across configs.
pub(crate) trait Keyed {
    fn key(&self) -> Cow<'_, str>;

    /// Whether this item, in a child, deletes the parent's.
    fn deletes(&self) -> bool {
        false
    }
}

impl Keyed for String {
    fn key(&self) -> Cow<'_, str> {
        self.into()
    }
}

/// Implements [`Keyed`] for structs that one text field identifies.
macro_rules! keyed {
    ($($name:ident.$field:ident),+ $(,)?) => {$(
        impl crate::model::Keyed for $name {
            fn key(&self) -> std::borrow::Cow<'_, str> {
                self.$field.as_str().into()
            }
        }
    )+};
}
pub(crate) use keyed;

/// For lists that share one set of keys: an item in one list of the child removes its namesake from the parent's others.
macro_rules! displace {
    ($($list:ident),+) => {
        |parent, child, at, trace| {
            let mut lists = std::collections::HashMap::new();
            $(lists.extend(child.$list.iter().map(|item| (crate::model::Keyed::key(item), stringify!($list))));)+
            $(trace.displace(&mut parent.$list, stringify!($list), &lists, at);)+
        }
    };
}
pub(crate) use displace;

/// An item's index in the parent's list and in the child's.
type Sides = (Option<usize>, Option<usize>);

/// Where the items of merged lists came from. A list that is not recorded came whole from one side.
#[derive(Default)]
pub(crate) struct Trace {
    lists: HashMap<Path, Vec<Sides>>,
    /// Optional values that only the parent has.
    pub(super) inherited: HashSet<Path>,
    /// Items of the child that a later one with their key kept from merging: the list, the index and the key.
    lost: Vec<(Path, usize, String)>,
}

impl Trace {
    /// The places in the parent and in the child that `path` in the result may have come from.
    pub(crate) fn split(&self, path: &Path) -> (Option<Path>, Option<Path>) {
        let (mut result, mut parent, mut child) = (Path::default(), Some(Path::default()), Some(Path::default()));
        for step in &path.0 {
            let sides = if let Step::Index(index) = step {
                self.lists.get(&result).and_then(|list| list.get(*index))
            } else {
                None
            };
            let descend = |side: Option<Path>, pick: fn(&Sides) -> Option<usize>| match sides {
                Some(sides) => Some(side?.index(pick(sides)?)),
                None => Some(side?.join(std::slice::from_ref(step))),
            };
            (parent, child) = (descend(parent, |sides| sides.0), descend(child, |sides| sides.1));
            result.0.push(step.clone());
            child.take_if(|_| self.inherited.contains(&result));
        }
        (parent, child)
    }

    /// The places and keys of the child's items that were dropped because it repeats their keys.
    pub(crate) fn lost_duplicates(&self) -> impl Iterator<Item = (Path, &str)> {
        self.lost.iter().filter_map(|(list, index, key)| Some((self.split(list).1?.index(*index), key.as_str())))
    }

    /// Drops the items of the parent's list `name` whose keys the child has in another of its `lists`.
    pub(crate) fn displace<T: Keyed>(
        &mut self,
        parent: &mut Vec<T>,
        name: &str,
        lists: &HashMap<Cow<'_, str>, &str>,
        at: At<'_>,
    ) {
        let stays = |item: &T| lists.get(item.key().as_ref()).is_none_or(|list| *list == name);
        let kept = parent.iter().enumerate().filter(|(_, item)| stays(item));
        self.lists.insert(at.key(name).into(), kept.map(|(index, _)| (Some(index), None)).collect());
        parent.retain(stays);
    }

    /// The original indexes of the `length` items that the parent's list at `at` has left.
    fn take_parent(&mut self, at: At<'_>, length: usize) -> Vec<Sides> {
        self.lists.remove(&at.into()).unwrap_or_else(|| (0..length).map(|index| (Some(index), None)).collect())
    }
}

/// The parent's items first, each merged with the child's of the same key; then the child's other items.
pub(super) fn by_key<T: Model + Keyed + Clone>(list: &mut Vec<T>, child: Vec<T>, at: At<'_>, trace: &mut Trace) {
    let parent = std::mem::take(list);
    let parent_sides = trace.take_parent(at, parent.len());
    let parent_keys: HashSet<String> = parent.iter().map(|item| item.key().into_owned()).collect();
    let mut overrides = HashMap::new();
    for (index, item) in child.iter().enumerate().filter(|(_, item)| parent_keys.contains(item.key().as_ref())) {
        if let Some(earlier) = overrides.insert(item.key(), index) {
            trace.lost.push((at.into(), earlier, item.key().into_owned()));
        }
    }
    let mut sides = Vec::new();
    for (mut item, (parent_index, _)) in parent.into_iter().zip(parent_sides) {
        let child_index = overrides.get(item.key().as_ref()).copied();
        match child_index.map(|index| &child[index]) {
            Some(other) if other.deletes() => continue,
            Some(other) => item.merge_child(other.clone(), at.index(list.len()), trace),
            None => {}
        }
        list.push(item);
        sides.push((parent_index, child_index));
    }
    for (index, item) in child.into_iter().enumerate().filter(|(_, item)| !parent_keys.contains(item.key().as_ref())) {
        list.push(item);
        sides.push((None, Some(index)));
    }
    if !sides.is_empty() {
        trace.lists.insert(at.into(), sides);
    }
}

/// For lists where order and repeats matter, such as command-line options.
pub(crate) fn append<T>(list: &mut Vec<T>, child: Vec<T>, at: At<'_>, trace: &mut Trace) {
    let mut sides = trace.take_parent(at, list.len());
    sides.extend((0..child.len()).map(|index| (None, Some(index))));
    if !sides.is_empty() {
        trace.lists.insert(at.into(), sides);
    }
    list.extend(child);
}
