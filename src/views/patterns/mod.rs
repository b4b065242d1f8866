//! The pattern editor, for models with stored patterns and a probe (the input pattern from which recall starts).

mod controls;
mod layout;
mod pattern_grid;
pub mod raster;

use image::GrayImage;
use layout::EditorLayout;
pub use pattern_grid::{PatternAnnotations, add_thumbnail};

use super::{Action, Gesture, PointerEvent, ViewContext};
use crate::data::pattern_keys::PatternKeys;
use crate::data::patterns::{PatternSet, encode_pattern};
use crate::figure::{compute_distance, lerp_point};
use crate::models::{Change, StateEdit};

/// An editable probe grid beside thumbnails of the stored patterns.
pub struct PatternEditor<'a> {
    pub pattern_set: &'a PatternSet,
    /// The setting keys of the model that is edited.
    pub keys: PatternKeys,
    /// The pattern in the editable grid.
    pub probe: Vec<bool>,
    /// If true, `probe` is the network state and drawing edits that state; otherwise drawing sets `keys.probe`.
    pub is_probe_network_state: bool,
}

impl PatternEditor<'_> {
    /// Returns the index of the probe unit under `event`.
    pub fn find_unit_at(&self, context: &ViewContext, event: &PointerEvent) -> Option<usize> {
        EditorLayout::new(self, context.frame_size).find_unit_at(event.position)
    }

    /// A click flips a unit or loads a stored pattern, and a drag turns units on. The secondary button turns units
    /// off or removes a stored pattern.
    pub fn handle_pointer(&self, context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
        const MAX_DRAG_LENGTH_PIXELS: f64 = 4096.0;
        let layout = EditorLayout::new(self, context.frame_size);
        let mut probe = self.probe.clone();
        if matches!(event.gesture, Gesture::Drag | Gesture::SecondaryDrag) {
            // Segments are shorter than a pixel, so that a fast drag skips no cell.
            let segment_count =
                compute_distance(event.previous_position, event.position).min(MAX_DRAG_LENGTH_PIXELS) as usize + 1;
            for index in 0..=segment_count {
                let position = lerp_point(event.previous_position, event.position, index as f64 / segment_count as f64);
                for unit in layout.iter_units_under_brush(position) {
                    probe[unit] = event.gesture == Gesture::Drag;
                }
            }
        } else if let Some(unit) = layout.find_unit_at(event.position) {
            probe[unit] = event.gesture == Gesture::Click && !probe[unit];
        } else if let Some((pattern_index, is_on_remove_button)) = layout.find_pattern_at(event.position) {
            return if is_on_remove_button || event.gesture == Gesture::SecondaryClick {
                self.build_remove_pattern_actions(pattern_index)
            } else {
                self.build_restart_actions(&self.pattern_set.stored_patterns[pattern_index])
            };
        }
        self.build_set_probe_actions(&probe)
    }

    /// Returns the changes that restart the run with the binarized `image` as the probe, which can then be stored.
    pub fn handle_dropped_image(&self, image: &GrayImage) -> Vec<Change> {
        self.build_restart_changes(&raster::binarize_image(image, self.pattern_set.dimensions)).into()
    }

    fn build_restart_changes(&self, pattern: &[bool]) -> [Change; 2] {
        [Change::set_setting(self.keys.probe, self.pattern_set.serialize_pattern(pattern)), Change::Restart]
    }

    fn build_restart_actions(&self, pattern: &[bool]) -> Vec<Action> {
        self.build_restart_changes(pattern).map(Action::from).into()
    }

    fn build_set_probe_actions(&self, new_probe: &[bool]) -> Vec<Action> {
        if new_probe == self.probe {
            return Vec::new();
        }
        if !self.is_probe_network_state {
            return self.build_restart_actions(new_probe);
        }
        let values = encode_pattern(new_probe, self.pattern_set.off_value).into_iter().enumerate();
        let changed_values = values.filter(|&(unit, _)| new_probe[unit] != self.probe[unit]).collect();
        vec![Change::EditState(StateEdit::SetValues(changed_values)).into()]
    }

    fn build_remove_pattern_actions(&self, pattern_index: usize) -> Vec<Action> {
        let mut pattern_set = self.pattern_set.clone();
        pattern_set.stored_patterns.remove(pattern_index);
        pattern_set.probe_pattern.get_or_insert_with(|| self.probe.clone());
        build_pattern_set_actions(&pattern_set)
    }
}

/// Returns the actions that write `pattern_set` to its model's settings.
pub(super) fn build_pattern_set_actions(pattern_set: &PatternSet) -> Vec<Action> {
    pattern_set.to_settings().into_iter().map(|(key, value)| Change::set_setting(key, value).into()).collect()
}
