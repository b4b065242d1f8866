//! The capacity experiment: recall rate against the load (patterns per unit), with the theoretical capacity.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use super::{get_hopfield_model, has_patterns};
use crate::figure::{Axis, Bounds, Figure, MarkerShape, Shape, Stroke, Swatch, TextAnchor};
use crate::i18n::number;
use crate::models::hopfield::capacity::{
    self, CapacityMeasurement, MAX_PROBES_PER_NETWORK, MIN_RECALL_OVERLAP, NETWORK_COUNT, THEORETICAL_CAPACITY,
};
use crate::t;
use crate::views::{Action, Control, RedrawPolicy, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    is_available: has_patterns,
    redraw_policy: RedrawPolicy::Background,
    build_toolbar,
    ..View::new("capacity", ViewLocation::Canvas, build_capacity_plot)
};

/// An index into [`NETWORK_SIZES`].
const NETWORK_SIZE_OPTION: &str = "capacity.units";
const NETWORK_SIZES: [usize; 4] = [100, 200, 400, 1000];
const DEFAULT_SIZE_INDEX: usize = 2;
/// The loads are 0.02, 0.04, …, 0.30.
const LOAD_COUNT: usize = 15;
const SEED: u64 = 1;

fn get_selected_size_index(context: &ViewContext) -> usize {
    context
        .get_view_option(NETWORK_SIZE_OPTION)
        .filter(|&index| index < NETWORK_SIZES.len())
        .unwrap_or(DEFAULT_SIZE_INDEX)
}

fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let labels = NETWORK_SIZES.map(Into::into).to_vec();
    let select_size = |index: usize| vec![Action::set_view_option(NETWORK_SIZE_OPTION, index)];
    vec![Control::new_dropdown(NETWORK_SIZE_OPTION, labels, Some(get_selected_size_index(context)), select_size)]
}

/// Returns the pattern count and the measurement for each load. Stops early if `context.cancellation_flag` is set.
fn measure_capacity_per_load(context: &ViewContext, size_index: usize) -> Vec<(usize, CapacityMeasurement)> {
    /// The measurements do not depend on the run, so each is computed once per process.
    static CAPACITY_CACHE: [[OnceLock<CapacityMeasurement>; LOAD_COUNT]; NETWORK_SIZES.len()] =
        [const { [const { OnceLock::new() }; _] }; _];
    let unit_count = NETWORK_SIZES[size_index];
    // Dividing by 50 gives the load increment of 0.02.
    let pattern_counts = (1..=LOAD_COUNT).map(|load_increment_count| unit_count * load_increment_count / 50);
    pattern_counts
        .zip(&CAPACITY_CACHE[size_index])
        .take_while(|_| !context.cancellation_flag.load(Relaxed))
        .map(|(pattern_count, cache_entry)| {
            (pattern_count, *cache_entry.get_or_init(|| capacity::measure_capacity(unit_count, pattern_count, SEED)))
        })
        .collect()
}

fn build_capacity_plot(context: &ViewContext) -> ViewContent {
    let palette = context.palette;
    let size_index = get_selected_size_index(context);
    let unit_count = NETWORK_SIZES[size_index];
    let measurements = measure_capacity_per_load(context, size_index);

    let y_range = [-0.04, 1.12];
    let bounds = Bounds::new([0.0, 0.31], y_range);
    let mut figure =
        Figure::new_plot(Axis::new_linear(t!("capacity.load")), Axis::new_linear(t!("capacity.recall")), bounds);
    let model = get_hopfield_model(context);
    let current_load = model.patterns.stored_patterns.len() as f64 / model.count_units() as f64;
    for (load, label_key, label_y) in
        [(THEORETICAL_CAPACITY, "capacity.theory", 1.07), (current_load, "capacity.current_load", 0.08)]
    {
        let stroke = Stroke::new(1.2, palette.muted_foreground).with_dashes();
        figure.add_shape(Shape::Polyline(y_range.map(|y| [load, y]).to_vec(), stroke));
        let label = Shape::new_label([load, label_y], t!(label_key, load = load), palette.muted_foreground);
        figure.add_shape(label.with_anchor(TextAnchor::Left, [6.0, 0.0]));
    }
    let mut add_series =
        |legend_key: &'static str, marker_shape, palette_index, get_value: fn(&CapacityMeasurement) -> f64| {
            let color = palette.get_class_color(palette_index);
            let points: Vec<_> = measurements
                .iter()
                .map(|(pattern_count, measurement)| [*pattern_count as f64 / unit_count as f64, get_value(measurement)])
                .collect();
            figure.add_shape(Shape::Polyline(points.clone(), Stroke::new(1.8, color)));
            for (point, &(pattern_count, measurement)) in points.into_iter().zip(&measurements) {
                let tooltip = t!(
                    "capacity.tooltip",
                    count = pattern_count,
                    units = unit_count,
                    recalled = number::format_percent(measurement.recall_rate),
                    overlap = measurement.mean_overlap
                );
                figure.add_shape(Shape::new_marker(point, marker_shape, 3.5, color)).set_tooltip(tooltip);
            }
            figure.legend.push((Swatch::Marker(marker_shape, color), t!(legend_key)));
        };
    add_series("capacity.recalled", MarkerShape::Circle, 0, |measurement| measurement.recall_rate);
    add_series("capacity.overlap", MarkerShape::Square, 2, |measurement| measurement.mean_overlap);
    let max_trial_count = NETWORK_COUNT * MAX_PROBES_PER_NETWORK;
    figure.caption = t!("capacity.caption", units = unit_count, trials = max_trial_count, min = MIN_RECALL_OVERLAP);
    figure.into()
}
