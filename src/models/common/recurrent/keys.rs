//! The setting keys that every recurrent model declares in its own TOML table, such as `[hopfield]`.

/// Full setting keys, such as `hopfield.weights`.
#[derive(Clone, Copy, Debug)]
pub struct RecurrentSettingKeys {
    pub weights: &'static str,
    pub thresholds: &'static str,
    pub initial_state: &'static str,
    /// The keys that define the weights as an alternative to `weights`, such as `patterns`, and the keys that only
    /// apply together with them, such as `columns`.
    pub alternative_weight_keys: &'static [&'static str],
}
