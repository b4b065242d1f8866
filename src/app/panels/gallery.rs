//! The gallery dialog: the built-in lesson and examples of each model.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, channel};

use eframe::egui::{self, FontId, Rect, Role, Sense, TextureHandle, Ui, WidgetInfo, pos2, vec2};
use lucide_icons::Icon;

use crate::app::state::AppState;
use crate::app::theme::{self, SPACING_UNIT, to_color32};
use crate::app::widgets;
use crate::app::workers::spawn_low_priority_thread;
use crate::experiment::Overrides;
use crate::experiment::examples::{self, Example};
use crate::export::image_file;
use crate::figure::Palette;
use crate::i18n::Text;
use crate::lesson::Lesson;
use crate::models::ModelKind;
use crate::t;
use crate::views::{ViewContext, ViewState};

const THUMBNAIL_SIZE: [f64; 2] = [420.0, 240.0];
const MIN_CARD_WIDTH: f32 = 228.0;
const TEXT_ROW_HEIGHT: f32 = 14.5;
/// The number of multiplications spent on training each thumbnail's run; about 0.2 seconds.
const THUMBNAIL_MULTIPLICATION_BUDGET: u64 = 300_000_000;

/// The state of the gallery dialog. Thumbnails are retained after it closes.
#[derive(Default)]
pub struct Gallery {
    /// `None` selects the model of the active experiment.
    pub selected_model_kind: Option<ModelKind>,
    /// Keyed by model and `Palette::is_dark`.
    thumbnails: HashMap<(ModelKind, bool), ThumbnailCache>,
}

struct ThumbnailCache {
    texture_receiver: Receiver<(&'static str, TextureHandle)>,
    textures: HashMap<&'static str, TextureHandle>,
}

fn list_model_examples(kind: ModelKind) -> impl Iterator<Item = &'static Example> {
    examples::list_examples().iter().filter(move |example| example.model_kind == kind)
}

impl ThumbnailCache {
    fn start_rendering(ctx: &egui::Context, kind: ModelKind, palette: &'static Palette) -> Self {
        let (texture_sender, texture_receiver) = channel();
        let ctx = ctx.clone();
        spawn_low_priority_thread(move || {
            for example in list_model_examples(kind) {
                if let Some(image) = render_thumbnail(example, palette) {
                    let texture = ctx.load_texture(example.name, image, egui::TextureOptions::LINEAR);
                    let _ = texture_sender.send((example.name, texture));
                    ctx.request_repaint();
                }
            }
        });
        Self { texture_receiver, textures: HashMap::new() }
    }
}

fn render_thumbnail(example: &Example, palette: &'static Palette) -> Option<egui::ColorImage> {
    let mut run = example.load_experiment(&Overrides::default()).ok()?.run;
    run.run_steps(run.count_steps_in_multiplication_budget(THUMBNAIL_MULTIPLICATION_BUDGET));
    let view_state = ViewState { palette, ..ViewState::default() };
    let context = ViewContext { frame_size: THUMBNAIL_SIZE, ..ViewContext::new(&run, &view_state) };
    let image = image_file::render_thumbnail(image_file::find_view_or_default(&context, None).ok()?, &context, 1.0)?;
    Some(egui::ColorImage::from_rgba_unmultiplied([image.width() as usize, image.height() as usize], &image))
}

impl Gallery {
    /// Shows the contents of the dialog, and closes it when a card is opened.
    pub fn show_dialog(&mut self, ui: &mut Ui, state: &AppState) {
        let size = (ui.ctx().content_rect().size() - vec2(80.0, 90.0)).min(vec2(1500.0, 860.0));
        ui.set_width(size.x);
        ui.set_height(size.y);
        widgets::show_dialog_header(ui, state, &t!("gallery.title"));
        let kind = self.selected_model_kind.unwrap_or(state.get_model_kind());
        ui.horizontal(|ui| {
            for &tab_kind in ModelKind::ALL {
                if widgets::show_tab(ui, state, &tab_kind.get_display_name(), tab_kind == kind).clicked() {
                    self.selected_model_kind = Some(tab_kind);
                }
            }
        });
        ui.add_space(SPACING_UNIT);
        let thumbnails = self.thumbnails.entry((kind, state.palette.is_dark));
        let thumbnails = thumbnails.or_insert_with(|| ThumbnailCache::start_rendering(ui.ctx(), kind, state.palette));
        thumbnails.textures.extend(thumbnails.texture_receiver.try_iter());
        egui::ScrollArea::vertical().id_salt(kind).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::Vec2::splat(3.0 * SPACING_UNIT);
            let column_count = (ui.available_width() / (MIN_CARD_WIDTH + 3.0 * SPACING_UNIT)).floor().max(1.0);
            let width = ((ui.available_width() + 3.0 * SPACING_UNIT) / column_count - 3.0 * SPACING_UNIT).floor() - 1.0;
            ui.horizontal_wrapped(|ui| {
                if let Some(lesson) = Lesson::load_built_in_lesson(kind) {
                    let title = t!("gallery.lesson", title = lesson.title.to_text(state.language));
                    let description = t!("gallery.lesson.about", pages = lesson.pages.len());
                    if show_card(ui, state, width, CardImage::LessonIcon, [&title, &description]) {
                        state.start_lesson(lesson);
                        ui.close();
                    }
                }
                for example in list_model_examples(kind) {
                    let image = CardImage::Thumbnail(thumbnails.textures.get(example.name));
                    if show_card(ui, state, width, image, [&example.get_title(), &example.get_description()]) {
                        match example.load_experiment(&Overrides::default()) {
                            Ok(experiment) => state.open_experiment(experiment, false),
                            Err(error) => state.show_error(&error),
                        }
                        state.defer_update(|state| state.layout.lesson_progress = None);
                        ui.close();
                    }
                }
            });
        });
    }
}

enum CardImage<'a> {
    LessonIcon,
    Thumbnail(Option<&'a TextureHandle>),
}

/// Returns whether the card was clicked.
fn show_card(ui: &mut Ui, state: &AppState, width: f32, image: CardImage, [title, description]: [&Text; 2]) -> bool {
    let image_height = (width * (THUMBNAIL_SIZE[1] / THUMBNAIL_SIZE[0]) as f32).round();
    let (rect, response) = ui.allocate_exact_size(vec2(width, image_height + 25.0 * SPACING_UNIT), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, state.localize_text(title)));
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    let palette = state.palette;
    let painter = ui.painter();
    painter.rect_filled(rect, theme::CORNER_RADIUS, to_color32(palette.panel_background));
    let image_rect = rect.with_max_y(rect.top() + image_height).shrink(1.0);
    match image {
        CardImage::Thumbnail(Some(texture)) => {
            painter.image(
                texture.id(),
                image_rect,
                Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                egui::Color32::WHITE,
            );
        }
        CardImage::Thumbnail(None) => {}
        CardImage::LessonIcon => {
            painter.rect_filled(image_rect, theme::CORNER_RADIUS, to_color32(palette.accent.multiply_alpha(0.12)));
            let font = FontId::proportional(52.0);
            painter.text(
                image_rect.center(),
                egui::Align2::CENTER_CENTER,
                Icon::GraduationCap.unicode(),
                font,
                to_color32(palette.accent),
            );
        }
    }
    let mut text_position = image_rect.left_bottom() + egui::Vec2::splat(2.0 * SPACING_UNIT);
    let mut is_elided = false;
    for (text, font, color, max_row_count) in [
        (title, theme::get_bold_font(theme::BODY_FONT_SIZE), palette.foreground, 2),
        (description, FontId::proportional(theme::SMALL_FONT_SIZE), palette.muted_foreground, 5),
    ] {
        let mut job = widgets::create_layout_job(state.language, text, font, to_color32(color));
        let available_row_count = ((rect.bottom() - SPACING_UNIT - text_position.y) / TEXT_ROW_HEIGHT) as usize;
        job.wrap = egui::text::TextWrapping {
            max_width: width - 4.5 * SPACING_UNIT,
            max_rows: available_row_count.min(max_row_count),
            ..Default::default()
        };
        let galley = painter.layout_job(job);
        is_elided |= galley.elided;
        painter.galley(text_position, galley.clone(), to_color32(color));
        text_position.y += galley.size().y + SPACING_UNIT;
    }
    let outline = if response.hovered() || response.has_focus() {
        (2.0, to_color32(palette.accent))
    } else {
        (1.0, to_color32(palette.border))
    };
    painter.rect_stroke(rect, theme::CORNER_RADIUS, outline, egui::StrokeKind::Inside);
    let response = if is_elided { widgets::add_tooltip(response, state, description) } else { response };
    response.clicked()
}
