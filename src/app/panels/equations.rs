//! The equations of the current step, with their values substituted.

use std::ops::Range;

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, FontId, Frame, Margin, Sense, TextFormat, Ui};

use crate::app::commands::{Services, UiCommand};
use crate::app::state::AppState;
use crate::app::theme::{self, FORMULA_FONT_SIZE, SPACING_UNIT, to_color32};
use crate::app::widgets;
use crate::app::workers::WorkerCommand;
use crate::explain::{Equation, Phase, Token};
use crate::figure::Color;
use crate::i18n::{Text, number};
use crate::t;
use crate::views::Action;

const DECIMAL_PLACES_OPTION_KEY: &str = "arithmetic.decimals";
/// If a step has more equations than this, unselected phases are collapsed to `COLLAPSED_EQUATION_COUNT` equations.
const MAX_EXPANDED_EQUATIONS: usize = 24;
const COLLAPSED_EQUATION_COUNT: usize = 2;
/// In steps per second. During faster playback, cards never shrink and equations never return to fewer line breaks.
const MAX_READABLE_SPEED: f64 = 2.0;

/// Where an equation starts a new line.
#[derive(Clone, Copy)]
struct LineBreaks {
    is_after_formula: bool,
    is_before_result: bool,
}

/// The line break layouts that `show_equation` tries, in order of preference.
const LINE_BREAK_CANDIDATES: [LineBreaks; 3] = [
    LineBreaks { is_after_formula: false, is_before_result: false },
    LineBreaks { is_after_formula: true, is_before_result: false },
    LineBreaks { is_after_formula: true, is_before_result: true },
];
/// Used, with automatic wrapping, if no candidate fits.
const FALLBACK_LINE_BREAKS: LineBreaks = LINE_BREAK_CANDIDATES[1];

fn is_fast_playback(state: &AppState) -> bool {
    state.snapshot.is_playing && state.get_playback_speed() > MAX_READABLE_SPEED
}

/// Returns the number of decimal places that the user selected for equations.
pub fn get_decimal_places(state: &AppState) -> usize {
    state.create_view_context().get_view_option(DECIMAL_PLACES_OPTION_KEY).unwrap_or(4)
}

/// Shows the run's summary and one card for each phase of the last step.
pub fn show_equations_panel(ui: &mut Ui, state: &AppState, services: &mut Services) {
    let explanation = state.render_cache.explanation.as_ref();
    let title = explanation.map_or(t!("arithmetic.start"), |(step, explanation)| {
        t!("explain.heading", step = *step, subject = explanation.subject.clone())
    });
    show_equations_header(ui, state, services, &title);
    let summary = widgets::create_layout_job(
        state.language,
        &state.render_cache.summary,
        FontId::proportional(theme::BODY_FONT_SIZE - 0.5),
        to_color32(state.palette.muted_foreground),
    );
    ui.add_space(-1.5 * SPACING_UNIT);
    ui.add(egui::Label::new(summary).wrap());
    let Some((_, explanation)) = explanation else {
        ui.add_space(2.0 * SPACING_UNIT);
        if state.get_run().can_step() {
            ui.label(widgets::layout_body_text(state, &t!("arithmetic.empty")));
        }
        return;
    };
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = SPACING_UNIT / 2.0;
        let has_many_equations =
            explanation.phases.iter().map(|phase| phase.equations.len()).sum::<usize>() > MAX_EXPANDED_EQUATIONS;
        for (index, phase) in explanation.phases.iter().enumerate() {
            show_phase(ui, state, index, phase, has_many_equations);
        }
    });
}

/// Shows `title` with the practice and decimal places buttons.
pub fn show_equations_header(ui: &mut Ui, state: &AppState, services: &mut Services, title: &Text) {
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            show_decimal_places_menu(ui, state);
            UiCommand::TogglePracticeMode.show_icon_button(ui, state, services);
            let text = widgets::create_layout_job(
                state.language,
                title,
                theme::get_bold_font(FORMULA_FONT_SIZE),
                to_color32(state.palette.foreground),
            );
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.add(egui::Label::new(text).truncate())
            });
        });
    });
}

/// Creates the frame of a phase card.
pub fn create_card_frame(state: &AppState, outline_color: Color) -> Frame {
    Frame::NONE
        .fill(to_color32(state.palette.background))
        .stroke((1.0, to_color32(outline_color)))
        .corner_radius(theme::CORNER_RADIUS)
        .inner_margin(Margin::symmetric(7, 3))
}

/// Creates the label of `phase`, numbered `index + 1`.
pub fn create_phase_label(state: &AppState, index: usize, phase: &Phase, color: Color) -> egui::Label {
    let name = Text::Joined(vec![(index + 1).into(), "  ".into(), phase.name.clone()]);
    egui::Label::new(widgets::create_layout_job(
        state.language,
        &name,
        theme::get_bold_font(theme::SMALL_FONT_SIZE),
        to_color32(color),
    ))
}

fn show_decimal_places_menu(ui: &mut Ui, state: &AppState) {
    let label = t!("arithmetic.digits");
    let button = widgets::show_icon_button(ui, state, lucide_icons::Icon::DecimalsArrowRight, &label);
    egui::Popup::menu(&button).show(|ui| {
        for count in [2, 3, 4, 6, 9, 12usize] {
            let text = state.localize_text(t!("arithmetic.decimals", count = count));
            if ui.selectable_label(count == get_decimal_places(state), text).clicked() {
                state.dispatch_actions(vec![Action::set_view_option(DECIMAL_PLACES_OPTION_KEY, count)]);
            }
        }
    });
    widgets::add_tooltip(button, state, &label);
}

/// A phase after the selected one shows only its name.
fn show_phase(ui: &mut Ui, state: &AppState, index: usize, phase: &Phase, has_many_equations: bool) {
    let palette = state.palette;
    let selected_index = state.snapshot.phase_index;
    let is_selected = selected_index == Some(index);
    let is_upcoming = selected_index.is_some_and(|selected_index| index > selected_index);
    let card = create_card_frame(state, if is_selected { palette.accent } else { Color::TRANSPARENT }).show(ui, |ui| {
        ui.set_width(ui.available_width());
        let name = create_phase_label(
            state,
            index,
            phase,
            if is_upcoming { palette.muted_foreground } else { palette.accent },
        );
        if widgets::add_tooltip(ui.add(name.sense(Sense::click())), state, &t!("arithmetic.phase.help")).clicked() {
            state.send_command(WorkerCommand::TogglePhaseSelection(index));
        }
        // During playback, cards below the visible area skip their text layout.
        if is_upcoming || (state.snapshot.is_playing && ui.cursor().top() > ui.clip_rect().bottom()) {
            return;
        }
        // The `+ 1` avoids replacing a single equation with a link of the same height.
        let is_collapsed = has_many_equations && !is_selected && phase.equations.len() > COLLAPSED_EQUATION_COUNT + 1;
        let visible_count = if is_collapsed { COLLAPSED_EQUATION_COUNT } else { usize::MAX };
        for equation in phase.equations.iter().take(visible_count) {
            show_equation(ui, state, equation);
        }
        if is_collapsed {
            let hidden_count = phase.equations.len() + phase.omitted_equation_count - COLLAPSED_EQUATION_COUNT;
            let link_text = state.localize_text(t!("arithmetic.unfold", count = hidden_count));
            if ui.link(egui::RichText::new(link_text).small()).clicked() {
                state.send_command(WorkerCommand::TogglePhaseSelection(index));
            }
        }
        let omitted_note = (phase.omitted_equation_count > 0 && !is_collapsed)
            .then(|| t!("explain.omitted", count = phase.omitted_equation_count));
        for note in omitted_note.iter().chain([&phase.note]).filter(|note| !note.is_empty()) {
            widgets::show_muted_label(ui, state, note);
        }
        stabilize_card_height(ui, state, index, phase);
    });
    let scroll_target_id = ui.scope_id().with("followed");
    let scroll_target = (state.get_run().get_step_count(), index);
    if is_selected && ui.data(|data| data.get_temp(scroll_target_id)) != Some(scroll_target) {
        ui.data_mut(|data| data.insert_temp(scroll_target_id, scroll_target));
        card.response.scroll_to_me(None);
    }
}

/// During fast playback a card never shrinks, so that changes in line wrapping do not move the cards below it.
fn stabilize_card_height(ui: &mut Ui, state: &AppState, index: usize, phase: &Phase) {
    let id = egui::Id::unique(("phase height", index, state.localize_text(&phase.name)));
    let height = ui.min_rect().height();
    let min_height = ui
        .data(|data| data.get_temp(id))
        .filter(|_| is_fast_playback(state))
        .map_or(height, |min_height: f32| min_height.max(height));
    ui.data_mut(|data| data.insert_temp(id, min_height));
    ui.expand_to_include_y(ui.min_rect().top() + min_height);
}

/// The character range of each token in the laid-out text.
type TokenRanges = Vec<(Range<usize>, Token)>;

fn layout_equation(state: &AppState, equation: &Equation, breaks: LineBreaks) -> (LayoutJob, TokenRanges) {
    let palette = state.palette;
    let mut job = LayoutJob::default();
    let mut token_ranges = TokenRanges::new();
    let mut append_token = |token: Token, font: FontId, color| {
        let mut format = TextFormat::simple(font, to_color32(color));
        if token.highlight_id.is_some() && token.highlight_id == state.hovered_id {
            format.background = to_color32(palette.highlight);
        }
        let start = job.text.chars().count();
        widgets::append_rich_text(&mut job, state.language, &token.text, &format);
        token_ranges.push((start..job.text.chars().count(), token));
    };
    let regular_font = FontId::proportional(FORMULA_FONT_SIZE);
    let symbol_token =
        Token { text: Text::from_math(&equation.symbol), value: None, highlight_id: equation.highlight_id };
    append_token(symbol_token, regular_font.clone(), palette.foreground);
    let sides = equation.tokenize_right_hand_sides(get_decimal_places(state));
    let side_count = sides.len();
    let has_formula = !equation.formula.is_empty();
    for (index, side) in sides.into_iter().enumerate() {
        let is_result = index + 1 == side_count;
        let has_line_break =
            (index == 1 && breaks.is_after_formula && has_formula) || (is_result && breaks.is_before_result);
        let separator = match index {
            0 if equation.is_assignment => " ← ",
            1.. if has_line_break => "\n     = ",
            _ => " = ",
        };
        let separator_token = Token { text: separator.into(), value: None, highlight_id: None };
        append_token(separator_token, regular_font.clone(), palette.muted_foreground);
        let font = if is_result { theme::get_bold_font(FORMULA_FONT_SIZE) } else { regular_font.clone() };
        let color = if index == 0 && has_formula { palette.muted_foreground } else { palette.foreground };
        side.into_iter().for_each(|token| append_token(token, font.clone(), color));
    }
    (job, token_ranges)
}

/// Shows `equation` with the fewest line breaks that fit. Hovering a value highlights it and shows all digits.
pub fn show_equation(ui: &mut Ui, state: &AppState, equation: &Equation) {
    let width = ui.available_width();
    let layout_with_breaks = |breaks| {
        let (mut job, token_ranges) = layout_equation(state, equation, breaks);
        job.wrap.max_width = width;
        (ui.painter().layout_job(job), token_ranges)
    };
    // During fast playback the search resumes at the previous candidate, which takes one layout instead of up to four.
    let id = ui.next_auto_id().with(&equation.symbol);
    let first_candidate_index = ui.data(|data| data.get_temp(id)).filter(|_| is_fast_playback(state)).unwrap_or(0);
    let candidates = LINE_BREAK_CANDIDATES.into_iter().enumerate().skip(first_candidate_index);
    let (candidate_index, (galley, token_ranges)) = candidates
        .map(|(index, breaks)| (index, layout_with_breaks(breaks)))
        .find(|(_, (galley, _))| galley.rows.len() == galley.text().lines().count())
        .unwrap_or_else(|| (LINE_BREAK_CANDIDATES.len(), layout_with_breaks(FALLBACK_LINE_BREAKS)));
    ui.data_mut(|data| data.insert_temp(id, candidate_index));
    let response = ui.label(galley.clone());
    let Some(pointer_position) = response.hover_pos() else { return };
    let character_index = usize::from(
        galley.cursor_from_pos(pointer_position - response.rect.min - egui::vec2(FORMULA_FONT_SIZE / 4.0, 0.0)).index,
    );
    let Some((_, token)) = token_ranges.iter().find(|(range, _)| range.contains(&character_index)) else { return };
    state.set_hovered_id(token.highlight_id);
    if let Some(value) = token.value {
        response.on_hover_ui_at_pointer(|ui| {
            widgets::show_tooltip_text(ui, state, &number::format_fixed(value, f64::DIGITS as usize).into())
        });
    }
}
