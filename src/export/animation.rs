//! Renders one view over a range of steps as an animated GIF.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::iter::repeat_n;

use image::RgbaImage;
use rayon::prelude::*;

use super::solution::{InclusiveStepRange, create_unreachable_step_error};
use super::{ExportOptions, ExportSource, image_file};
use crate::engine::ProgressScope;
use crate::error::{Error, Result};
use crate::figure::svg::SvgDocument;
use crate::t;
use crate::views::{ViewContent, ViewContext};

/// The maximum number of frames after the initial one.
const MAX_FRAME_COUNT: u64 = 60;

type Rgb = [u8; 3];

/// Returns the step of each frame in `start_step..=end_step`. Above [`MAX_FRAME_COUNT`] steps, the step is quadratic in
/// the frame index, since a model changes most at the start.
fn select_frame_steps(start_step: u64, end_step: u64) -> Vec<u64> {
    let step_count = end_step - start_step;
    let frame_count = step_count.min(MAX_FRAME_COUNT);
    let count_skipped_steps = |frame_index: u64| {
        let numerator = u128::from(step_count - frame_count) * u128::from(frame_index * frame_index);
        (numerator / u128::from(frame_count * frame_count).max(1)) as u64
    };
    (0..=frame_count).map(|frame_index| start_step + frame_index + count_skipped_steps(frame_index)).collect()
}

/// Animates `options.step_range`, by default all steps so far, starting from the state before its first step.
pub(super) fn render_gif(
    export_source: &ExportSource,
    options: &ExportOptions,
    mut progress: ProgressScope,
) -> Result<Vec<u8>> {
    let (view, context) = export_source.resolve_view(options, &progress)?;
    let mut final_run = export_source.get_run().clone();
    let step_range =
        options.step_range.unwrap_or(InclusiveStepRange { first: 1, last: final_run.get_max_reached_step() });
    final_run.run_to_step(step_range.last, progress.split_scope(0.0))?;
    if final_run.get_step_count() < step_range.first {
        return Err(create_unreachable_step_error(&final_run, step_range.first));
    }
    // Every frame uses the camera of the last frame, so that the axes are fixed.
    let camera = match image_file::build_nonempty_content(view, &ViewContext { run: &final_run, ..context })? {
        ViewContent::Figure(figure) if figure.is_pan_zoom_enabled => Some(figure.camera),
        _ => None,
    };
    let render_frame = |(&step, scope): (&u64, ProgressScope)| {
        scope.check_cancellation()?;
        let mut run = final_run.clone();
        run.run_to_step(step, scope)?;
        let context = ViewContext { run: &run, camera, ..context };
        // The view can be unavailable at this step if it depends on a later edit.
        Ok((view.is_available)(&context)
            .then(|| export_source.render_page(view, &context, &(view.build_content)(&context))))
    };
    let frame_steps = select_frame_steps(step_range.first - 1, final_run.get_step_count());
    let frame_scopes = progress.split_scope(0.4).split_evenly(frame_steps.len());
    let documents: Vec<_> = frame_steps.par_iter().zip(frame_scopes).map(render_frame).collect::<Result<_>>()?;
    let documents: Vec<_> = documents.into_iter().flatten().collect();
    if documents.is_empty() {
        return Err(Error::new(t!("saving.empty_view", name = view.name, step = final_run.get_step_count())));
    }
    encode_gif(&documents, progress)
}

/// Encodes one frame for each of `documents`, padded to the largest width and height.
fn encode_gif(documents: &[SvgDocument], progress: ProgressScope) -> Result<Vec<u8>> {
    const TARGET_DURATION_CENTISECONDS: usize = 800;
    const MAX_DELAY_CENTISECONDS: usize = 70;
    const LAST_FRAME_DELAY_CENTISECONDS: u16 = 250;
    /// The number of evenly spaced frames, including the last, from which the color table is built.
    const MAX_SAMPLE_FRAME_COUNT: usize = 4;
    let frame_count = documents.len();
    let canvas_size = [0, 1].map(|axis| documents.iter().map(|document| document.size[axis]).fold(1.0, f64::max));
    let [width, height] = canvas_size.map(|length| length as u16);
    let rasterize_document = |document: &SvgDocument| document.render_padded_image(canvas_size, 1.0);
    let sample_documents = documents.iter().rev().step_by(frame_count.div_ceil(MAX_SAMPLE_FRAME_COUNT).max(1));
    let color_table = build_color_table(sample_documents.map(rasterize_document));
    let delay = (TARGET_DURATION_CENTISECONDS / frame_count.max(1)).min(MAX_DELAY_CENTISECONDS) as u16;
    let encode_frame = |(index, scope): (usize, ProgressScope)| {
        scope.check_cancellation()?;
        let color_indices = quantize_image(&rasterize_document(&documents[index]), &color_table);
        let mut frame = gif::Frame::from_indexed_pixels(width, height, color_indices, None);
        frame.delay = if index + 1 == frame_count { LAST_FRAME_DELAY_CENTISECONDS } else { delay };
        frame.make_lzw_pre_encoded();
        Ok(frame)
    };
    let frames: Vec<_> =
        progress.split_evenly(frame_count).into_par_iter().enumerate().map(encode_frame).collect::<Result<_>>()?;
    let write_frames = || {
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, color_table.as_flattened())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?;
        encoder.into_inner()
    };
    Ok(write_frames().expect("writing to a Vec cannot fail"))
}

/// The run-length encoding of `image`: the color and the length of each sequence of equal pixels.
fn iter_color_runs(image: &RgbaImage) -> impl Iterator<Item = (Rgb, usize)> {
    let (pixels, _) = image.as_raw().as_chunks::<4>();
    pixels.chunk_by(|a, b| a == b).map(|equal_pixels| {
        let [red, green, blue, _] = equal_pixels[0];
        ([red, green, blue], equal_pixels.len())
    })
}

/// One color table for all frames, which prevents flicker. The most frequent colors are represented exactly.
fn build_color_table(sample_images: impl Iterator<Item = RgbaImage>) -> Vec<Rgb> {
    const EXACT_COLOR_COUNT: usize = 12;
    /// The quantizer takes an image, so the weighted colors are arranged in rows of this many pixels.
    const ROW_LENGTH: usize = 256;
    let mut pixel_counts = BTreeMap::<Rgb, usize>::new();
    for image in sample_images {
        iter_color_runs(&image).for_each(|(color, length)| *pixel_counts.entry(color).or_default() += length);
    }
    // Weighting by the square root of the count keeps the background from displacing the color of a thin line.
    let mut weighted_colors: Vec<_> =
        pixel_counts.iter().flat_map(|(color, pixel_count)| repeat_n(*color, pixel_count.isqrt())).collect();
    let row_count = weighted_colors.len().div_ceil(ROW_LENGTH).max(1);
    weighted_colors.resize(row_count * ROW_LENGTH, [0; 3]);
    let quantized_frame =
        gif::Frame::from_rgb_speed(ROW_LENGTH as u16, row_count as u16, weighted_colors.as_flattened(), 1);
    let mut color_table = quantized_frame.palette.unwrap_or_default().as_chunks().0.to_vec();
    let mut colors_by_frequency: Vec<_> = pixel_counts.into_iter().collect();
    colors_by_frequency.sort_by_key(|(_, pixel_count)| Reverse(*pixel_count));
    for (color, _) in colors_by_frequency.into_iter().take(EXACT_COLOR_COUNT).rev() {
        let index = find_nearest_color_index(&color_table, color);
        color_table[usize::from(index)] = color;
    }
    color_table
}

fn find_nearest_color_index(color_table: &[Rgb], color: Rgb) -> u8 {
    let compute_squared_distance =
        |entry: &Rgb| (0..3).map(|channel| u32::from(entry[channel].abs_diff(color[channel])).pow(2)).sum::<u32>();
    (0..color_table.len()).min_by_key(|&index| compute_squared_distance(&color_table[index])).unwrap_or(0) as u8
}

/// The index in `color_table` of the nearest color to each pixel.
fn quantize_image(image: &RgbaImage, color_table: &[Rgb]) -> Vec<u8> {
    let mut index_cache = HashMap::new();
    let mut get_index =
        |color| *index_cache.entry(color).or_insert_with(|| find_nearest_color_index(color_table, color));
    iter_color_runs(image).flat_map(|(color, length)| repeat_n(get_index(color), length)).collect()
}
