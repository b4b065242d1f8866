//! The list of models: the only code that names each model kind.

use super::{DataUsage, ExperimentConfig, GeneralSettings, Model, ModelDescriptor, ModelInstance, StopCriteria};
use super::{backprop, boltzmann, continuous_hopfield, hamming, hopfield, perceptron, settings, som};
use crate::error::Result;
use crate::i18n::Text;
use crate::settings::SettingSpec;
use crate::{choices, t};

/// Generates [`ModelKind`], [`AnyModel`] and `with_instance!` from the list of models.
///
/// `$dollar` is the token `$`, which the nested macro needs for its own parameters.
macro_rules! register_models {
    ($dollar:tt $($variant:ident($model:ty) = $table_name:literal,)*) => {
        choices! {
            /// Identifies a model. Its string form is the name of the model's TOML table in an experiment file.
            pub enum ModelKind { $($variant = $table_name,)* }
        }

        /// An instance of any registered model.
        #[derive(Clone)]
        #[expect(clippy::large_enum_variant, reason = "boxing would add an allocation to every clone of a run")]
        pub enum AnyModel {
            $($variant(ModelInstance<$model>),)*
        }

        impl ModelKind {
            pub fn get_descriptor(self) -> &'static ModelDescriptor {
                match self { $(Self::$variant => &<$model>::DESCRIPTOR,)* }
            }
        }

        impl AnyModel {
            /// The model of `config` at step 0.
            pub fn from_config(config: &ExperimentConfig) -> Result<Self> {
                Ok(match config.model_kind { $(ModelKind::$variant => Self::$variant(ModelInstance::from_config(config)?),)* })
            }
        }

        /// Evaluates an expression with the typed instance inside an [`AnyModel`].
        macro_rules! with_instance {
            ($dollar model:expr, $dollar instance:ident => $dollar body:expr) => {
                match $dollar model { $(AnyModel::$variant($dollar instance) => $dollar body,)* }
            };
        }
        pub(super) use with_instance;
    };
}

register_models! {$
    Perceptron(perceptron::Perceptron) = "perceptron",
    Backprop(backprop::Backprop) = "backprop",
    Hopfield(hopfield::Hopfield) = "hopfield",
    ContinuousHopfield(continuous_hopfield::ContinuousHopfield) = "continuous_hopfield",
    Boltzmann(boltzmann::Boltzmann) = "boltzmann",
    Hamming(hamming::Hamming) = "hamming",
    Som(som::Som) = "som",
}

impl ModelKind {
    /// The model that is selected on the first launch.
    pub const INITIAL: Self = Self::Perceptron;
    /// The model for imported data with labels or targets, unless another is requested.
    pub const DEFAULT_SUPERVISED: Self = Self::Backprop;
    /// The model for imported data without labels or targets.
    pub const DEFAULT_UNSUPERVISED: Self = Self::Som;

    pub fn get_display_name(self) -> Text {
        t!(format!("model.{}", self.as_str()))
    }

    /// Whether the model has a dataset.
    pub fn uses_data(self) -> bool {
        self.get_descriptor().data_usage != DataUsage::None
    }

    /// Whether training requires labels or targets.
    pub fn is_supervised(self) -> bool {
        self.get_descriptor().data_usage == DataUsage::Supervised
    }

    /// Every setting of an experiment with this model.
    pub fn iter_setting_specs(self) -> impl Iterator<Item = &'static SettingSpec> {
        let data_specs = if self.uses_data() { settings::get_data_specs() } else { Default::default() };
        let model_specs = (self.get_descriptor().get_setting_specs)();
        GeneralSettings::get_setting_specs()
            .iter()
            .chain(data_specs.into_iter().flatten())
            .chain(model_specs)
            .chain(StopCriteria::get_setting_specs())
    }

    /// Looks up a setting by its full `key`, such as `stop.epochs`.
    pub fn find_setting_spec(self, key: &str) -> Option<&'static SettingSpec> {
        self.iter_setting_specs().find(|spec| spec.key == key)
    }
}
