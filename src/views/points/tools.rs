//! The pointer tools that add, move, spray and erase samples.

use super::InputPlane;
use crate::data::edit::{RowChange, RowTarget};
use crate::data::{DEFAULT_CLASS_NAMES, Dataset, Rows, Split, TargetKind};
use crate::explain::HighlightId;
use crate::figure::{MarkerShape, Point, Swatch};
use crate::math::random::SeededRng;
use crate::models::Change;
use crate::views::{Action, Control, Gesture, PointerEvent, ViewContext, Widget};
use crate::{choices, t};

choices! {
    enum Tool {
        AddTrainingPoint = "place",
        AddTestPoint = "test",
        Move = "move",
        Spray = "spray",
        Erase = "erase",
    }
}

const TOOL_OPTION: &str = "points.tool";
const SELECTED_CLASS_OPTION: &str = "points.class";
const MAX_CLASS_LABEL_LENGTH: usize = 10;
const SPRAY_STD_DEV_PIXELS: f64 = 12.0;
const SPRAY_SAMPLES_PER_CLICK: usize = 6;
const ERASER_RADIUS_PIXELS: f64 = 14.0;

fn get_active_tool(context: &ViewContext) -> Tool {
    context.get_view_option(TOOL_OPTION).unwrap_or(Tool::AddTrainingPoint)
}

/// Whether a drag sprays or erases samples, instead of moving the sample under the pointer.
pub fn is_brush_tool_active(context: &ViewContext) -> bool {
    matches!(get_active_tool(context), Tool::Spray | Tool::Erase)
}

/// Lists the names of the classes that a new sample can have, ordered by palette index.
fn list_selectable_classes(context: &ViewContext) -> Vec<String> {
    let dataset = context.get_dataset();
    if !dataset.is_labeled() {
        return Vec::new();
    }
    let class_names = &dataset.header.class_names;
    let palette_indices = dataset.get_palette_indices();
    if class_names.iter().all(|name| DEFAULT_CLASS_NAMES.contains(&name.as_str())) {
        let used_class_count = palette_indices.iter().map(|index| index + 1).max().unwrap_or(0);
        // A multiclass model also lists the first unused class.
        let is_multiclass = context.get_config().model_kind.get_descriptor().is_multiclass;
        let class_count = used_class_count.max(2) + usize::from(is_multiclass);
        return DEFAULT_CLASS_NAMES.iter().take(class_count).map(|name| name.to_string()).collect();
    }
    let mut indexed_names: Vec<_> = palette_indices.into_iter().zip(class_names.iter().cloned()).collect();
    indexed_names.sort();
    indexed_names.into_iter().take(DEFAULT_CLASS_NAMES.len()).map(|(_, name)| name).collect()
}

fn get_selected_class_index(context: &ViewContext, class_names: &[String]) -> usize {
    context.get_view_option(SELECTED_CLASS_OPTION).filter(|&index| index < class_names.len()).unwrap_or(0)
}

/// Builds a toggle for each selectable class, followed by a toggle for each applicable tool.
pub fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let active_tool = get_active_tool(context);
    let class_names = list_selectable_classes(context);
    let is_class_tool_active = matches!(active_tool, Tool::AddTrainingPoint | Tool::Spray);
    let class_tool = if is_class_tool_active { active_tool } else { Tool::AddTrainingPoint };
    let build_class_toggle = |(index, class_name): (usize, &String)| {
        let swatch = Swatch::Marker(MarkerShape::from_palette_index(index), context.palette.get_class_color(index));
        let is_on = is_class_tool_active && index == get_selected_class_index(context, &class_names);
        let on_change = Box::new(move |_| {
            vec![
                Action::set_view_option(SELECTED_CLASS_OPTION, index),
                Action::set_view_option(TOOL_OPTION, class_tool),
            ]
        });
        Control {
            label: class_name.chars().take(MAX_CLASS_LABEL_LENGTH).collect::<String>().into(),
            help_text: t!("tool.class.help", class = class_name),
            widget: Widget::Toggle { is_on, swatch: Some(swatch), on_change },
        }
    };
    let build_tool_toggle = |tool: Tool| {
        let on_change =
            move |is_on| vec![Action::set_view_option(TOOL_OPTION, if is_on { tool } else { Tool::AddTrainingPoint })];
        Control::new_toggle(&format!("tool.{}", tool.as_str()), tool == active_tool, on_change)
    };
    let has_toggle = |tool: &Tool| match tool {
        Tool::AddTrainingPoint => class_names.is_empty(),
        Tool::AddTestPoint => context.get_dataset().header.target_kind != TargetKind::None,
        _ => true,
    };
    let mut controls: Vec<_> = class_names.iter().enumerate().map(build_class_toggle).collect();
    controls.extend(Tool::ALL.iter().copied().filter(has_toggle).map(build_tool_toggle));
    controls
}

/// The target of a sample added with the pointer.
///
/// The primary button assigns the selected class. The secondary button assigns class 1 if class 0 is selected, and
/// class 0 otherwise. For numeric targets, the primary button assigns 1 and the secondary button 0.
fn get_new_sample_target(context: &ViewContext, is_secondary_button: bool) -> RowTarget {
    let class_names = list_selectable_classes(context);
    let selected_index = get_selected_class_index(context, &class_names);
    if let TargetKind::Regression(target_count) = context.get_dataset().header.target_kind {
        let value = f64::from(is_secondary_button == (selected_index != 0));
        return RowTarget::Values(vec![value; target_count]);
    }
    let class_index = if is_secondary_button { usize::from(selected_index == 0) } else { selected_index };
    class_names.get(class_index).cloned().map_or(RowTarget::Unknown, RowTarget::Label)
}

/// Applies the active tool. With any tool but the spray and the eraser, a drag moves the sample on which it started.
pub fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let dataset = context.get_dataset();
    let plane = InputPlane::from_context(context);
    let is_secondary_button = matches!(event.gesture, Gesture::SecondaryClick | Gesture::SecondaryDrag);
    let is_drag = matches!(event.gesture, Gesture::Drag | Gesture::SecondaryDrag);
    let build_add_change = |position: Point| RowChange::Add {
        split: Split::Train,
        inputs: plane.unproject_point(PointerEvent { position, ..*event }.compute_rounded_position()),
        target: get_new_sample_target(context, is_secondary_button),
    };
    let changes = match get_active_tool(context) {
        Tool::Erase => {
            let get_position = |rows: &Rows, row: usize| plane.project_inputs(rows.get_row_inputs(row));
            vec![RowChange::Remove(find_row_ids_under_eraser(dataset, event, get_position))]
        }
        Tool::Spray => {
            let sample_count = if is_drag { 1 } else { SPRAY_SAMPLES_PER_CLICK };
            sample_spray_positions(dataset, event, sample_count).into_iter().map(build_add_change).collect()
        }
        _ if is_drag => build_move_change(dataset, &plane, event).into_iter().collect(),
        Tool::AddTrainingPoint => vec![build_add_change(event.position)],
        Tool::AddTestPoint => {
            let inputs = plane.unproject_point(event.compute_rounded_position());
            vec![RowChange::Add { split: Split::Test, inputs, target: RowTarget::Unknown }]
        }
        Tool::Move => Vec::new(),
    };
    changes.into_iter().map(|change| Change::EditRows(change).into()).collect()
}

/// Draws `sample_count` positions from a normal distribution around the pointer.
/// The seed depends only on the pointer position and the dataset size.
fn sample_spray_positions(dataset: &Dataset, event: &PointerEvent, sample_count: usize) -> Vec<Point> {
    let [x, y] = event.position;
    let mut rng = SeededRng::new(x.to_bits() ^ y.to_bits().rotate_left(32) ^ dataset.count_samples() as u64);
    let mut sample_coordinate =
        |axis: usize| event.position[axis] + SPRAY_STD_DEV_PIXELS * event.pixel_size[axis] * rng.sample_normal();
    (0..sample_count).map(|_| [0, 1].map(&mut sample_coordinate)).collect()
}

/// Moves the dragged sample to the pointer. `None` if the drag did not start on a sample.
fn build_move_change(dataset: &Dataset, plane: &InputPlane, event: &PointerEvent) -> Option<RowChange> {
    let (rows, row) = match event.highlight_id? {
        HighlightId::Sample(row) if row < dataset.train.count_rows() => (&dataset.train, row),
        HighlightId::TestSample(row) if row < dataset.test.count_rows() => (&dataset.test, row),
        _ => return None,
    };
    let inputs = plane.replace_axis_inputs(rows.get_row_inputs(row).to_vec(), event.compute_rounded_position());
    Some(RowChange::SetInputs { id: rows.get_row_id(row), inputs })
}

/// Finds the IDs of the training and test rows within the eraser's radius of the pointer.
/// `get_position` maps a split's rows and a row index to that row's position in the figure.
pub fn find_row_ids_under_eraser(
    dataset: &Dataset,
    event: &PointerEvent,
    get_position: impl Fn(&Rows, usize) -> Point,
) -> Vec<u32> {
    let mut row_ids = Vec::new();
    for rows in [&dataset.train, &dataset.test] {
        let is_under_eraser =
            |&row: &usize| event.compute_pixel_distance(get_position(rows, row)) <= ERASER_RADIUS_PIXELS;
        row_ids.extend((0..rows.count_rows()).filter(is_under_eraser).map(|row| rows.get_row_id(row)));
    }
    row_ids
}
