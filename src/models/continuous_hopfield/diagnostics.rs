//! The diagnostic for a traveling salesman run that stops without a valid tour.

use super::{ContinuousHopfield, ContinuousHopfieldSettings, State};
use crate::models::common::recurrent::RecurrentModel;
use crate::models::{Change, Diagnostic};
use crate::t;

/// Returns `None` if the weights are explicit or the outputs of `state` encode a valid tour.
pub(super) fn diagnose_invalid_tour(model: &ContinuousHopfield, state: &State) -> Option<Diagnostic> {
    const BINARIZATION_PENALTY_INCREMENT: f64 = 0.3;
    const MIN_SUGGESTED_GAIN: f64 = 50.0;
    let decoded_tour = model.get_tsp_instance()?.decode_tour(&model.compute_outputs(state));
    if decoded_tour.to_valid_tour().is_some() {
        return None;
    }
    let invalid_city_count = decoded_tour.city_visit_counts.iter().filter(|&&count| count != 1).count();
    let invalid_position_count = decoded_tour.cities_by_position.iter().filter(|cities| cities.len() != 1).count();
    let message = t!("tsp.diagnostic.invalid", cities = invalid_city_count, stops = invalid_position_count);

    let keys = ContinuousHopfieldSettings::KEYS;
    let settings = &model.settings;
    let stronger_penalty_changes = [
        Change::set_setting(keys.binarization_penalty, settings.binarization_penalty + BINARIZATION_PENALTY_INCREMENT),
        Change::set_setting(keys.constraint_penalty, settings.constraint_penalty.max(2.0 * settings.distance_weight)),
        Change::set_setting(keys.gain, settings.gain.max(MIN_SUGGESTED_GAIN)),
        Change::Restart,
    ];
    let diagnostic = Diagnostic::new("invalid-tour", message)
        .with_fix(t!("tsp.fix.firmer"), stronger_penalty_changes)
        .with_fix(t!("recurrent.new_start"), ContinuousHopfield::build_reseed_changes(model.seed));
    Some(diagnostic)
}
