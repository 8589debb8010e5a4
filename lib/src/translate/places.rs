//! Tracing a place in a merged config back to the file and line that set it.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Path, Report, Span};
use crate::model::Trace;
use crate::yaml::{Node, Source};

/// The documents that a config was merged from, earliest first. A config built from values has none.
#[derive(Default)]
pub(crate) struct Places(Vec<Layer>);

struct Layer {
    source: Arc<Source>,
    document: Node,
    /// How it merged over the earlier ones.
    trace: Trace,
    /// Values that were refused and read as empty. What follows from that is no fault of its own.
    misread: Vec<Path>,
}

impl Places {
    /// Adds a document, and moves what reading it `found` into `report`.
    pub(crate) fn push(
        &mut self,
        source: &Arc<Source>,
        document: Node,
        trace: Trace,
        mut found: Report,
        report: &mut Report,
    ) {
        let unfilled: Vec<Path> =
            found.iter().filter(|found| found.code == Code::Placeholder).map(|found| found.path.clone()).collect();
        found.retain(|found| found.code != Code::WrongType || !unfilled.contains(&found.path));
        let refused = found.iter().filter(|found| matches!(found.code, Code::WrongType | Code::Placeholder));
        let misread = refused.map(|found| found.path.clone()).collect();
        report.absorb(found, |diagnostic| source.place(Some(&document), diagnostic));
        self.0.push(Layer { source: Arc::clone(source), document, trace, misread });
    }

    #[cfg(feature = "lint")]
    pub(crate) fn documents(&self) -> impl Iterator<Item = (&Source, &Node)> {
        self.0.iter().map(|layer| (&*layer.source, &layer.document))
    }

    /// The latest layer that has the most of `path`, with the place there.
    fn find(&self, path: &Path) -> Option<(&Layer, Path, Span)> {
        let (mut best, mut path) = (None, Some(path.clone()));
        for (index, layer) in self.0.iter().enumerate().rev() {
            let (earlier, own) = layer.trace.split(&path.take()?);
            if let Some(own) = own {
                let (span, depth) = layer.document.locate(&own);
                // What no layer has belongs in the first.
                if best.as_ref().is_none_or(|(deepest, _)| depth > *deepest || (index, *deepest) == (0, 0)) {
                    best = Some((depth, (layer, own, span)));
                }
            }
            path = earlier;
            if path.is_none() {
                break;
            }
        }
        best.map(|(_, found)| found)
    }

    /// Gives `diagnostic`, whose path is in the merged config, its file, its path there and its position.
    pub(crate) fn place(&self, diagnostic: &mut Diagnostic) {
        if let Some((layer, path, span)) = self.find(&diagnostic.path) {
            diagnostic.path = path;
            layer.source.place(None, diagnostic.span(span));
        }
    }

    /// Places what was `found` in the merged config, and moves it into `report`.
    pub(crate) fn absorb(&self, mut found: Report, report: &mut Report) {
        if self.0.iter().any(|layer| !layer.misread.is_empty()) {
            found.retain(|diagnostic| {
                let follows = |(layer, path, _): (&Layer, Path, _)| {
                    layer.misread.iter().any(|cause| path.strip_prefix(cause).is_some())
                };
                !self.find(&diagnostic.path).is_some_and(follows)
            });
        }
        report.absorb(found, |diagnostic| self.place(diagnostic));
    }
}
