//! Fonts, font sizes, spacing and widget colors.

use std::sync::Arc;

use eframe::egui::{self, Color32, CornerRadius, FontData, FontFamily, FontId, Margin, Stroke, TextStyle, Theme, vec2};

use super::preferences::Preferences;
use crate::figure::{Color, Palette, fonts};

pub const SMALL_FONT_SIZE: f32 = 11.5;
pub const BODY_FONT_SIZE: f32 = 13.0;
pub const FORMULA_FONT_SIZE: f32 = 13.5;
pub const HEADING_FONT_SIZE: f32 = 17.0;
/// The unit of all margins and spacings, in points.
pub const SPACING_UNIT: f32 = 4.0;
pub const CONTROL_HEIGHT: f32 = 6.0 * SPACING_UNIT;
pub const CORNER_RADIUS: CornerRadius = CornerRadius::same(5);

const PRESENTATION_ZOOM: f32 = 1.35;

/// Converts a figure color, whose alpha is not premultiplied.
pub fn to_color32(color: Color) -> Color32 {
    let [r, g, b, a] = color.0;
    Color32::from_rgba_unmultiplied(r, g, b, a)
}

/// Returns the bold font at `size` points.
pub fn get_bold_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("strong".into()))
}

/// Installs the bundled text, math, Chinese and icon fonts.
pub fn install_fonts(ctx: &egui::Context) {
    let mut definitions = egui::FontDefinitions::default();
    // The icon glyphs are offset downward to align with the text.
    let icon_tweak = egui::FontTweak { y_offset_factor: 0.12, ..Default::default() };
    let font_files = [
        ("text", FontData::from_static(fonts::TEXT_REGULAR)),
        ("strong", FontData::from_static(fonts::TEXT_BOLD)),
        ("math", FontData::from_static(fonts::MATH)),
        ("chinese", FontData::from_static(fonts::CHINESE_REGULAR)),
        ("chinese-strong", FontData::from_static(fonts::CHINESE_BOLD)),
        ("icons", FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(icon_tweak)),
    ];
    definitions.font_data.extend(font_files.map(|(name, data)| (name.into(), Arc::new(data))));
    let build_family = |primary_fonts: &[&str]| {
        primary_fonts.iter().chain(&["chinese", "icons"]).map(|name| name.to_string()).collect()
    };
    definitions.families.insert(FontFamily::Proportional, build_family(&["text", "math"]));
    definitions.families.insert(FontFamily::Monospace, build_family(&["text", "math"]));
    definitions
        .families
        .insert(get_bold_font(BODY_FONT_SIZE).family, build_family(&["strong", "math", "chinese-strong"]));
    ctx.set_fonts(definitions);
}

/// Installs the light and dark styles.
pub fn install_styles(ctx: &egui::Context) {
    ctx.style_mut_of(Theme::Light, |style| configure_style(style, &Palette::LIGHT));
    ctx.style_mut_of(Theme::Dark, |style| configure_style(style, &Palette::DARK));
    ctx.options_mut(|options| {
        options.fallback_theme = Theme::Light;
        options.zoom_with_keyboard = false;
    });
}

/// Sets the theme and zoom factor from `preferences`, and returns the palette of the active theme.
pub fn apply_preferences(
    ctx: &egui::Context,
    preferences: &Preferences,
    is_presentation_mode: bool,
) -> &'static Palette {
    ctx.set_theme(match preferences.is_dark_theme {
        None => egui::ThemePreference::System,
        Some(true) => egui::ThemePreference::Dark,
        Some(false) => egui::ThemePreference::Light,
    });
    let zoom = preferences.zoom_factor.clamp(0.5, 3.0) * if is_presentation_mode { PRESENTATION_ZOOM } else { 1.0 };
    if zoom != ctx.zoom_factor() {
        ctx.set_zoom_factor(zoom);
    }
    if ctx.theme() == Theme::Dark { &Palette::DARK } else { &Palette::LIGHT }
}

fn configure_style(style: &mut egui::Style, palette: &Palette) {
    let font_sizes = [
        (TextStyle::Small, SMALL_FONT_SIZE),
        (TextStyle::Body, BODY_FONT_SIZE),
        (TextStyle::Button, BODY_FONT_SIZE),
        (TextStyle::Monospace, BODY_FONT_SIZE),
    ];
    style.text_styles.extend(font_sizes.map(|(text_style, size)| (text_style, FontId::proportional(size))));
    style.text_styles.insert(TextStyle::Heading, get_bold_font(HEADING_FONT_SIZE));
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.4;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(1.5 * SPACING_UNIT, 1.5 * SPACING_UNIT);
    spacing.button_padding = vec2(2.0 * SPACING_UNIT, 0.75 * SPACING_UNIT);
    spacing.interact_size = vec2(CONTROL_HEIGHT, CONTROL_HEIGHT);
    spacing.window_margin = Margin::same(4 * SPACING_UNIT as i8);
    spacing.menu_margin = Margin::same(2 * SPACING_UNIT as i8);
    spacing.slider_rail_height = SPACING_UNIT;
    spacing.icon_width = 3.0 * SPACING_UNIT;
    spacing.tooltip_width = 340.0;
    spacing.combo_height = 420.0;
    spacing.scroll.dormant_handle_opacity = 0.35;
    spacing.scroll.floating_allocated_width = 1.5 * SPACING_UNIT;

    let visuals = &mut style.visuals;
    let border_stroke = Stroke::new(1.0, to_color32(palette.border));
    visuals.panel_fill = to_color32(palette.panel_background);
    visuals.window_fill = to_color32(palette.background);
    visuals.extreme_bg_color = to_color32(palette.background);
    visuals.faint_bg_color = to_color32(palette.panel_background);
    visuals.window_stroke = border_stroke;
    visuals.window_corner_radius = CornerRadius::same(10);
    visuals.menu_corner_radius = CornerRadius::same(8);
    visuals.popup_shadow = egui::Shadow { offset: [0, 3], blur: 12, spread: 0, color: Color32::from_black_alpha(36) };
    visuals.window_shadow = visuals.popup_shadow;
    visuals.weak_text_color = Some(to_color32(palette.muted_foreground));
    visuals.hyperlink_color = to_color32(palette.accent);
    visuals.error_fg_color = to_color32(palette.error);
    visuals.selection.bg_fill = to_color32(palette.background.lerp_color(palette.accent, 0.2));
    visuals.selection.stroke = Stroke::new(1.0, to_color32(palette.accent));
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = egui::style::HandleShape::Circle;
    // A blinking cursor would keep an idle window repainting.
    visuals.text_cursor.blink = false;

    let widgets = &mut visuals.widgets;
    let widget_states = [
        (&mut widgets.noninteractive, palette.panel_background, border_stroke),
        (&mut widgets.inactive, palette.control_background, Stroke::NONE),
        (&mut widgets.hovered, palette.control_background.lerp_color(palette.foreground, 0.08), Stroke::NONE),
        (&mut widgets.open, palette.control_background.lerp_color(palette.foreground, 0.08), Stroke::NONE),
        (
            &mut widgets.active,
            palette.control_background.lerp_color(palette.accent, 0.2),
            Stroke::new(1.5, to_color32(palette.accent)),
        ),
    ];
    for (widget_visuals, fill, outline) in widget_states {
        widget_visuals.bg_fill = to_color32(fill);
        widget_visuals.weak_bg_fill = to_color32(fill);
        widget_visuals.bg_stroke = outline;
        widget_visuals.fg_stroke = Stroke::new(1.0, to_color32(palette.foreground));
        widget_visuals.corner_radius = CORNER_RADIUS;
        widget_visuals.expansion = 0.0;
    }
}

/// Decodes the bundled window icon.
pub fn load_app_icon() -> egui::IconData {
    eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png"))
        .expect("assets/icon.png must be a valid PNG")
}
