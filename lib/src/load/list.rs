//! Kubernetes objects, alone or in a `List`.

use crate::diagnostic::Path;
use crate::yaml::Node;

/// The objects in a `List`, or else the document itself, each with its place.
pub(crate) fn items(document: &Node) -> Vec<(Path, &Node)> {
    let is_list = document.get("kind").and_then(Node::text).is_some_and(|kind| kind.ends_with("List"));
    match document.get("items").filter(|_| is_list) {
        Some(items) => items.items().enumerate().map(|(index, item)| (Path::of("items").index(index), item)).collect(),
        None => vec![(Path::default(), document)],
    }
}
