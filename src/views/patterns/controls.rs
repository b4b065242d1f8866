//! Controls that select the stored patterns and corrupt the probe (the input pattern from which recall starts).

use super::{PatternEditor, build_pattern_set_actions, raster};
use crate::data::patterns::{PatternDimensions, PatternSet, flip_random_bits, generate_random_pattern};
use crate::error::{Error, Result};
use crate::math::random::SeededRng;
use crate::t;
use crate::views::{Action, Control, ViewContext};

const NOISE_PERCENT_OPTION: &str = "patterns.noise_share";
const CHARACTERS_OPTION: &str = "patterns.characters";
const DEFAULT_NOISE_PERCENT: f64 = 20.0;
const MAX_CHARACTERS: usize = 64;
/// The maximum row count and column count that the controls accept.
const MAX_GRID_SIZE: usize = 64;
const RANDOM_PATTERN_COUNT: usize = 5;

/// A predefined set of characters to store.
struct CharacterPreset {
    name: &'static str,
    characters: &'static str,
    /// The minimum row count and column count at which the characters are legible.
    min_grid_size: usize,
}

const CHARACTER_PRESETS: [CharacterPreset; 4] = [
    CharacterPreset { name: "letters", characters: "AENV", min_grid_size: 12 },
    CharacterPreset { name: "alphabet", characters: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", min_grid_size: 12 },
    CharacterPreset { name: "digits", characters: "1234567890", min_grid_size: 12 },
    CharacterPreset { name: "chinese", characters: "中大月田", min_grid_size: 16 },
];

fn get_noise_fraction(context: &ViewContext) -> f64 {
    context.get_view_option::<f64>(NOISE_PERCENT_OPTION).unwrap_or(DEFAULT_NOISE_PERCENT) / 100.0
}

/// Rasterizes the first [`MAX_CHARACTERS`] non-whitespace `characters`. Fails if one has no glyph.
fn rasterize_characters(characters: &str, dimensions: PatternDimensions) -> Result<Vec<Vec<bool>>> {
    let rasterize_character = |character: char| {
        raster::rasterize_character(character, dimensions)
            .ok_or_else(|| Error::new(t!("patterns.no_character", character = character.to_string())))
    };
    characters
        .chars()
        .filter(|character| !character.is_whitespace())
        .take(MAX_CHARACTERS)
        .map(rasterize_character)
        .collect()
}

/// Returns the actions that store `stored_patterns` and set the probe to a noisy copy of the first.
fn build_replace_patterns_actions(
    context: &ViewContext,
    pattern_set: &PatternSet,
    dimensions: PatternDimensions,
    stored_patterns: Vec<Vec<bool>>,
) -> Vec<Action> {
    let mut rng = SeededRng::new(context.get_config().get_seed());
    let probe = match stored_patterns.first() {
        Some(first_pattern) => flip_random_bits(first_pattern, get_noise_fraction(context), &mut rng),
        None => vec![false; dimensions.unit_count],
    };
    build_pattern_set_actions(&PatternSet { dimensions, stored_patterns, probe_pattern: Some(probe), ..*pattern_set })
}

fn build_store_characters_actions(
    context: &ViewContext,
    pattern_set: &PatternSet,
    dimensions: PatternDimensions,
    characters: &str,
) -> Result<Vec<Action>> {
    let patterns = rasterize_characters(characters, dimensions)?;
    let mut actions = build_replace_patterns_actions(context, pattern_set, dimensions, patterns);
    actions.push(Action::set_view_option(CHARACTERS_OPTION, characters));
    Ok(actions)
}

/// `preset_index` selects one of [`CHARACTER_PRESETS`]; the next two indices select random patterns and no patterns.
fn build_store_preset_actions(context: &ViewContext, pattern_set: &PatternSet, preset_index: usize) -> Vec<Action> {
    let dimensions = pattern_set.dimensions;
    if let Some(&CharacterPreset { characters, min_grid_size, .. }) = CHARACTER_PRESETS.get(preset_index) {
        let is_too_small = dimensions.count_rows().min(dimensions.column_count) < min_grid_size;
        let dimensions = if is_too_small { PatternDimensions::new(min_grid_size, min_grid_size) } else { dimensions };
        return build_store_characters_actions(context, pattern_set, dimensions, characters).unwrap_or_default();
    }
    let stream = pattern_set.stored_patterns.len() as u64;
    let mut rng = SeededRng::from_seed_and_stream(context.get_config().get_seed(), stream);
    let pattern_count = if preset_index == CHARACTER_PRESETS.len() { RANDOM_PATTERN_COUNT } else { 0 };
    let patterns = (0..pattern_count).map(|_| generate_random_pattern(dimensions.unit_count, &mut rng)).collect();
    let mut actions = build_replace_patterns_actions(context, pattern_set, dimensions, patterns);
    actions.push(Action::set_view_option(CHARACTERS_OPTION, ""));
    actions
}

/// Returns the actions that resize the patterns to `dimensions`. Patterns that match the entered characters or a
/// preset are rasterized again; other patterns are resampled.
fn build_resize_patterns_actions(
    context: &ViewContext,
    pattern_set: &PatternSet,
    probe: &[bool],
    dimensions: PatternDimensions,
) -> Vec<Action> {
    let entered_characters = context.get_view_option::<String>(CHARACTERS_OPTION);
    let is_stored = |characters: &&str| {
        rasterize_characters(characters, pattern_set.dimensions)
            .is_ok_and(|patterns| !patterns.is_empty() && patterns == pattern_set.stored_patterns)
    };
    let preset_characters = CHARACTER_PRESETS
        .iter()
        .map(|preset| preset.characters)
        .filter(|characters| characters.chars().count() == pattern_set.stored_patterns.len());
    if let Some(characters) = entered_characters.as_deref().into_iter().chain(preset_characters).find(is_stored) {
        return build_store_characters_actions(context, pattern_set, dimensions, characters).unwrap_or_default();
    }
    let resample_pattern = |pattern: &[bool]| pattern_set.dimensions.resample_pattern(pattern, dimensions);
    let stored_patterns = pattern_set.stored_patterns.iter().map(|pattern| resample_pattern(pattern)).collect();
    let initial_pattern = Some(resample_pattern(pattern_set.probe_pattern.as_deref().unwrap_or(probe)));
    build_pattern_set_actions(&PatternSet {
        dimensions,
        stored_patterns,
        probe_pattern: initial_pattern,
        ..*pattern_set
    })
}

impl<'a> PatternEditor<'a> {
    /// Builds the controls of the Data group: preset, characters, row count and column count.
    pub fn build_controls(&self, context: &'a ViewContext) -> Vec<Control<'a>> {
        let pattern_set = self.pattern_set;
        let dimensions = pattern_set.dimensions;
        let characters = context.get_view_option::<String>(CHARACTERS_OPTION).unwrap_or_default();
        let preset_names = CHARACTER_PRESETS.iter().map(|preset| preset.name).chain(["random", "none"]);
        let preset_labels = preset_names.map(|name| t!(format!("patterns.set.{name}"))).collect();
        let build_size_input =
            |catalog_key: &str, size, min_size, resize_grid: fn(PatternDimensions, usize) -> PatternDimensions| {
                let probe = self.probe.clone();
                Control::new_integer_input(catalog_key, size, [min_size, MAX_GRID_SIZE], move |new_size| {
                    build_resize_patterns_actions(context, pattern_set, &probe, resize_grid(dimensions, new_size))
                })
            };
        vec![
            Control::new_dropdown("patterns.set", preset_labels, None, move |index| {
                build_store_preset_actions(context, pattern_set, index)
            }),
            Control::new_text_input(CHARACTERS_OPTION, characters, 1, move |input_text| {
                build_store_characters_actions(context, pattern_set, dimensions, input_text)
            }),
            build_size_input("patterns.rows", dimensions.count_rows(), 1, |dimensions, row_count| {
                PatternDimensions::new(row_count, dimensions.column_count.min(MAX_GRID_SIZE))
            }),
            build_size_input("patterns.columns", dimensions.column_count, 2, |dimensions, column_count| {
                PatternDimensions::new(dimensions.count_rows().min(MAX_GRID_SIZE), column_count)
            }),
        ]
    }

    /// Builds the toolbar that clears, stores, masks, inverts or adds noise to the probe.
    pub fn build_toolbar(&self, context: &'a ViewContext) -> Vec<Control<'a>> {
        let build_button = |catalog_key: &str, handle_click: fn(&PatternEditor, &ViewContext) -> Vec<Action>| {
            let editor = PatternEditor { probe: self.probe.clone(), ..*self };
            Control::new_button(catalog_key, move || handle_click(&editor, context))
        };
        let noise_percent = (100.0 * get_noise_fraction(context)).round() as usize;
        vec![
            build_button("patterns.clear", |editor, _| editor.build_restart_actions(&vec![false; editor.probe.len()])),
            build_button("patterns.store", |editor, _| editor.build_store_probe_actions()),
            build_button("patterns.mask", |editor, context| {
                editor.build_set_probe_actions(&editor.compute_masked_probe(context))
            }),
            build_button("patterns.invert", |editor, _| {
                let inverted_probe: Vec<_> = editor.probe.iter().map(|is_on| !is_on).collect();
                editor.build_set_probe_actions(&inverted_probe)
            }),
            build_button("patterns.noise", |editor, context| {
                let fraction = get_noise_fraction(context).max(1.0 / editor.probe.len() as f64);
                editor.build_set_probe_actions(&flip_random_bits(
                    &editor.probe,
                    fraction,
                    &mut editor.create_rng(context),
                ))
            }),
            Control::new_integer_input(NOISE_PERCENT_OPTION, noise_percent, [1, 50], |percent| {
                vec![Action::set_view_option(NOISE_PERCENT_OPTION, percent)]
            }),
        ]
    }

    fn build_store_probe_actions(&self) -> Vec<Action> {
        let mut pattern_set = self.pattern_set.clone();
        pattern_set.stored_patterns.push(self.probe.clone());
        pattern_set.probe_pattern = Some(self.probe.clone());
        build_pattern_set_actions(&pattern_set)
    }

    /// Creates a generator whose stream is a hash of the step count and the probe, so that consecutive clicks differ.
    fn create_rng(&self, context: &ViewContext) -> SeededRng {
        let stream = self
            .probe
            .iter()
            .fold(context.run.get_step_count(), |hash, &is_on| hash.wrapping_mul(31) ^ u64::from(is_on));
        SeededRng::from_seed_and_stream(context.get_config().get_seed(), stream)
    }

    /// Returns the probe with a random half turned off.
    fn compute_masked_probe(&self, context: &ViewContext) -> Vec<bool> {
        let dimensions = self.pattern_set.dimensions;
        // The retained half: 0 is left, 1 is right, 2 is top and 3 is bottom.
        let half_index = self.create_rng(context).sample_index(if dimensions.count_rows() > 1 { 4 } else { 2 });
        let is_in_first_half = |unit: usize| match half_index {
            0 | 1 => unit % dimensions.column_count < dimensions.column_count / 2,
            _ => unit / dimensions.column_count < dimensions.count_rows() / 2,
        };
        let is_retained = |unit: usize| is_in_first_half(unit) == half_index.is_multiple_of(2);
        self.probe.iter().enumerate().map(|(unit, &is_on)| is_on && is_retained(unit)).collect()
    }
}
