//! The input of a view: the run, the display state and the frame size.

use std::ops::Deref;
use std::sync::Arc;

use crate::data::Dataset;
use crate::engine::Run;
use crate::explain::PhaseKind;
use crate::figure::{Bounds, Camera, Palette};
use crate::i18n::Text;
use crate::models::{AnyModel, CancellationFlag, ExperimentConfig, Model, ModelInstance};
use crate::settings::{FromSettingValue, SettingsMap};

/// A run kept for comparison with the current run.
#[derive(Clone)]
pub struct PinnedRun {
    pub run: Arc<Run>,
    pub label: Text,
}

impl PinnedRun {
    /// Appends `runs` to `pinned_runs`, labeling each with the lowest unused positive integer.
    pub fn add_runs(pinned_runs: &mut Vec<Self>, runs: impl IntoIterator<Item = Arc<Run>>) {
        for run in runs {
            let is_unused = |label: &Text| pinned_runs.iter().all(|pinned_run| pinned_run.label != *label);
            let label = (1usize..).map(Text::from).find(is_unused).unwrap_or_default();
            pinned_runs.push(Self { run, label });
        }
    }
}

/// The display state shared by the views of a run. It never affects the run's results.
#[derive(Clone)]
pub struct ViewState {
    /// Display settings outside the experiment, such as the active tool. Set by [`super::Action::SetViewOption`].
    pub options: SettingsMap,
    pub palette: &'static Palette,
    /// The displayed phase of the step, such as the forward pass or the update, or `None` for the whole step.
    pub phase: Option<PhaseKind>,
    /// Goes from 0 to 1 after a step at low speed. Animated views interpolate between the states before and after it.
    pub animation_progress: f64,
    pub pinned_runs: Vec<PinnedRun>,
    /// The sample or unit index of the next step, in practice mode (where the user calculates that step manually).
    /// Views highlight it and hide the values of the last step.
    pub next_sample_or_unit_index: Option<usize>,
}

impl Default for ViewState {
    fn default() -> Self {
        Self {
            options: SettingsMap::default(),
            palette: &Palette::LIGHT,
            phase: None,
            animation_progress: 1.0,
            pinned_runs: Vec::new(),
            next_sample_or_unit_index: None,
        }
    }
}

/// The argument of every view function. Dereferences to its [`ViewState`].
#[derive(Clone, Copy)]
pub struct ViewContext<'a> {
    pub run: &'a Run,
    pub view_state: &'a ViewState,
    /// The width and height of the drawing area, in pixels.
    pub frame_size: [f64; 2],
    /// The camera of a figure that the user can pan and zoom. `None` fits the figure to its content.
    pub camera: Option<Camera>,
    pub cancellation_flag: &'a CancellationFlag,
}

impl Deref for ViewContext<'_> {
    type Target = ViewState;

    fn deref(&self) -> &ViewState {
        self.view_state
    }
}

fn downcast_instance<M: Model>(any_model: &AnyModel) -> &ModelInstance<M> {
    any_model.downcast_ref().expect("model type mismatch: the view received a run of a different model")
}

impl<'a> ViewContext<'a> {
    /// Creates a context with the default frame size, no camera and no cancellation.
    pub fn new(run: &'a Run, view_state: &'a ViewState) -> Self {
        static NEVER_CANCELED: CancellationFlag = CancellationFlag::new(false);
        Self { run, view_state, frame_size: [640.0, 420.0], camera: None, cancellation_flag: &NEVER_CANCELED }
    }

    /// The configuration at the current step.
    pub fn get_config(&self) -> &'a ExperimentConfig {
        self.run.get_config_at_current_step()
    }

    /// The dataset at the current step.
    pub fn get_dataset(&self) -> &'a Dataset {
        &self.get_config().data
    }

    /// The view option `key`, if it is set and converts to `T`.
    pub fn get_view_option<T: FromSettingValue>(&self, key: &str) -> Option<T> {
        self.options.get_value_as(key)
    }

    /// The width and height of a pixel in data units, when `visible_bounds` fills the frame.
    pub fn compute_pixel_size(&self, visible_bounds: Bounds) -> [f64; 2] {
        [0, 1].map(|axis| visible_bounds.get_size()[axis] / self.frame_size[axis])
    }

    /// Whether the displayed phase precedes the step's update.
    pub fn is_phase_before_update(&self) -> bool {
        self.phase.is_some_and(|phase| phase != PhaseKind::Update)
    }

    /// The instance before the last step if [`Self::is_phase_before_update`] and no edit followed that step,
    /// otherwise the current instance.
    pub fn get_displayed_model(&self) -> &'a AnyModel {
        match self.run.get_last_transition() {
            Some(step) if self.is_phase_before_update() && !self.is_edited_since_last_step() => &step.before,
            _ => self.run.get_model(),
        }
    }

    /// Downcasts [`Self::get_displayed_model`]. Panics if the run's model is not `M`.
    pub fn get_instance<M: Model>(&self) -> &'a ModelInstance<M> {
        downcast_instance(self.get_displayed_model())
    }

    /// Whether an edit followed the last step, which may have invalidated that step's sample indices and dimensions.
    fn is_edited_since_last_step(&self) -> bool {
        self.run.iter_edit_steps().any(|step| step == self.run.get_step_count())
    }

    /// The instances before and after the last step. `None` in practice mode, or if an edit followed that step.
    pub fn get_instances_before_and_after_step<M: Model>(&self) -> Option<[&'a ModelInstance<M>; 2]> {
        let step = self.run.get_last_transition()?;
        if self.is_edited_since_last_step() || self.next_sample_or_unit_index.is_some() {
            return None;
        }
        Some([downcast_instance(&step.before), downcast_instance(&step.after)])
    }

    /// The index of the sample (of the unit, in a recurrent model) to highlight:
    /// [`ViewState::next_sample_or_unit_index`] if set,
    /// otherwise that of the last step, unless an edit followed it.
    pub fn get_highlighted_update_index(&self) -> Option<usize> {
        self.next_sample_or_unit_index.or_else(|| {
            let step = self.run.get_last_transition()?;
            (!self.is_edited_since_last_step()).then(|| step.get_sample_or_unit_index())
        })
    }

    /// Interpolates between the values `before` and `after` the last step, by the smoothstep of the animation progress.
    pub fn interpolate_value(&self, before: f64, after: f64) -> f64 {
        match self.animation_progress {
            _ if self.is_phase_before_update() => before,
            1.0.. => after,
            t => before + (after - before) * t * t * (3.0 - 2.0 * t),
        }
    }
}
