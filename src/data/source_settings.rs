//! The keys of the `[data]` table that contain inline rows or specify their source.

use super::synthetic::SyntheticDataset;
use crate::limits::Limit;
use crate::settings;
use crate::settings::{SettingGroup, SettingSpec, SettingValue, ValueSchema};

fn build_hidden_spec(schema: ValueSchema) -> SettingSpec {
    SettingSpec::new(SettingGroup::Hidden, schema)
}

fn build_labels_spec() -> SettingSpec {
    build_hidden_spec(ValueSchema::String.add_alternative(ValueSchema::ANY_NUMBER).into_list())
}

/// Returns the spec of a list of numeric rows. Brackets are optional for a row with one number.
fn build_rows_spec() -> SettingSpec {
    build_hidden_spec(ValueSchema::from_array_depth(1).add_alternative(ValueSchema::ANY_NUMBER).into_list())
}

settings! {
    /// Converted to a dataset when an experiment file is parsed; not stored in the run's settings.
    pub struct DataSourceSettings in "data." {
        inputs: SettingValue = SettingValue::Unset => build_rows_spec();
        labels: SettingValue = SettingValue::Unset => build_labels_spec();
        targets: SettingValue = SettingValue::Unset => build_rows_spec();
        test_inputs: SettingValue = SettingValue::Unset => build_rows_spec();
        test_labels: SettingValue = SettingValue::Unset => build_labels_spec();
        test_targets: SettingValue = SettingValue::Unset => build_rows_spec();
        /// The saved rows that the test split selected. Unlike `test_inputs`, a new split can return them to training.
        held_out_inputs: SettingValue = SettingValue::Unset => build_rows_spec();
        held_out_labels: SettingValue = SettingValue::Unset => build_labels_spec();
        held_out_targets: SettingValue = SettingValue::Unset => build_rows_spec();
        class_names as "classes": SettingValue = SettingValue::Unset => build_labels_spec();
        input_names: Option<Vec<String>> = SettingValue::Unset => build_hidden_spec(ValueSchema::String.into_list());
        target_names: Option<Vec<String>> = SettingValue::Unset => build_hidden_spec(ValueSchema::String.into_list());
        synthetic_dataset as "shape": Option<SyntheticDataset> = SettingValue::Unset => build_hidden_spec(SyntheticDataset::SCHEMA);
        sample_count as "count": Option<usize> = SettingValue::Unset => build_hidden_spec(ValueSchema::from_integer_range(1, Limit::ROWS.max_count as u64));
        noise: Option<f64> = SettingValue::Unset => build_hidden_spec(ValueSchema::from_number_range(0.0, 10.0));
        file: Option<String> = SettingValue::Unset => build_hidden_spec(ValueSchema::String);
        test_fraction as "test_share": Option<f64> = SettingValue::Unset => build_hidden_spec(ValueSchema::from_number_range(0.0, 0.9));
        /// True if the rows exceed `MAX_INLINE_CELL_COUNT`, and are stored only in the archive `saved.run`.
        is_in_saved_run as "in_saved_run": Option<bool> = SettingValue::Unset => build_hidden_spec(ValueSchema::Bool);
    }
}
