//! The ConfigMaps and Secrets of the input, as a workload finds them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use base64::Engine;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};

use super::documents::{Documents, Object};
use crate::diagnostic::{Code, Report, quoted};
use crate::pod::check::{Checker, Standard, key_name};
use crate::pod::field::Field;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    ConfigMap,
    Secret,
}

impl Kind {
    /// The kind that a key such as `secretKeyRef` or `configMap` refers to.
    pub(super) fn of(reference: &Field<'_>) -> Self {
        if reference.key().starts_with("secret") { Self::Secret } else { Self::ConfigMap }
    }

    pub(super) fn name(self) -> &'static str {
        if self == Self::Secret { "Secret" } else { "ConfigMap" }
    }
}

pub(super) struct Entry {
    pub(super) bytes: Vec<u8>,
    /// A ConfigMap's `binaryData` is for volumes alone.
    pub(super) serves_env: bool,
}

pub(super) type Data = BTreeMap<String, Entry>;

pub(super) struct Store<'a> {
    documents: &'a Documents<'a>,
    by_name: HashMap<(&'a str, &'a str), Vec<&'a Object<'a>>>,
    read: BTreeMap<usize, Rc<Data>>,
    /// The faults of the objects that were read, with their positions.
    report: Report,
}

impl<'a> Store<'a> {
    /// An object with no namespace is applied to the workload's, and the other way round.
    pub(super) fn new(documents: &'a Documents<'a>, namespace: Option<&str>) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for object in &documents.objects {
            let in_reach = by_name.entry((object.kind, object.name)).or_default();
            if object.namespace.zip(namespace).is_none_or(|(own, wanted)| own == wanted) {
                in_reach.push(object);
            }
        }
        Self { documents, by_name, read: BTreeMap::new(), report: Report::default() }
    }

    pub(super) fn get(&mut self, kind: Kind, name: &'a str) -> Option<Rc<Data>> {
        let (object, others) = self.by_name.get(&(kind.name(), name))?.split_first()?;
        let data = self.read.entry(object.index).or_insert_with(|| {
            let mut found = Report::default();
            if !others.is_empty() {
                let message = format!("the input has {} more than once", object.title());
                found.error(Code::Duplicate, &object.field.get("metadata.name"), message).help("keep one");
            }
            let data = read(kind, &object.field, &mut found);
            self.documents.place(object, found, &mut self.report);
            Rc::new(data)
        });
        Some(Rc::clone(data))
    }

    /// After [`Self::get`] found nothing: whether another namespace has it.
    pub(super) fn is_elsewhere(&self, kind: Kind, name: &'a str) -> bool {
        self.by_name.contains_key(&(kind.name(), name))
    }

    /// Hands over the faults, and gives the objects that were read.
    pub(super) fn finish(self, report: &mut Report) -> BTreeSet<usize> {
        report.absorb(self.report, |_| ());
        self.read.into_keys().collect()
    }
}

fn read(kind: Kind, object: &Field<'_>, report: &mut Report) -> Data {
    // The types find misspelt and repeated keys. What they say of values would quote them.
    let mut typed = Report::default();
    let mut checker = Checker { standard: Standard::Strict, report: &mut typed };
    match kind {
        Kind::ConfigMap => _ = checker.read::<ConfigMap>(object),
        Kind::Secret => _ = checker.read::<Secret>(object),
    }
    typed.retain(|diagnostic| matches!(diagnostic.code, Code::UnknownKey | Code::RepeatedKey));
    report.absorb(typed, |_| ());

    let (mut data, mut checker) = (Data::new(), Checker { standard: Standard::Strict, report });
    let sections = match kind {
        Kind::ConfigMap => [("data", false), ("binaryData", true)],
        Kind::Secret => [("data", true), ("stringData", false)],
    };
    for (section, is_base64) in sections {
        let section = object.get(section);
        if section.entries().is_empty() && !section.is_empty() {
            checker.report.error(Code::WrongType, &section, "expected a mapping");
        }
        for (key, value) in section.entries() {
            checker.verdict(&value, Code::InvalidName, key, key_name(key));
            let bytes = decode(&value, is_base64, checker.report);
            let entry = Entry { bytes, serves_env: kind == Kind::Secret || !is_base64 };
            // A Secret's `stringData` wins over its `data`.
            if data.insert(key.to_owned(), entry).is_some() && kind == Kind::ConfigMap {
                checker.report.error(Code::Duplicate, &value, "`data` has this key too");
            }
        }
    }
    data
}

fn decode(value: &Field<'_>, is_base64: bool, report: &mut Report) -> Vec<u8> {
    let text: String = value.value().unwrap_or_else(|| {
        if value.is_set() {
            report.error(Code::WrongType, value, "expected text").help("put the value in quotes");
        }
        String::new()
    });
    if !is_base64 {
        return text.into_bytes();
    }
    crate::go::BASE64.decode(text.replace(['\r', '\n'], "")).unwrap_or_else(|_| {
        report.error(Code::InvalidValue, value, format!("the value of {} is not base64", quoted(value.key())));
        Vec::new()
    })
}
