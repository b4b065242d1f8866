//! The setting keys that every model with stored patterns declares in its own TOML table.

/// Full setting keys, such as `hamming.patterns`.
#[derive(Clone, Copy, Debug)]
pub struct PatternKeys {
    pub patterns: &'static str,
    pub probe: &'static str,
    pub column_count: &'static str,
}
