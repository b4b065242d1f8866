//! The figures of the SOM and the Hamming network.

use neurostep::explain::{HighlightId, PhaseKind};
use neurostep::figure::Shape;
use neurostep::i18n::{Language, Text};
use neurostep::models::som::Som;
use neurostep::views::{self, ViewContent, ViewContext, ViewState};

use crate::support::{
    build_view_figure, get_model_instance, get_result_value, load_example_run, parse_experiment_run, run_to_completion,
};

/// Collects the summary, and the legend, caption and center tooltip of every available figure.
fn collect_figure_texts(context: &ViewContext) -> Vec<Text> {
    let center = context.frame_size.map(|length| length / 2.0);
    let mut texts = vec![(views::get_model_views(context.get_config().model_kind).build_summary)(context)];
    for view in views::list_available_views(context) {
        if let ViewContent::Figure(figure) = (view.build_content)(context) {
            let tooltip = figure.tooltip_provider.and_then(|get_tooltip| get_tooltip(center));
            texts.extend(tooltip.map(|(text, _)| text));
            texts.extend(figure.legend.into_iter().map(|(_, label)| label).chain([figure.caption]));
        }
    }
    texts
}

#[test]
fn degenerate_networks_render_without_nan_and_report_winners() {
    let format_som = |data_toml: &str, settings_toml: &str| format!("[data]\n{data_toml}\n[som]\n{settings_toml}");
    let repeated_patterns: Vec<_> = (0..100).map(|n| [n % 2, n / 2 % 2, n / 99]).collect();
    for text in [
        "[som]".into(),
        "[som]\nradius = 0".into(),
        "[hamming]".into(),
        "[hamming]\npatterns = [[1]]\nstart = [0]".into(),
        format!("[hamming]\npatterns = {repeated_patterns:?}"),
        format_som("inputs = [[1]]", "rows = 1\ncolumns = 1\nrate = 0\nradius = 0"),
        format_som("inputs = [[1e100, -1e100], [0, 1e-300]]", "topology = 'ring'\ncolumns = 2\nradius = 1e-200"),
        format_som("inputs = [[1, 2], [3, 4]]\ntargets = [0.5, 7]\ntest_inputs = [[0, 0]]", "rows = 7\ncolumns = 1"),
        format_som("shape = 'moons'\ntest_share = 0.3", "topology = 'hexagonal'\nrows = 70\ncolumns = 31"),
        format_som("shape = 'xor'", "topology = 'ring'\ncolumns = 3000"),
    ] {
        let mut run = parse_experiment_run(&format!("format = 1\n{text}"));
        for (step_count, phase) in [(0, None), (1, Some(PhaseKind::Forward(0))), (1, None)] {
            run.run_steps(step_count);
            let view_state = ViewState { phase, animation_progress: 0.5, ..ViewState::default() };
            let context = ViewContext { frame_size: [190.0, 110.0], ..ViewContext::new(&run, &view_state) };
            for localized in collect_figure_texts(&context).iter().map(|text| text.localize_string(Language::En)) {
                assert!(!localized.contains("NaN"), "{text}: NaN in {localized:?}");
            }
            let results = run.build_results_with_diagnostics(Language::Zh);
            assert!(results.contains_key("winners"), "{text}: expected the key \"winners\" in {results:?}");
        }
    }
}

#[test]
fn voronoi_cell_vertices_are_nearest_to_their_unit() {
    const UNIT_COUNT: usize = 5;
    let mut run = load_example_run("competitive-learning", &["data.scale=standard"]);
    run.run_steps(100);
    let instance = get_model_instance::<Som>(&run);
    let weights = &instance.state.weights;
    let figure = build_view_figure(&ViewContext::new(&run, &ViewState::default()), "map");
    let cells = figure.marks.iter().filter_map(|mark| match &mark.shape {
        Shape::Polygon { vertices, .. } => Some(vertices),
        _ => None,
    });
    assert_eq!(cells.clone().filter(|vertices| vertices.len() > 2).count(), UNIT_COUNT);
    for (unit, vertices) in cells.enumerate() {
        for x in vertices.iter().map(|vertex| instance.model.scaler.inputs.scale_rows(vertex)) {
            let compute_distance =
                |unit| (x[0] - weights.get_weight(unit, 0)).hypot(x[1] - weights.get_weight(unit, 1));
            let distance = compute_distance(unit);
            for other_distance in (0..UNIT_COUNT).map(compute_distance) {
                assert!(distance <= other_distance + 1e-9, "unit {unit}: {distance} exceeds {other_distance}");
            }
        }
    }
}

#[test]
fn entered_word_highlights_its_letters_and_connects_them_with_arrows() {
    let run = run_to_completion(load_example_run("phonetic-typewriter", &["stop.epochs=10"]));
    let labels: Vec<String> = get_result_value(&run, "unit_labels");
    let mut view_state = ViewState::default();
    view_state.options.set_value("som.word", "Fox!");
    let marks = build_view_figure(&ViewContext::new(&run, &view_state), "labels").marks;
    for mark in &marks {
        if let (Shape::Polygon { fill, .. }, Some(HighlightId::Unit { unit, .. })) = (&mark.shape, mark.highlight_id) {
            let is_highlighted = *fill == view_state.palette.highlight;
            assert_eq!(is_highlighted, "fox".contains(&labels[unit]), "unit {unit} with the label {}", labels[unit]);
        }
    }
    assert_eq!(marks.iter().filter(|mark| matches!(mark.shape, Shape::Arrow(..))).count(), 2);
}
