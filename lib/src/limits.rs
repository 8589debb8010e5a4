//! Bounds on what one input may cost.

/// Bounds on what one input may cost. Past one, the error names it.
///
/// ```
/// let mut limits = butane_rs::Limits::default();
/// limits.input_bytes = 1 << 20;
/// let options = butane_rs::Options::new().limits(limits);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of one input: 64 MiB. Values from 4 GiB up act as just under 4 GiB.
    pub input_bytes: usize,
    /// How deep lists and mappings nest, through aliases too: 128. Reading recurses once per level.
    pub depth: usize,
    /// The keys and values in one input, and the entries in a config's trees: 5,000,000 each.
    pub nodes: usize,
    /// The keys and values that aliases repeat in one input: 1,500,000.
    pub alias_nodes: usize,
    /// The contents that one config embeds, that aliases repeat, or that one file unzips to: 256 MiB.
    pub embedded_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { input_bytes: 64 << 20, depth: 128, nodes: 5_000_000, alias_nodes: 1_500_000, embedded_bytes: 256 << 20 }
    }
}
