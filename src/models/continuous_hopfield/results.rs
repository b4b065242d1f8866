//! The results of a continuous Hopfield run.

use serde::Serialize;

use super::tsp::TspInstance;
use super::{ContinuousHopfield, State};

/// The result keys of the continuous Hopfield network, in output order.
#[derive(Clone, Debug, Serialize)]
pub struct ContinuousHopfieldResults {
    #[serde(rename = "state")]
    pub outputs: Vec<f64>,
    pub energy: f64,
    pub time: f64,
    /// `None` for explicit weights, in which case its keys are omitted.
    #[serde(flatten)]
    pub tour_results: Option<TourResults>,
}

/// The additional result keys of a traveling salesman problem.
#[derive(Clone, Debug, Serialize)]
pub struct TourResults {
    #[serde(rename = "valid")]
    pub is_valid: bool,
    /// `None` if the tour is invalid.
    pub tour_length: Option<f64>,
    /// `None` for more than [`super::tsp::MAX_EXACT_SOLVER_CITIES`] cities.
    pub shortest_length: Option<f64>,
    /// The city index at each position; `None` if the tour is invalid.
    pub tour: Option<Vec<usize>>,
}

impl ContinuousHopfieldResults {
    pub(super) fn new(model: &ContinuousHopfield, state: &State) -> Self {
        let dynamics = model.compute_dynamics(&state.potentials);
        Self {
            energy: model.compute_energy(&state.potentials, &dynamics),
            time: state.time,
            tour_results: model.get_tsp_instance().map(|tsp| TourResults::new(tsp, &dynamics.outputs)),
            outputs: dynamics.outputs,
        }
    }
}

impl TourResults {
    fn new(tsp: &TspInstance, outputs: &[f64]) -> Self {
        let tour = tsp.decode_tour(outputs).to_valid_tour();
        Self {
            is_valid: tour.is_some(),
            tour_length: tour.as_ref().map(|tour| tsp.compute_tour_length(tour)),
            shortest_length: tsp.get_shortest_tour_length(),
            tour,
        }
    }
}
