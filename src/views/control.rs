//! Declarative controls and pointer events. Their handlers return actions and have no side effects.

use crate::error::Result;
use crate::explain::HighlightId;
use crate::figure::{Bounds, Point, Swatch};
use crate::i18n::Text;
use crate::models::Change;
use crate::settings::SettingValue;
use crate::t;

/// A request from a view to the application.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Edits the run. All changes returned for one event are applied as a single edit.
    Change(Change),
    /// Sets an entry of [`super::ViewState::options`].
    SetViewOption(&'static str, SettingValue),
    /// Seeks to the given step.
    Seek(u64),
    Step,
    Play,
    /// Opens the experiment with the given TOML text, replacing the open experiment of the same model. Can be undone.
    OpenExperiment(String),
    /// Selects the named view at its location.
    ShowView(&'static str),
    /// Resets pan and zoom so that figures fit their content.
    FitCamera,
}

impl Action {
    /// Creates an action that sets the experiment setting `key` to `value`.
    pub fn change_setting(key: &str, value: impl Into<SettingValue>) -> Self {
        Self::Change(Change::set_setting(key, value))
    }

    /// Creates an action that sets the view option `key` to `value`.
    pub fn set_view_option(key: &'static str, value: impl Into<SettingValue>) -> Self {
        Self::SetViewOption(key, value.into())
    }
}

impl From<Change> for Action {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}

type Handler<'a, T> = Box<dyn Fn(T) -> Vec<Action> + 'a>;
type SubmitHandler<'a> = Box<dyn Fn(&str) -> Result<Vec<Action>> + 'a>;

/// The type, current value and event handler of a [`Control`].
pub enum Widget<'a> {
    Button(Handler<'a, ()>),
    /// A toggle button, such as a tool selector.
    Toggle {
        is_on: bool,
        swatch: Option<Swatch>,
        on_change: Handler<'a, bool>,
    },
    /// A drop-down list. `on_select` receives an index into `options`.
    Dropdown {
        options: Vec<Text>,
        selected_index: Option<usize>,
        on_select: Handler<'a, usize>,
    },
    /// A slider in a panel, or a draggable number field in a toolbar.
    NumberInput {
        value: f64,
        range: [f64; 2],
        is_integer: bool,
        on_change: Handler<'a, f64>,
    },
    /// A text field that is submitted on Enter or on losing focus.
    TextInput {
        text: String,
        line_count: usize,
        on_submit: SubmitHandler<'a>,
    },
    /// A horizontal layout that wraps.
    Row(Vec<Control<'a>>),
    /// Displays only [`Control::label`].
    Label,
}

/// A widget with its label and help text.
pub struct Control<'a> {
    pub label: Text,
    /// A one-sentence description.
    pub help_text: Text,
    pub widget: Widget<'a>,
}

impl<'a> Control<'a> {
    /// Takes the label from the catalog entry `key`, and the help text from `{key}.help`.
    pub fn new(key: &str, widget: Widget<'a>) -> Self {
        Self { label: t!(key.to_string()), help_text: t!(format!("{key}.help")), widget }
    }

    pub fn new_button(key: &str, on_click: impl Fn() -> Vec<Action> + 'a) -> Self {
        Self::new(key, Widget::Button(Box::new(move |()| on_click())))
    }

    pub fn new_toggle(key: &str, is_on: bool, on_change: impl Fn(bool) -> Vec<Action> + 'a) -> Self {
        Self::new(key, Widget::Toggle { is_on, swatch: None, on_change: Box::new(on_change) })
    }

    /// Creates a toggle for a view option. `key` is both the option key and the catalog key.
    pub fn new_option_toggle(key: &'static str, is_on: bool) -> Self {
        Self::new_toggle(key, is_on, move |is_on| vec![Action::set_view_option(key, is_on)])
    }

    pub fn new_dropdown(
        key: &str,
        options: Vec<Text>,
        selected_index: Option<usize>,
        on_select: impl Fn(usize) -> Vec<Action> + 'a,
    ) -> Self {
        Self::new(key, Widget::Dropdown { options, selected_index, on_select: Box::new(on_select) })
    }

    /// `range` is `[min, max]`, inclusive.
    pub fn new_number_input(
        key: &str,
        value: f64,
        range: [f64; 2],
        on_change: impl Fn(f64) -> Vec<Action> + 'a,
    ) -> Self {
        Self::new(key, Widget::NumberInput { value, range, is_integer: false, on_change: Box::new(on_change) })
    }

    /// `range` is `[min, max]`, inclusive.
    pub fn new_integer_input(
        key: &str,
        value: usize,
        range: [usize; 2],
        on_change: impl Fn(usize) -> Vec<Action> + 'a,
    ) -> Self {
        let widget = Widget::NumberInput {
            value: value as f64,
            range: range.map(|bound| bound as f64),
            is_integer: true,
            on_change: Box::new(move |value: f64| on_change(value as usize)),
        };
        Self::new(key, widget)
    }

    /// `on_submit` returns an error if the input text is invalid.
    pub fn new_text_input(
        key: &str,
        text: String,
        line_count: usize,
        on_submit: impl Fn(&str) -> Result<Vec<Action>> + 'a,
    ) -> Self {
        Self::new(key, Widget::TextInput { text, line_count, on_submit: Box::new(on_submit) })
    }

    pub fn new_row(controls: impl IntoIterator<Item = Self>) -> Self {
        Self { label: Text::Empty, help_text: Text::Empty, widget: Widget::Row(controls.into_iter().collect()) }
    }

    pub fn new_label(label: Text) -> Self {
        Self { label, help_text: Text::Empty, widget: Widget::Label }
    }

    pub fn with_label(self, label: Text) -> Self {
        Self { label, ..self }
    }
}

/// The kind of a [`PointerEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Click,
    SecondaryClick,
    /// Sent for each pointer movement while the button is pressed. The events of one drag form a single edit.
    Drag,
    SecondaryDrag,
}

/// A click or drag on a figure. All positions and bounds are in data coordinates.
#[derive(Clone, Copy, Debug)]
pub struct PointerEvent {
    pub gesture: Gesture,
    pub position: Point,
    /// The position of the previous event of this drag.
    pub previous_position: Point,
    /// The position at which the button was pressed.
    pub press_position: Point,
    /// The ID of the mark under the pointer when the button was pressed.
    pub highlight_id: Option<HighlightId>,
    pub visible_bounds: Bounds,
    /// The width and height of a pixel in data units.
    pub pixel_size: [f64; 2],
}

impl PointerEvent {
    /// Rounds `position` to the fewest decimals that move it by at most 2.5 pixels per axis,
    /// which keeps the numbers in the displayed equations short.
    pub fn compute_rounded_position(&self) -> Point {
        [0, 1].map(|axis| round_within_tolerance(self.position[axis], 2.5 * self.pixel_size[axis]))
    }

    /// The distance from `position` to `point`, in pixels.
    pub fn compute_pixel_distance(&self, point: Point) -> f64 {
        let [dx, dy] = [0, 1].map(|axis| (point[axis] - self.position[axis]) / self.pixel_size[axis]);
        dx.hypot(dy)
    }
}

/// Rounds `value` to the fewest decimals that change it by at most `tolerance`.
fn round_within_tolerance(value: f64, tolerance: f64) -> f64 {
    let round_to_decimal_count = |decimal_count: i32| {
        let factor = 10f64.powi(decimal_count.abs());
        if decimal_count < 0 { (value / factor).round() * factor } else { (value * factor).round() / factor }
    };
    // The candidates run from a precision 10 to 100 times coarser than `tolerance` to one finer than it.
    let min_decimal_count = -(tolerance.log10().ceil() as i32) - 1;
    let mut candidates = (min_decimal_count..min_decimal_count + 4).map(round_to_decimal_count);
    let rounded = candidates.find(|candidate| (candidate - value).abs() <= tolerance).unwrap_or(value);
    // Adding 0.0 converts −0.0 to 0.0.
    rounded + 0.0
}
