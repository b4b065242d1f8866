//! The validated configuration of an experiment: its model kind, settings and data.

use std::sync::Arc;

use super::common::arithmetic::{Arithmetic, MAX_EXACT_SAMPLE_COUNT};
use super::{Change, DataSettings, GeneralSettings, ModelKind, StopCriteria};
use crate::data::formula::FormulaSettings;
use crate::data::{Dataset, DatasetScaler, ScalingMethod};
use crate::error::{Error, Result};
use crate::i18n::Text;
use crate::settings::{SettingSpec, SettingValue, SettingsMap};
use crate::t;

/// The seed of the train/test split that [`Change::SetTestFraction`] creates.
const SPLIT_SEED: u64 = 1;

/// The inputs from which a model is constructed.
#[derive(Clone, Debug)]
pub struct ExperimentConfig {
    pub model_kind: ModelKind,
    /// The settings that the user specified.
    pub explicit_settings: Arc<SettingsMap>,
    /// The explicit settings, and the defaults of all others.
    pub resolved_settings: Arc<SettingsMap>,
    pub data: Arc<Dataset>,
    /// Fitted when the run starts, and constant until it restarts.
    pub scaler: Arc<DatasetScaler>,
    /// True if all training rows had the same inputs at load time, which disables scaling by default. Row edits do not
    /// update it, because a later change of any setting would then switch the scaling and restart the run.
    pub are_all_inputs_constant: bool,
}

impl ExperimentConfig {
    /// Validates `explicit_settings` and resolves the defaults. If the settings contain a formula, its samples
    /// replace `data`. Returns an error for an unknown key, an invalid value or an invalid formula.
    pub fn new(model_kind: ModelKind, explicit_settings: SettingsMap, data: Arc<Dataset>) -> Result<Self> {
        let are_all_inputs_constant = data.are_all_inputs_constant();
        Self::resolve_defaults(model_kind, explicit_settings, data, are_all_inputs_constant)
    }

    /// `are_all_inputs_constant` describes `data`, and is recomputed if a formula replaces the rows.
    fn resolve_defaults(
        model_kind: ModelKind,
        explicit_settings: SettingsMap,
        data: Arc<Dataset>,
        are_all_inputs_constant: bool,
    ) -> Result<Self> {
        validate_settings(model_kind, &explicit_settings)?;
        let generated_data = if model_kind.uses_data() {
            FormulaSettings::from_settings(&fill_defaults(model_kind, &explicit_settings, &[])).generate_dataset()?
        } else {
            None
        };
        let are_all_inputs_constant =
            generated_data.as_ref().map_or(are_all_inputs_constant, Dataset::are_all_inputs_constant);
        let data = generated_data.map_or(data, Arc::new);
        let resolved_settings = resolve_settings(model_kind, &explicit_settings, &data, are_all_inputs_constant);
        Ok(Self::from_resolved_settings(
            model_kind,
            Arc::new(explicit_settings),
            Arc::new(resolved_settings),
            data,
            are_all_inputs_constant,
        ))
    }

    /// Restores a saved configuration. `saved_settings` are its resolved settings, possibly with the defaults of
    /// another release. Returns an error for an unknown key or an invalid value.
    pub fn from_saved(
        model_kind: ModelKind,
        mut explicit_settings: SettingsMap,
        saved_settings: &SettingsMap,
        data: Arc<Dataset>,
    ) -> Result<Self> {
        // A run that was saved without `arithmetic` was computed in floating point.
        let arithmetic_key = GeneralSettings::KEYS.arithmetic;
        let migration_defaults = [(arithmetic_key.name, Arithmetic::FloatingPoint.into())];
        if !saved_settings.contains_key(arithmetic_key) {
            explicit_settings.set_value(arithmetic_key, Arithmetic::FloatingPoint);
        }
        validate_settings(model_kind, &explicit_settings)?;
        validate_settings(model_kind, saved_settings)?;

        // A saved sweep resolves its defaults again for each replayed run, which must use the saved scaling.
        let are_all_inputs_constant = data.are_all_inputs_constant();
        let scale_key = DataSettings::KEYS.scale;
        let current_settings = resolve_settings(model_kind, &explicit_settings, &data, are_all_inputs_constant);
        if current_settings.get_value(scale_key) != saved_settings.get_value(scale_key) {
            explicit_settings.set_value(scale_key, saved_settings.get_value(scale_key).clone());
        }
        Ok(Self::from_resolved_settings(
            model_kind,
            Arc::new(explicit_settings),
            Arc::new(fill_defaults(model_kind, saved_settings, &migration_defaults)),
            data,
            are_all_inputs_constant,
        ))
    }

    fn from_resolved_settings(
        model_kind: ModelKind,
        explicit_settings: Arc<SettingsMap>,
        resolved_settings: Arc<SettingsMap>,
        data: Arc<Dataset>,
        are_all_inputs_constant: bool,
    ) -> Self {
        let scaling_method = resolved_settings.get_typed_value(DataSettings::KEYS.scale).unwrap_or(ScalingMethod::None);
        let mut scaler = DatasetScaler::fit_to_dataset(scaling_method, &data);
        let arithmetic = GeneralSettings::from_settings(&resolved_settings).arithmetic;
        if arithmetic == Arithmetic::Exact && data.train.count_rows() <= MAX_EXACT_SAMPLE_COUNT {
            scaler.round_means_to_nearby_training_values(&data);
        }
        Self {
            model_kind,
            explicit_settings,
            resolved_settings,
            data,
            scaler: Arc::new(scaler),
            are_all_inputs_constant,
        }
    }

    /// Returns a copy whose scaling is fitted to the current training rows.
    pub fn with_refitted_scaler(&self) -> Self {
        Self::from_resolved_settings(
            self.model_kind,
            self.explicit_settings.clone(),
            self.resolved_settings.clone(),
            self.data.clone(),
            self.are_all_inputs_constant,
        )
    }

    pub fn get_seed(&self) -> u64 {
        GeneralSettings::from_settings(&self.resolved_settings).seed
    }

    pub fn get_arithmetic(&self) -> Arithmetic {
        GeneralSettings::from_settings(&self.resolved_settings).arithmetic
    }

    pub fn get_title(&self) -> Option<String> {
        GeneralSettings::from_settings(&self.resolved_settings).title
    }

    /// With exact arithmetic, `target_error` includes a tolerance for the rounding of the computed error, so that an
    /// error equal to `stop.error` stops the run.
    pub fn get_stop_criteria(&self) -> StopCriteria {
        const RELATIVE_ERROR_TOLERANCE: f64 = 1e-13;
        let mut criteria = StopCriteria::from_settings(&self.resolved_settings);
        if let Some(target_error) = &mut criteria.target_error
            && self.get_arithmetic() == Arithmetic::Exact
        {
            *target_error *= 1.0 + RELATIVE_ERROR_TOLERANCE;
        }
        criteria
    }

    /// The name of the file or pasted table that the rows were imported from; `None` if they were not imported.
    pub fn get_imported_table_name(&self) -> Option<String> {
        self.model_kind.uses_data().then(|| DataSettings::from_settings(&self.resolved_settings).source)?
    }

    /// Returns the key of explicit initial weights that contain copies of training rows. For example, a SOM that is
    /// initialized from the samples has such weights after one of its units is moved at step 0.
    pub fn find_sample_initialized_weights_key(&self) -> Option<&'static str> {
        (self.model_kind.get_descriptor().find_sample_initialized_weights_key)(&self.resolved_settings)
    }

    /// False if the setting `key` has no effect given the other settings.
    pub fn is_setting_visible(&self, key: &str) -> bool {
        (self.model_kind.get_descriptor().is_setting_visible)(key, self)
    }

    /// Returns the configuration after `changes` to its settings, data or model kind. The scaling is not refitted.
    /// Returns an error if a setting or a row edit is invalid.
    pub fn apply_changes(&self, changes: &[Change]) -> Result<Self> {
        let mut model_kind = self.model_kind;
        let mut explicit_settings = SettingsMap::clone(&self.explicit_settings);
        let mut data = self.data.clone();
        let mut are_all_inputs_constant = self.are_all_inputs_constant;
        // A row edit must not change any setting, so it does not resolve the defaults again.
        let mut are_defaults_stale = false;
        for change in changes {
            are_defaults_stale |= matches!(
                change,
                Change::SetSetting(..) | Change::ReplaceData(_) | Change::SetTestFraction(_) | Change::SwitchModel(_)
            );
            match change {
                Change::SetSetting(key, value) => explicit_settings.set_value(key, value.clone()),
                Change::EditRows(row_change) => Arc::make_mut(&mut data).apply_row_change(row_change)?,
                Change::SetTestFraction(fraction) => data = Arc::new(data.split_train_test(*fraction, SPLIT_SEED)),
                Change::ReplaceData(new_data) => {
                    data = new_data.clone();
                    are_all_inputs_constant = data.are_all_inputs_constant();
                    let source_key = DataSettings::KEYS.source.name;
                    for key in iter_formula_keys().chain(iter_keys_frozen_on_row_edit(model_kind)).chain([source_key]) {
                        explicit_settings.set_value(key, SettingValue::Unset);
                    }
                }
                Change::SwitchModel(new_kind) if *new_kind != model_kind => {
                    model_kind = *new_kind;
                    are_all_inputs_constant = data.are_all_inputs_constant();
                    explicit_settings = select_model_independent_settings(model_kind, &explicit_settings);
                }
                Change::SwitchModel(_) | Change::EditState(_) | Change::Restart => {}
            }
            if matches!(change, Change::EditRows(_) | Change::SetTestFraction(_)) {
                for key in iter_formula_keys() {
                    explicit_settings.set_value(key, SettingValue::Unset);
                }
                for key in iter_keys_frozen_on_row_edit(model_kind) {
                    explicit_settings.set_value(key, self.resolved_settings.get_value(key).clone());
                }
            }
        }

        let scaler = self.scaler.clone();
        if are_defaults_stale {
            let config = Self::resolve_defaults(model_kind, explicit_settings, data, are_all_inputs_constant)?;
            return Ok(Self { scaler, ..config });
        }
        let mut resolved_settings = SettingsMap::clone(&self.resolved_settings);
        if !explicit_settings.contains_key(FormulaSettings::KEYS.formula) {
            resolved_settings.set_value(FormulaSettings::KEYS.formula, SettingValue::Unset);
        }
        Ok(Self {
            model_kind,
            explicit_settings: Arc::new(explicit_settings),
            resolved_settings: Arc::new(resolved_settings),
            data,
            scaler,
            are_all_inputs_constant,
        })
    }
}

fn iter_formula_keys() -> impl Iterator<Item = &'static str> {
    FormulaSettings::get_setting_specs().iter().map(|spec| spec.key)
}

/// The keys whose defaults are derived from the data, and must not change when rows are edited.
fn iter_keys_frozen_on_row_edit(model_kind: ModelKind) -> impl Iterator<Item = &'static str> {
    model_kind.iter_setting_specs().filter(|spec| spec.is_default_computed_once).map(|spec| spec.key)
}

/// The subset of `settings` that is retained when the model switches to `new_kind`.
fn select_model_independent_settings(new_kind: ModelKind, settings: &SettingsMap) -> SettingsMap {
    let general_keys = [GeneralSettings::KEYS.seed.name, GeneralSettings::KEYS.arithmetic.name];
    iter_formula_keys()
        .chain([DataSettings::KEYS.source.name])
        .chain(general_keys)
        .filter(|key| new_kind.find_setting_spec(key).is_some())
        .map(|key| (key, settings.get_value(key).clone()))
        .collect()
}

fn validate_settings(model_kind: ModelKind, settings: &SettingsMap) -> Result<()> {
    for (key, value) in settings.iter_entries() {
        let spec = model_kind.find_setting_spec(key).ok_or_else(|| build_unknown_key_error(model_kind, key))?;
        spec.validate_value(value)?;
    }
    Ok(())
}

/// The error lists the valid names in the TOML table of `key`, or all keys if that TOML table does not exist.
fn build_unknown_key_error(model_kind: ModelKind, key: &str) -> Error {
    fn get_table_name(key: &str) -> Option<&str> {
        key.rsplit_once('.').map(|(table_name, _)| table_name)
    }

    let mut valid_names: Vec<_> = model_kind
        .iter_setting_specs()
        .filter(|spec| get_table_name(spec.key) == get_table_name(key))
        .map(SettingSpec::get_name)
        .collect();
    if valid_names.is_empty() {
        valid_names = model_kind.iter_setting_specs().map(|spec| spec.key).collect();
    }
    Error::from_key(key, t!("error.unknown_key", key = key, valid_names = Text::join_parts(valid_names, ", ")))
}

fn resolve_settings(
    model_kind: ModelKind,
    explicit_settings: &SettingsMap,
    data: &Dataset,
    are_all_inputs_constant: bool,
) -> SettingsMap {
    let mut defaults = (model_kind.get_descriptor().compute_defaults)(explicit_settings, data);
    // Scaling would map every constant input to 0.
    defaults.retain(|(key, _)| !are_all_inputs_constant || *key != DataSettings::KEYS.scale);
    fill_defaults(model_kind, explicit_settings, &defaults)
}

/// Takes each value from `settings`, or else from `computed_defaults`, or else from the setting's declaration.
fn fill_defaults(
    model_kind: ModelKind,
    settings: &SettingsMap,
    computed_defaults: &[(&str, SettingValue)],
) -> SettingsMap {
    let resolve_value = |spec: &SettingSpec| {
        if settings.contains_key(spec.key) {
            return settings.get_value(spec.key).clone();
        }
        let computed_default = computed_defaults.iter().find(|(key, _)| *key == spec.key);
        computed_default.map_or(&spec.default, |(_, value)| value).clone()
    };
    model_kind.iter_setting_specs().map(|spec| (spec.key, resolve_value(spec))).collect()
}
