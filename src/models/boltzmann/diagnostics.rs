//! The diagnostic for an annealing run that stops without having visited the global minimum.

use super::{Boltzmann, BoltzmannSettings, State};
use crate::models::{Change, Diagnostic, StopCriteria};
use crate::settings::SettingValue;
use crate::t;

/// Returns `None` if the temperature is constant, or if the optimum is unknown or was visited.
pub(super) fn diagnose_missed_optimum(model: &Boltzmann, state: &State) -> Option<Diagnostic> {
    let settings = &model.settings;
    if settings.cooling_factor >= 1.0 {
        return None;
    }
    let optimal_solution = model.get_optimal_solution()?;
    let best_solution = model.get_best_visited_solution(state);
    if !best_solution.is_worse_than(optimal_solution) {
        return None;
    }
    let message = t!("boltzmann.diagnostic.missed", best = best_solution.energy, lowest = optimal_solution.energy);
    // The fix starts at no less than a quarter of |E| at the optimum, and at least halves 1 − `cooling_factor`.
    let initial_temperature = settings.initial_temperature.max(optimal_solution.energy.abs() / 4.0);
    let cooling_factor = settings.cooling_factor.midpoint(1.0).max(0.99);
    // In this number of epochs, the temperature decreases by a factor of about e⁵.
    let max_epochs = (5.0 / (1.0 - cooling_factor)).min(1e9).round();
    let slower_cooling_changes = [
        Change::set_setting(BoltzmannSettings::KEYS.initial_temperature, initial_temperature),
        Change::set_setting(BoltzmannSettings::KEYS.cooling_factor, cooling_factor),
        Change::set_setting(StopCriteria::KEYS.max_steps, SettingValue::Unset),
        Change::set_setting(StopCriteria::KEYS.max_epochs, max_epochs),
        Change::Restart,
    ];
    Some(Diagnostic::new("missed-optimum", message).with_fix(t!("boltzmann.fix.slower"), slower_cooling_changes))
}
