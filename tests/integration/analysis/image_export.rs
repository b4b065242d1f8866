//! Exporting figures as SVG, PNG and GIF.

use std::fs;
use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Frame};
use neurostep::engine::Progress;
use neurostep::experiment::examples;
use neurostep::export::{ExportFormat, ExportOptions, ExportSource, image_file};
use neurostep::figure::{Bounds, Figure, MarkerShape, Palette, Shape, page};
use neurostep::i18n::Language;
use neurostep::views::{self, ViewContext, ViewState};
use rayon::prelude::*;
use resvg::usvg::roxmltree::Document;

use super::{
    create_export_options, create_export_source, create_special_characters_source, export_bytes, export_text_in_format,
};
use crate::support::{
    TestDirectory, assert_contains_all, assert_contains_none, load_example_run, run_cli_expecting_error,
    run_cli_expecting_success, run_to_completion,
};

/// Every line of text in `svg`. Text is drawn as outlines, and is readable only from its `aria-label`.
fn list_svg_texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    document.descendants().filter_map(|node| node.attribute("aria-label").map(String::from)).collect()
}

#[track_caller]
fn assert_svg_has_texts(svg: &str, expected_texts: &[&str]) {
    let texts = list_svg_texts(svg);
    for expected in expected_texts {
        assert!(texts.iter().any(|text| text == expected), "expected {expected:?} in {texts:?}");
    }
}

fn create_finished_example_export_source(example_name: &str) -> ExportSource {
    create_export_source(run_to_completion(load_example_run(example_name, &[])))
}

fn export_chinese_svg() -> String {
    export_text_in_format(
        &ExportSource { language: Language::Zh, ..create_finished_example_export_source("eight-points") },
        ExportFormat::Svg,
    )
}

fn export_gif_frames(example_name: &str) -> Vec<Frame> {
    let options = ExportOptions { frame_size: Some([80.0, 60.0]), ..create_export_options(ExportFormat::Gif) };
    let bytes = export_bytes(&create_finished_example_export_source(example_name), &options);
    GifDecoder::new(Cursor::new(bytes)).unwrap().into_frames().collect_frames().unwrap()
}

#[test]
fn every_view_of_every_example_exports_titled_non_blank_svg() {
    examples::list_examples().par_iter().enumerate().for_each(|(index, example)| {
        let mut run = load_example_run(example.name, &[]);
        run.run_steps(12);
        let language = Language::ALL[index % 2];
        let source = ExportSource { language, ..create_export_source(run) };
        for view in views::list_available_views(&ViewContext::new(source.get_run(), &source.view_state)) {
            let case = format!("{}: {}", example.name, view.name);
            let options = ExportOptions {
                view_name: Some(view.name.into()),
                frame_size: Some([240.0, 160.0]),
                ..create_export_options(ExportFormat::Svg)
            };
            let svg = source.render_svg(&options, &Progress::default().create_scope()).unwrap();
            let texts = list_svg_texts(&svg.markup);
            let title = view.get_title().localize_string(language);
            assert!(title.starts_with(&texts[0]), "{case}: expected a prefix of {title:?}, found {:?}", texts[0]);
            assert!(texts.len() > 1, "{case}: expected more text than the title, found {texts:?}");
            // The Base64 data of an embedded image can contain "NaN" by chance.
            let nan_line = svg.markup.lines().find(|line| !line.starts_with("<image") && line.contains("NaN"));
            assert_eq!(nan_line, None, "{case}");
            assert!(svg.render_image(0.25).pixels().any(|pixel| pixel.0[0] < 230), "{case}: the image is blank");
        }
    });
}

#[test]
fn svg_has_localized_title_axes_and_legend() {
    assert_svg_has_texts(&export_chinese_svg(), &["分类结果", "x₁", "x₂", "30", "A", "B", "真实分界线"]);
}

#[test]
fn svg_embeds_glyph_outlines_instead_of_text_elements() {
    let svg = export_chinese_svg();
    let document = Document::parse(&svg).unwrap();
    let get_outline = |id| document.descendants().find(|node| node.attribute("id") == Some(id)).unwrap().attribute("d");
    assert_ne!(get_outline("b-5206"), get_outline("b-7c7b"), "分 and 类 both use the missing-glyph outline");
    assert_contains_none(&svg, &["<text"]);
}

#[test]
fn svg_escapes_user_text() {
    let svg = export_text_in_format(&create_special_characters_source(), ExportFormat::Svg);
    assert_contains_none(&svg, &["<script", "<b>"]);
    assert_svg_has_texts(&svg, &["<b>&|_#^~好瓜😀"]);
}

#[test]
fn default_png_has_print_resolution() {
    let bytes =
        export_bytes(&create_finished_example_export_source("eight-points"), &create_export_options(ExportFormat::Png));
    let width = image::load_from_memory(&bytes).unwrap().width();
    assert!(width > 2000, "expected a width above 2000 pixels, found {width}");
}

#[test]
fn thumbnail_size_is_frame_size_times_scale() {
    let run = run_to_completion(load_example_run("eight-points", &[]));
    let view_state = ViewState::default();
    let context = ViewContext { frame_size: [90.0, 60.0], ..ViewContext::new(&run, &view_state) };
    let view = image_file::find_view_or_default(&context, None).unwrap();
    assert_eq!(image_file::render_thumbnail(view, &context, 2.0).unwrap().dimensions(), (180, 120));
}

#[test]
fn svg_marker_count_is_bounded_by_plot_area() {
    let palette = Palette::LIGHT;
    let mut figure = Figure::new_diagram(Bounds::default());
    for index in 0..50_000 {
        let position = [f64::from(index % 223) / 223.0, f64::from(index % 227) / 227.0];
        figure.add_shape(Shape::new_marker(position, MarkerShape::Circle, 2.0, palette.foreground));
    }
    let svg = page::render_marks_only(&figure, [100.0; 2], palette.background, Language::En);
    // At most one marker is drawn in each 2×2-pixel cell of the 100×100 frame, including cells on its edge.
    assert_eq!(svg.markup.matches("<circle").count(), 50 * 51);
}

#[test]
fn gif_of_short_run_has_one_frame_per_step() {
    let frames = export_gif_frames("eight-points");
    // The initial state and 16 steps.
    assert_eq!(frames.len(), 17);
    assert!(frames[0].buffer() != frames[16].buffer(), "the first and the last frame are identical");
}

#[test]
fn gif_of_long_run_has_bounded_frame_count() {
    assert_eq!(export_gif_frames("adaline").len(), 61);
}

#[test]
fn gif_background_is_white_in_every_frame() {
    for (index, frame) in export_gif_frames("eight-points").iter().enumerate() {
        assert_eq!(frame.buffer().get_pixel(1, 1).0, [255; 4], "frame {index}");
    }
}

#[test]
fn invalid_export_arguments_name_valid_values_and_write_no_file() {
    let directory = TestDirectory::new();
    let cases: [(&[&str], &str, &str); 4] = [
        (&["and-gate", "--figure", "unknown"], "a.svg", "decision, weight-space"),
        (&["and-gate"], "a.pdf", ".svg, .png, .gif, .html, .csv"),
        (&["eight-points", "--step", "99"], "a.svg", "ends after 16 steps"),
        (&["and-gate"], "missing/a.svg", "a.svg"),
    ];
    for (arguments, output_name, expected) in cases {
        let output_path = directory.get_path_string(output_name);
        assert_contains_all(
            run_cli_expecting_error(&[&["export"], arguments, &["-o", &output_path]].concat()),
            &[expected],
        );
    }
    assert_eq!(directory.count_entries(), 0);
}

#[test]
fn export_uses_saved_step_or_else_final_step() {
    let directory = TestDirectory::new();
    let [saved_path, output_path] = ["saved.toml", "output.svg"].map(|name| directory.get_path_string(name));
    let mut run = load_example_run("eight-points", &[]);
    run.run_steps(5);
    create_export_source(run).experiment.save_to_file(saved_path.as_ref()).unwrap();
    for (experiment, expected_suffix) in [(saved_path.as_str(), "step 5"), ("eight-points", "step 16")] {
        run_cli_expecting_success(&["export", experiment, "-o", &output_path]);
        let subtitle = &list_svg_texts(&fs::read_to_string(&output_path).unwrap())[1];
        assert!(subtitle.ends_with(expected_suffix), "expected the suffix {expected_suffix:?} in {subtitle:?}");
    }
}
