//! The playback buttons, timeline, speed slider and run status.

use eframe::egui::{self, Align, Layout, Ui, vec2};
use lucide_icons::Icon;

use crate::app::commands::{self, Services, UNLIMITED_SPEED_THRESHOLD, UiCommand};
use crate::app::state::AppState;
use crate::app::theme::{CONTROL_HEIGHT, SPACING_UNIT, to_color32};
use crate::app::widgets;
use crate::app::workers::WorkerCommand;
use crate::i18n::Text;
use crate::models::StopReason;
use crate::t;

/// Below this width, the text buttons become icon buttons.
const MIN_WIDE_LAYOUT_WIDTH: f32 = 1150.0;
const SPEED_LABEL_WIDTH: f32 = 27.0 * SPACING_UNIT;
const STATUS_WIDTH: f32 = 22.0 * SPACING_UNIT;

/// Shows the playback controls in one row.
pub fn show_playback_bar(ui: &mut Ui, state: &AppState, services: &mut Services) {
    let run = state.get_run();
    let is_wide = ui.available_width() >= MIN_WIDE_LAYOUT_WIDTH;
    ui.horizontal(|ui| {
        ui.set_height(CONTROL_HEIGHT + SPACING_UNIT);
        ui.spacing_mut().item_spacing.x = SPACING_UNIT / 2.0;
        UiCommand::ResetRun.show_icon_button(ui, state, services);
        ui.add_enabled_ui(run.get_step_count() > 0, |ui| UiCommand::StepBackward.show_icon_button(ui, state, services));
        ui.add_enabled_ui(run.get_model().get_blocking_reason().is_none(), |ui| show_play_button(ui, state, services));
        ui.add_enabled_ui(run.can_step(), |ui| {
            UiCommand::StepForward.show_icon_button(ui, state, services);
            for command in [UiCommand::NextPhase, UiCommand::FinishEpoch, UiCommand::SeekToNextChange] {
                if is_wide {
                    command.show_frameless_button(ui, state, services);
                } else {
                    command.show_icon_button(ui, state, services);
                }
            }
        });
        ui.spacing_mut().item_spacing.x = 2.0 * SPACING_UNIT;
        let step_counter = run.get_step_counter();
        // Each label has a fixed width, so that the layout is stable while the numbers change.
        let counter_width = if step_counter.step_count < 1_000_000 { 42.0 } else { 62.0 } * SPACING_UNIT;
        let speed_track_width = if is_wide { 24.0 * SPACING_UNIT } else { 16.0 * SPACING_UNIT };
        let timeline_width = ui.available_width()
            - counter_width
            - SPEED_LABEL_WIDTH
            - STATUS_WIDTH
            - speed_track_width
            - 10.0 * SPACING_UNIT;
        show_timeline(ui, state, timeline_width);
        // A partially completed epoch is included in the count.
        let epoch = step_counter.epoch_count + u64::from(step_counter.epoch_offset > 0);
        show_fixed_width_label(
            ui,
            state,
            counter_width,
            &t!("transport.counter", step = step_counter.step_count, epoch = epoch),
        );
        show_speed_slider(ui, state, speed_track_width);
        show_run_status(ui, state);
    });
}

fn show_fixed_width_label(ui: &mut Ui, state: &AppState, width: f32, text: &Text) {
    ui.allocate_ui_with_layout(vec2(width, CONTROL_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        ui.set_width(width);
        ui.add(egui::Label::new(state.localize_text(text)).truncate());
    });
}

fn show_play_button(ui: &mut Ui, state: &AppState, services: &mut Services) {
    let (icon, label) = match state.snapshot.stop_reason {
        _ if state.snapshot.is_playing => (Icon::Pause, t!("transport.pause")),
        None => (Icon::Play, UiCommand::TogglePlayback.get_label()),
        Some(StopReason::LimitReached | StopReason::TargetErrorReached) => (Icon::Play, t!("transport.continue")),
        Some(_) => (Icon::Play, t!("transport.replay")),
    };
    let button = widgets::create_primary_button(state, format!("{} {}", icon.unicode(), state.localize_text(&label)));
    let response = ui.add_sized([24.0 * SPACING_UNIT, CONTROL_HEIGHT + SPACING_UNIT], button);
    widgets::set_accessible_name(&response, state, &label);
    UiCommand::TogglePlayback.handle_click_and_add_tooltip(response, state, services);
}

fn show_timeline(ui: &mut Ui, state: &AppState, width: f32) {
    let run = state.get_run();
    let label = t!("transport.timeline");
    let max_reached_step = run.get_max_reached_step().max(1) as f64;
    let displayed_step = state.snapshot.seek_target.unwrap_or(run.get_step_count());
    let (response, new_fraction) = widgets::show_slider_track(
        ui,
        state,
        &label,
        width,
        displayed_step as f64 / max_reached_step,
        (1.0 / max_reached_step).max(0.01),
    );
    if let Some(fraction) = new_fraction {
        state.send_command(WorkerCommand::Seek((fraction * run.get_max_reached_step() as f64).round() as u64));
    }
    let track = response.rect.x_range().shrink(6.0);
    let mut edit_positions: Vec<_> =
        run.iter_edit_steps().map(|step| egui::lerp(track, (step as f64 / max_reached_step) as f32).round()).collect();
    edit_positions.dedup();
    for x in edit_positions {
        ui.painter().vline(
            x,
            response.rect.top()..=response.rect.top() + SPACING_UNIT,
            (1.5, to_color32(state.palette.muted_foreground)),
        );
    }
    widgets::add_tooltip(response, state, &t!("transport.timeline.help"));
}

fn show_speed_slider(ui: &mut Ui, state: &AppState, track_width: f32) {
    let speed = state.get_playback_speed();
    let (response, new_fraction) = widgets::show_slider_track(
        ui,
        state,
        &t!("transport.speed"),
        track_width,
        speed.min(UNLIMITED_SPEED_THRESHOLD).log(UNLIMITED_SPEED_THRESHOLD),
        0.08,
    );
    widgets::add_tooltip(response, state, &t!("transport.speed.help"));
    if let Some(fraction) = new_fraction {
        commands::set_playback_speed(state, UNLIMITED_SPEED_THRESHOLD.powf(fraction));
    }
    let speed_text = if speed < UNLIMITED_SPEED_THRESHOLD {
        t!("transport.per_second", steps = speed.round() as u64)
    } else {
        t!("transport.unlimited_speed")
    };
    show_fixed_width_label(ui, state, SPEED_LABEL_WIDTH, &speed_text);
}

fn show_run_status(ui: &mut Ui, state: &AppState) {
    let palette = state.palette;
    let (status_name, color) = match state.snapshot.stop_reason {
        _ if state.snapshot.is_playing => ("running", palette.accent),
        None => ("paused", palette.muted_foreground),
        Some(stop_reason @ (StopReason::Converged | StopReason::TargetErrorReached)) => {
            (stop_reason.as_str(), palette.success)
        }
        Some(stop_reason @ StopReason::Diverged) => (stop_reason.as_str(), palette.error),
        Some(stop_reason) => (stop_reason.as_str(), palette.foreground),
    };
    let job = widgets::layout_bold_text(state, &t!(format!("status.{status_name}")), color);
    ui.allocate_ui_with_layout(vec2(STATUS_WIDTH, CONTROL_HEIGHT), Layout::right_to_left(Align::Center), |ui| {
        widgets::add_tooltip(ui.add(egui::Label::new(job).extend()), state, &t!(format!("status.{status_name}.help")));
    });
}
