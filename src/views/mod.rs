//! Views: functions from a run to figures, tables and controls. Rendering is left to the caller.

mod backprop;
mod boltzmann;
mod context;
mod continuous_hopfield;
mod control;
pub mod curves;
pub mod error_curves;
mod grid;
mod hamming;
mod hopfield;
pub mod patterns;
mod perceptron;
pub mod points;
mod recurrent;
mod som;
mod step_table;
mod table;

pub use context::{PinnedRun, ViewContext, ViewState};
pub use control::{Action, Control, Gesture, PointerEvent, Widget};
pub use table::{Table, TableCell};

use crate::figure::Figure;
use crate::i18n::Text;
use crate::models::{Change, ModelKind};
use crate::settings::SettingGroup;
use crate::t;

/// The area of the window that hosts a view. Each area initially shows its first available views.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewLocation {
    /// The large area in the center.
    Canvas,
    /// The row below the canvas.
    PlotRow,
    /// The area below the step's equations.
    SidePanel,
}

/// How a view is rebuilt. Every view is rebuilt when the run or a view option changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedrawPolicy {
    /// Only on those changes.
    OnChange,
    /// Also on every frame while [`ViewState::animation_progress`] goes from 0 to 1.
    Animated,
    /// On a separate thread, so that it does not block other views.
    Background,
}

/// The output of [`View::build_content`].
#[derive(Clone)]
pub enum ViewContent {
    Figure(Figure),
    Table(Table),
}

impl From<Figure> for ViewContent {
    fn from(figure: Figure) -> Self {
        Self::Figure(figure)
    }
}

impl From<Table> for ViewContent {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}

/// The declaration of a figure or table, with its toolbar and pointer handler.
#[derive(Clone, Copy)]
pub struct View {
    /// The stable name that `export --figure` accepts. The catalog must have `view.NAME` and `view.NAME.help`.
    pub name: &'static str,
    pub location: ViewLocation,
    pub redraw_policy: RedrawPolicy,
    /// Whether the view applies to the run. Called on every frame, so it must not block.
    pub is_available: fn(&ViewContext) -> bool,
    pub build_content: fn(&ViewContext) -> ViewContent,
    /// Builds the controls above the view. Called on the UI thread, so it must not block.
    pub build_toolbar: for<'a> fn(&'a ViewContext) -> Vec<Control<'a>>,
    /// Handles a click or a drag. A drag that returns no action pans the figure, if panning is enabled.
    pub handle_pointer: fn(&ViewContext, &PointerEvent) -> Vec<Action>,
}

impl View {
    /// Creates a view that is always available, has no toolbar and ignores the pointer.
    pub const fn new(
        name: &'static str,
        location: ViewLocation,
        build_content: fn(&ViewContext) -> ViewContent,
    ) -> Self {
        Self {
            name,
            location,
            redraw_policy: RedrawPolicy::OnChange,
            is_available: |_| true,
            build_content,
            build_toolbar: |_| Vec::new(),
            handle_pointer: |_, _| Vec::new(),
        }
    }

    pub fn get_title(&self) -> Text {
        t!(format!("view.{}", self.name))
    }

    pub fn get_help_text(&self) -> Text {
        t!(format!("view.{}.help", self.name))
    }
}

/// The views, controls and interface defaults of one model.
pub struct ModelViews {
    pub views: &'static [View],
    /// Builds the controls shown above the settings of a group. Called on the UI thread, so it must not block.
    pub build_controls: for<'a> fn(&'a ViewContext, SettingGroup) -> Vec<Control<'a>>,
    /// Builds a short summary of the run's progress or result. Not called on the UI thread.
    pub build_summary: fn(&ViewContext) -> Text,
    /// The name of the example that is open when the user first selects the model.
    pub default_example: &'static str,
    /// Computes the initial playback speed, in steps per second. Called on the UI thread, so it must not block.
    pub compute_default_speed: fn(&ViewContext) -> f64,
    /// Handles an image dropped on the window. `None` if the model does not accept images.
    pub handle_dropped_image: Option<fn(&ViewContext, &image::GrayImage) -> Vec<Change>>,
}

/// The view registry: maps each model to its views.
pub fn get_model_views(model_kind: ModelKind) -> &'static ModelViews {
    match model_kind {
        ModelKind::Perceptron => &perceptron::VIEWS,
        ModelKind::Backprop => &backprop::VIEWS,
        ModelKind::Hopfield => &hopfield::VIEWS,
        ModelKind::ContinuousHopfield => &continuous_hopfield::VIEWS,
        ModelKind::Boltzmann => &boltzmann::VIEWS,
        ModelKind::Hamming => &hamming::VIEWS,
        ModelKind::Som => &som::VIEWS,
    }
}

/// Iterates over the model's views, followed by the step table, which all models share.
fn iter_views(model_kind: ModelKind) -> impl Iterator<Item = &'static View> {
    get_model_views(model_kind).views.iter().chain([&step_table::VIEW])
}

/// Lists the views that apply to `context.run`.
pub fn list_available_views(context: &ViewContext) -> Vec<&'static View> {
    iter_views(context.get_config().model_kind).filter(|view| (view.is_available)(context)).collect()
}

/// Finds a model's view by `name`, without checking [`View::is_available`].
pub fn find_view(model_kind: ModelKind, name: &str) -> Option<&'static View> {
    iter_views(model_kind).find(|view| view.name == name)
}
