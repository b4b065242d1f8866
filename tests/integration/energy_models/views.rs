//! Pointer gestures and controls of the energy models' views, dispatched without a window.

use neurostep::engine::Run;
use neurostep::experiment::examples;
use neurostep::explain::HighlightId;
use neurostep::figure::contour::ScalarGrid;
use neurostep::figure::{Bounds, Point, Shape};
use neurostep::i18n::{Language, Text};
use neurostep::models::ModelKind;
use neurostep::models::hopfield::Hopfield;
use neurostep::settings::SettingGroup;
use neurostep::views::{self, Action, Control, Gesture, ViewContent, ViewContext, ViewState, Widget};

use crate::support::{
    NO_DIAGNOSTICS, apply_change_actions, assert_close, assert_fully_localized, build_view_figure,
    create_pointer_event, find_available_view, get_model_instance, get_result_f64, get_result_value,
    list_diagnostic_codes, load_example_run, parse_experiment_run, run_to_completion,
};

/// Applies the actions of views and controls to a run, as the window does.
struct ViewHarness {
    run: Run,
    view_state: ViewState,
}

impl ViewHarness {
    fn new(run: Run) -> Self {
        Self { run, view_state: ViewState::default() }
    }

    fn open_example(name: &str) -> Self {
        Self::new(load_example_run(name, &[]))
    }

    fn create_context(&self) -> ViewContext<'_> {
        ViewContext::new(&self.run, &self.view_state)
    }

    fn dispatch_actions(&mut self, actions: Vec<Action>) {
        apply_change_actions(&mut self.run, &actions);
        for action in actions {
            match action {
                Action::SetViewOption(key, value) => self.view_state.options.set_value(key, value),
                Action::Step => self.run.run_steps(1),
                Action::Play => self.run.run_until_stopped(),
                _ => {}
            }
        }
    }

    fn send_gesture(
        &mut self,
        view_name: &str,
        gesture: Gesture,
        endpoints: [Point; 2],
        highlight_id: Option<HighlightId>,
    ) {
        let event = create_pointer_event(gesture, endpoints, highlight_id);
        let context = self.create_context();
        let actions = (find_available_view(&context, view_name).handle_pointer)(&context, &event);
        self.dispatch_actions(actions);
    }

    /// The center of the first mark that represents `highlight_id`.
    fn find_mark_center(&self, view_name: &str, highlight_id: HighlightId) -> Point {
        let figure = build_view_figure(&self.create_context(), view_name);
        match &figure.marks.iter().find(|mark| mark.highlight_id == Some(highlight_id)).unwrap().shape {
            Shape::Marker { position, .. } => *position,
            Shape::Image(bounds, _) => bounds.get_center(),
            Shape::Polygon { vertices, .. } => Bounds::from_points(vertices.iter().copied()).unwrap().get_center(),
            shape => panic!("expected a marker, an image or a polygon, found {shape:?}"),
        }
    }

    fn click_mark(&mut self, view_name: &str, gesture: Gesture, highlight_id: HighlightId) {
        let center = self.find_mark_center(view_name, highlight_id);
        self.send_gesture(view_name, gesture, [center; 2], Some(highlight_id));
    }

    fn click_position(&mut self, view_name: &str, position: Point) {
        self.send_gesture(view_name, Gesture::Click, [position; 2], None);
    }

    /// Activates the control with the English `label`. `input_text` is ignored by a button, and is the option index
    /// for a dropdown.
    fn activate_control(&mut self, label: &str, input_text: &str) {
        let actions = {
            let context = self.create_context();
            let build_controls = views::get_model_views(context.get_config().model_kind).build_controls;
            let panel_controls =
                [SettingGroup::Data, SettingGroup::Advanced].map(|group| build_controls(&context, group));
            let toolbar_controls =
                views::list_available_views(&context).into_iter().flat_map(|view| (view.build_toolbar)(&context));
            let flatten_row = |control| match control {
                Control { widget: Widget::Row(row), .. } => row,
                _ => vec![control],
            };
            let mut controls = panel_controls.into_iter().flatten().chain(toolbar_controls).flat_map(flatten_row);
            match controls.find(|control| control.label.localize_string(Language::En) == label).unwrap().widget {
                Widget::Button(on_click) => on_click(()),
                Widget::Dropdown { on_select, .. } => on_select(input_text.parse().unwrap()),
                Widget::NumberInput { on_change, .. } => on_change(input_text.parse().unwrap()),
                Widget::TextInput { on_submit, .. } => on_submit(input_text).unwrap(),
                _ => panic!("the control {label:?} is not a button, a dropdown or an input field"),
            }
        };
        self.dispatch_actions(actions);
    }

    fn resize_grid(&mut self, side_length: usize) {
        self.activate_control("Rows", &side_length.to_string());
        self.activate_control("Columns", &side_length.to_string());
    }

    fn get_stored_patterns(&self) -> &[Vec<bool>] {
        &get_model_instance::<Hopfield>(&self.run).model.patterns.stored_patterns
    }

    fn get_unit_values(&self) -> Vec<f64> {
        self.run.get_model().get_editable_values()
    }

    /// Runs a copy of the run to completion and returns its result `key`.
    fn compute_final_result(&self, key: &str) -> f64 {
        get_result_f64(&run_to_completion(self.run.clone()), key)
    }
}

fn get_unit_highlight_id(unit: usize) -> HighlightId {
    HighlightId::Unit { layer: 0, unit }
}

/// Draws the main diagonal and the top right cell of an empty 12×12 grid, and stores that pattern.
fn store_drawn_pattern() -> ViewHarness {
    let mut harness = ViewHarness::new(parse_experiment_run("[hopfield]"));
    assert!(!harness.run.can_step(), "a network without patterns must not step");
    let diagonal_endpoints = [0, 143].map(|unit| harness.find_mark_center("recall", get_unit_highlight_id(unit)));
    harness.send_gesture("recall", Gesture::Drag, diagonal_endpoints, None);
    harness.click_mark("recall", Gesture::Click, get_unit_highlight_id(11));
    harness.activate_control("Store", "");
    harness
}

#[test]
fn drawn_pattern_is_stored() {
    let harness = store_drawn_pattern();
    // In a row-major 12×12 grid, consecutive diagonal cells are 13 indices apart.
    let diagonal: Vec<_> = (0..12).map(|row| harness.get_stored_patterns()[0][13 * row]).collect();
    assert_eq!(diagonal, [true; 12]);
    assert_eq!(harness.get_unit_values()[10..12], [-1.0, 1.0]);
}

#[test]
fn drawn_pattern_is_recalled_after_masking_and_noise() {
    let mut harness = store_drawn_pattern();
    let pattern = harness.get_unit_values();
    for label in ["Mask", "Add noise"] {
        harness.activate_control(label, "");
        assert_ne!(harness.get_unit_values(), pattern, "{label}");
        harness.run.run_until_stopped();
        assert_eq!(harness.get_unit_values(), pattern, "{label}");
    }
}

#[test]
fn secondary_click_removes_stored_pattern() {
    let mut harness = store_drawn_pattern();
    harness.click_mark("recall", Gesture::SecondaryClick, HighlightId::Pattern(0));
    assert_eq!(harness.get_stored_patterns().len(), 0);
}

#[test]
fn letters_are_fixed_points_at_maximum_grid_size() {
    let mut harness = ViewHarness::open_example("letters");
    harness.resize_grid(64);
    assert_eq!(harness.get_stored_patterns()[0].len(), 4096);
    assert_eq!(list_diagnostic_codes(&harness.run), NO_DIAGNOSTICS);
}

#[test]
fn letters_are_unchanged_by_resize_round_trip_and_coding_change() {
    let mut harness = ViewHarness::open_example("letters");
    let expected = harness.get_stored_patterns().to_vec();
    harness.resize_grid(64);
    harness.resize_grid(12);
    harness.activate_control("Coding", "1");
    assert_eq!(harness.get_stored_patterns(), expected);
}

#[test]
fn chinese_character_preset_is_recalled_without_diagnostics() {
    let mut harness = ViewHarness::open_example("letters");
    harness.activate_control("Coding", "1");
    harness.activate_control("Coding", "0");
    harness.activate_control("Patterns", "3");
    assert_eq!(harness.get_stored_patterns()[0].len(), 256);
    assert_eq!(list_diagnostic_codes(&run_to_completion(harness.run)), NO_DIAGNOSTICS);
}

#[test]
fn dropped_image_becomes_initial_state() {
    let mut harness = ViewHarness::open_example("letters");
    let image = image::GrayImage::from_fn(600, 300, |x, _| [if x < 300 { 90 } else { 200 }].into());
    let handle_dropped_image = views::get_model_views(ModelKind::Hopfield).handle_dropped_image.unwrap();
    let changes = handle_dropped_image(&harness.create_context(), &image);
    harness.run.apply_changes(&changes).unwrap();
    for (unit, value) in harness.get_unit_values().into_iter().enumerate() {
        let is_in_left_half = unit % 12 < 6;
        assert_eq!(value == 1.0, is_in_left_half, "unit {unit} has the value {value}");
    }
}

#[test]
fn clicking_unit_updates_it_next() {
    let mut harness = ViewHarness::open_example("three-units");
    for (unit, expected) in [(2, [0.0, 0.0, 0.0]), (0, [1.0, 0.0, 0.0]), (2, [1.0, 0.0, 1.0]), (1, [1.0, 1.0, 1.0])] {
        harness.click_mark("unit-graph", Gesture::Click, get_unit_highlight_id(unit));
        assert_eq!(harness.run.get_last_transition().unwrap().get_sample_or_unit_index(), unit);
        assert_eq!(harness.get_unit_values(), expected);
    }
}

#[test]
fn editing_weight_cell_keeps_matrix_symmetric() {
    let mut harness = ViewHarness::open_example("three-units");
    let context = harness.create_context();
    let ViewContent::Table(table) = (find_available_view(&context, "weights").build_content)(&context) else {
        panic!("expected the view weights to be a table")
    };
    harness.dispatch_actions((table.on_cell_edit)(0, 2, "1/4").unwrap());
    assert_eq!(harness.run.build_results()["weights"][1][0], 0.25);
}

#[test]
fn clicking_state_graph_node_sets_state() {
    let mut harness = ViewHarness::open_example("three-units");
    harness.activate_control("Matrix W", "[0 1; 1 0]");
    harness.click_mark("state-graph", Gesture::Click, HighlightId::Handle(0b10));
    assert_eq!(harness.get_unit_values(), [1.0, 0.0]);
}

#[test]
fn clicking_phase_portrait_runs_to_nearest_minimum() {
    let mut harness = ViewHarness::open_example("two-wells");
    harness.click_position("phase-portrait", [-0.9, 0.2]);
    assert_close(get_result_value::<Vec<f64>>(&harness.run, "state")[0], -0.5729, 1e-4);
}

#[test]
fn city_coordinates_are_accepted_as_vectors_or_rows() {
    for input_text in ["x = 0 3 3 0, y = 0 0 4 4", "0,0\n3,0\n3,4\n0,4"] {
        let mut harness = ViewHarness::open_example("ten-cities");
        harness.activate_control("Places", input_text);
        assert_eq!(get_result_f64(&harness.run, "shortest_length"), 14.0, "{input_text}");
    }
}

#[test]
fn clicks_remove_and_add_cities() {
    let mut harness = ViewHarness::open_example("ten-cities");
    harness.activate_control("Places", "0,0\n3,0\n3,4\n0,4");
    harness.click_mark("tour", Gesture::SecondaryClick, HighlightId::Sample(3));
    assert_eq!(harness.compute_final_result("tour_length"), 12.0);
    harness.click_position("tour", [200.0, 200.0]);
    assert_eq!(harness.get_unit_values().len(), 16);
}

#[test]
fn clicks_edit_max_cut_graph() {
    let mut harness = ViewHarness::open_example("max-cut");
    harness.activate_control("Clear", "");
    for position in [[100.0, 100.0], [300.0, 100.0], [200.0, 300.0]] {
        harness.click_position("cut", position);
    }
    let triangle_edges = [[0, 1], [1, 2], [2, 0]];
    for node in triangle_edges.into_iter().flatten() {
        harness.click_mark("cut", Gesture::Click, get_unit_highlight_id(node));
    }
    assert_eq!(harness.compute_final_result("best_cut"), 2.0);
    harness.click_mark("cut", Gesture::SecondaryClick, get_unit_highlight_id(0));
    assert_eq!(harness.compute_final_result("best_cut"), 1.0);
}

/// Experiments with empty, minimal or extreme networks.
const DEGENERATE_EXPERIMENTS: &[&str] = &[
    "[hopfield]",
    "[hopfield]\nweights = [[0]]",
    "[hopfield]\npatterns = [[1], [-1]]",
    "[hopfield]\npatterns = ['####/##../#']\nrule = 'projection'\nmode = 'sync'",
    "[hopfield]\nweights = [[1e100, -1e100], [1e-300, 0]]",
    "[boltzmann]",
    "[boltzmann]\nedges = []",
    "[boltzmann]\nobjective = '3'",
    "[boltzmann]\nobjective = 'x10 - 1e100 x1 x2'\ntemperature = 1e-100\ncooling = 1",
    "[boltzmann]\nobjective = 'x40'",
    "[continuous_hopfield]",
    "[continuous_hopfield]\nweights = [[0, 0], [0, 0]]\nstart = [0, 0]",
    "[continuous_hopfield]\ncities = []",
    "[continuous_hopfield]\ncities = [[5, 5]]",
    "[continuous_hopfield]\ncities = [[1e100, 1], [1e100, 1], [1e100, 1]]",
];

#[test]
fn degenerate_networks_report_energy_and_either_step_or_are_blocked() {
    for text in DEGENERATE_EXPERIMENTS {
        let mut run = parse_experiment_run(text);
        run.run_steps(3);
        let results = run.build_results_with_diagnostics(Language::En);
        assert!(results["energy"].is_number(), "{text}: expected a numeric energy, found {}", results["energy"]);
        let is_blocked = run.get_model().get_blocking_reason().is_some();
        assert!(results["steps"] != 0 || is_blocked, "{text}: no step was run and there is no blocking reason");
    }
}

#[test]
fn degenerate_networks_render_at_any_frame_size() {
    for text in DEGENERATE_EXPERIMENTS {
        let mut harness = ViewHarness::new(parse_experiment_run(text));
        harness.run.run_steps(3);
        for frame_size in [[640.0, 420.0], [30.0, 20.0]] {
            assert_fully_localized(&collect_all_texts(&ViewContext { frame_size, ..harness.create_context() }), text);
        }
    }
}

#[test]
fn cells_tooltips_and_diagnostics_of_finished_examples_are_localized() {
    let kinds = [ModelKind::Hopfield, ModelKind::ContinuousHopfield, ModelKind::Boltzmann];
    for example in examples::list_examples().iter().filter(|example| kinds.contains(&example.model_kind)) {
        let harness = ViewHarness::new(run_to_completion(load_example_run(example.name, &[])));
        assert_fully_localized(&collect_all_texts(&harness.create_context()), example.name);
    }
}

/// Collects the texts of the summary, data controls, diagnostics, toolbars, tooltips and table cells.
fn collect_all_texts(context: &ViewContext) -> Vec<Text> {
    let model_views = views::get_model_views(context.get_config().model_kind);
    let mut texts = vec![(model_views.build_summary)(context)];
    let mut controls = (model_views.build_controls)(context, SettingGroup::Data);
    for diagnostic in context.run.collect_diagnostics(context.cancellation_flag) {
        texts.extend(diagnostic.fixes.into_iter().map(|fix| fix.label).chain([diagnostic.message]));
    }
    for view in views::list_available_views(context) {
        texts.extend([view.get_title(), view.get_help_text()]);
        controls.extend((view.build_toolbar)(context));
        match (view.build_content)(context) {
            ViewContent::Figure(figure) => {
                if let Some(get_tooltip) = &figure.tooltip_provider {
                    let positions = ScalarGrid::iter_cell_centers(figure.camera.bounds, [9, 7]);
                    texts.extend(positions.filter_map(|position| Some(get_tooltip(position)?.0)));
                }
                texts.extend(figure.marks.into_iter().map(|mark| mark.tooltip).chain([figure.caption]));
            }
            ViewContent::Table(table) => {
                for row in 0..table.row_count {
                    texts.extend((0..table.column_headers.len()).map(|column| (table.build_cell)(row, column).text));
                }
                texts.extend(table.column_headers.into_iter().chain([table.caption]));
            }
        }
    }
    texts.extend(controls.into_iter().flat_map(|control| [control.label, control.help_text]));
    texts
}
