//! Pointer gestures and controls of the backprop views, dispatched without a window.

use neurostep::engine::Run;
use neurostep::explain::{HighlightId, PhaseKind};
use neurostep::figure::Point;
use neurostep::models::ModelKind;
use neurostep::settings::{SettingGroup, SettingValue};
use neurostep::t;
use neurostep::views::{self, Action, Gesture, PointerEvent, ViewContent, ViewContext, ViewState, Widget};

use crate::support::{apply_change_actions, create_pointer_event, load_example_run, parse_experiment_run};

fn dispatch_actions(run: &mut Run, create_actions: impl Fn(&ViewContext) -> Vec<Action>) {
    let actions = create_actions(&ViewContext::new(run, &ViewState::default()));
    apply_change_actions(run, &actions);
}

/// Sends a gesture that starts at the origin and ends at `position`.
fn send_gesture(run: &mut Run, view_name: &str, gesture: Gesture, highlight_id: Option<HighlightId>, position: Point) {
    let event =
        PointerEvent { pixel_size: [0.01; 2], ..create_pointer_event(gesture, [[0.0; 2], position], highlight_id) };
    let view = views::find_view(ModelKind::Backprop, view_name).unwrap();
    dispatch_actions(run, |context| (view.handle_pointer)(context, &event));
}

/// Sets the data control whose label has the catalog key `label_key`. For a dropdown, `input_text` is the option index.
fn set_data_control(run: &mut Run, label_key: &'static str, input_text: &str) {
    dispatch_actions(run, |context| {
        let controls = (views::get_model_views(ModelKind::Backprop).build_controls)(context, SettingGroup::Data);
        match controls.into_iter().find(|control| control.label == t!(label_key)).unwrap().widget {
            Widget::Dropdown { on_select, .. } => on_select(input_text.parse().unwrap()),
            Widget::TextInput { on_submit, .. } => on_submit(input_text).unwrap(),
            _ => panic!("the control {label_key} is neither a dropdown nor a text input"),
        }
    });
}

/// Drags the weight with the editable-value index 3 by 100 pixels.
fn drag_weight(run: &mut Run) {
    send_gesture(run, "network", Gesture::Drag, Some(HighlightId::Weight { layer: 0, unit: 1, input: 0 }), [0.0, 1.0]);
}

/// Switches a classification example to regression on `formula`.
fn create_regression_run(formula: &str) -> Run {
    let mut run = load_example_run("xor-by-hand", &[]);
    set_data_control(&mut run, "backprop.task", "1");
    set_data_control(&mut run, "data.formula", formula);
    run
}

#[test]
fn dragging_weight_at_step_0_changes_only_that_weight() {
    let mut run = load_example_run("xor", &[]);
    let initial_settings = run.get_config_after_all_edits().resolved_settings.clone();
    let mut expected_weights = run.get_model().get_editable_values();
    // The drag adds 3 to the weight and rounds it to two decimal places.
    expected_weights[3] = (100.0 * (expected_weights[3] + 3.0)).round() / 100.0;
    drag_weight(&mut run);
    assert_eq!(run.get_model().get_editable_values(), expected_weights);
    for (key, expected) in initial_settings.iter_entries().filter(|(key, _)| *key != "backprop.weights") {
        assert_eq!(run.get_config_after_all_edits().resolved_settings.get_value(key), expected, "{key}");
    }
}

#[test]
fn hidden_unit_can_be_added_after_dragging_weight() {
    let mut run = load_example_run("xor", &[]);
    drag_weight(&mut run);
    // `Handle(1)` is the button that adds a unit to the first hidden layer.
    send_gesture(&mut run, "network", Gesture::Click, Some(HighlightId::Handle(1)), [0.0; 2]);
    assert_eq!(
        *run.get_config_after_all_edits().resolved_settings.get_value("backprop.hidden"),
        SettingValue::from(vec![5])
    );
}

#[test]
fn formula_control_generates_one_target_per_formula() {
    let run = create_regression_run("x y; x + y");
    let data = &run.get_config_at_current_step().data;
    assert_eq!(data.count_features(), 2);
    assert_eq!(data.train.get_row_targets(0), [9.0, -6.0]);
}

/// A regression run to which a click has added the sample (1, 7) at step 30.
fn create_run_with_clicked_sample() -> Run {
    let mut run = create_regression_run("x y; x + y");
    set_data_control(&mut run, "data.formula", "x^2");
    set_data_control(&mut run, "data.range", "0, 2pi");
    run.seek_to_step(30);
    send_gesture(&mut run, "fit", Gesture::Click, None, [1.0, 7.0]);
    run
}

#[test]
fn clicking_fit_view_adds_sample_without_restarting() {
    let run = create_run_with_clicked_sample();
    assert_eq!(run.get_step_count(), 30);
    assert_eq!(run.get_config_at_current_step().data.train.get_row_targets(25), [7.0]);
}

#[test]
fn task_control_switches_back_to_classification() {
    let mut run = create_run_with_clicked_sample();
    set_data_control(&mut run, "backprop.task", "0");
    let data = &run.get_config_at_current_step().data;
    assert!(data.is_labeled(), "expected labels, found {:?}", data.header);
}

#[test]
fn degenerate_networks_have_finite_camera_bounds_in_every_phase_and_frame_size() {
    let extreme_data_toml = "inputs = [[1e100, 0], [0, -1e100]]\ntargets = [1e100, 3]\nscale = 'none'";
    let runs = [
        parse_experiment_run("[backprop]"),
        parse_experiment_run("[data]\ninputs = [1]\nlabels = ['only']\n[backprop]\nhidden = []"),
        parse_experiment_run("[data]\ninputs = []\ntargets = []\ninput_names = ['t']\n[backprop]"),
        parse_experiment_run(&format!("[data]\n{extreme_data_toml}\n[backprop]\nactivation = 'linear'")),
        load_example_run("iris", &["backprop.hidden=[200, 1, 3]", "backprop.features=['squares', 'sines']"]),
        load_example_run("xor", &[&format!("backprop.hidden={:?}", [1; 20])]),
    ];
    for mut run in runs {
        run.seek_to_step(2);
        for (phase, frame_size) in [
            (None, [20.0, 12.0]),
            (Some(PhaseKind::Forward(0)), [340.0, 230.0]),
            (Some(PhaseKind::Backward(0)), [200.0, 110.0]),
        ] {
            let view_state = ViewState { phase, animation_progress: 0.5, ..ViewState::default() };
            let context = ViewContext { frame_size, ..ViewContext::new(&run, &view_state) };
            let available_views = views::list_available_views(&context).into_iter();
            for view in available_views.filter(|view| phase.is_none() || view.name != "error-surface") {
                if let ViewContent::Figure(figure) = (view.build_content)(&context) {
                    let size = figure.camera.bounds.get_size();
                    let is_valid = size.iter().all(|length| length.is_finite() && *length > 0.0);
                    assert!(is_valid, "{}: expected a positive finite size, found {size:?}", view.name);
                }
            }
        }
    }
}
