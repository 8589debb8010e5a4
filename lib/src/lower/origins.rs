//! Tracing a place in the lowered config back to what the user wrote.

use std::ops::Range;

use crate::config::Config;
use crate::diagnostic::{At, Path, Step};
use crate::model::{Model, Trace};

/// The changes that lowering made, in order.
#[derive(Default)]
pub(crate) struct Origins(Vec<Change>);

enum Change {
    /// Items were added at the end of a list.
    Added { list: Path, items: Range<usize>, origin: Path },
    /// A field got its value from another.
    Moved { field: Path, origin: Path },
    /// The config was merged over one that sugar made.
    Merged { trace: Trace, origins: Vec<(Path, Origin)> },
}

/// Where a part of some sugar's config comes from.
pub(super) enum Origin {
    /// Everything in it comes from this one place.
    Whole(Path),
    /// It is a copy of what is at this place.
    Copy(Path),
}

impl Origins {
    pub(super) fn added(&mut self, list: Path, items: Range<usize>, origin: Path) {
        if !items.is_empty() {
            self.0.push(Change::Added { list, items, origin });
        }
    }

    pub(super) fn moved(&mut self, field: Path, origin: Path) {
        self.0.push(Change::Moved { field, origin });
    }

    /// Merges `config` over `sugar`. Of the `origins` that hold a place in `sugar`, the first counts.
    pub(super) fn merge_over(&mut self, config: &mut Config, sugar: Config, origins: Vec<(Path, Origin)>) {
        let mut trace = Trace::default();
        let written = std::mem::replace(config, sugar);
        config.merge_child(written, At::Root, &mut trace);
        self.0.push(Change::Merged { trace, origins });
    }

    /// The place in the user's config that `path` in the lowered one comes from.
    pub(crate) fn of(&self, path: &Path) -> Path {
        let mut path = path.clone();
        for change in self.0.iter().rev() {
            match change {
                Change::Added { list, items, origin } => match path.strip_prefix(list) {
                    Some([Step::Index(index), ..]) if items.contains(index) => return origin.clone(),
                    Some([]) if items.start == 0 => return origin.clone(),
                    _ => {}
                },
                Change::Moved { field, origin } if *field == path => return origin.clone(),
                Change::Moved { .. } => {}
                Change::Merged { trace, origins } => {
                    let (in_sugar, written) = trace.split(&path);
                    let Some(written) = written else {
                        return in_sugar.and_then(|place| origin_in_sugar(&place, origins)).unwrap_or(path);
                    };
                    path = written;
                }
            }
        }
        path
    }
}

fn origin_in_sugar(place: &Path, origins: &[(Path, Origin)]) -> Option<Path> {
    origins.iter().find_map(|(prefix, origin)| match (place.strip_prefix(prefix)?, origin) {
        (_, Origin::Whole(origin)) => Some(origin.clone()),
        (rest, Origin::Copy(origin)) => Some(origin.clone().join(rest)),
    })
}
