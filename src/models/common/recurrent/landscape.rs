//! The state transition graph of a small network: energies, successors, attractors and basins of attraction.

use super::{NetInputEvaluator, TieBreak, WeightSource};

/// The largest number of units for which all 2ⁿ states are enumerated.
pub const MAX_ENUMERATED_UNITS: usize = 10;

/// Reads `unit_states` as a binary number whose most significant bit is the first unit.
pub fn encode_state_index(unit_states: &[bool]) -> usize {
    unit_states.iter().fold(0, |state_index, &is_on| state_index << 1 | usize::from(is_on))
}

/// The inverse of [`encode_state_index`].
pub fn decode_state_index(state_index: usize, unit_count: usize) -> Vec<bool> {
    (0..unit_count).rev().map(|bit| state_index >> bit & 1 == 1).collect()
}

/// Every field except `attractors` has one entry per state index (see [`encode_state_index`]).
pub struct EnergyLandscape {
    pub energies: Vec<f64>,
    /// The other states that are reachable in one step.
    pub successors: Vec<Vec<usize>>,
    /// The closed sets of states: one state for a fixed point, several for a cycle.
    pub attractors: Vec<Vec<usize>>,
    /// The index in `attractors` of the attractor that is reachable in the fewest steps.
    pub nearest_attractors: Vec<usize>,
    /// True if different update orders reach different attractors.
    pub is_order_dependent: Vec<bool>,
}

impl EnergyLandscape {
    /// Returns `None` for more than [`MAX_ENUMERATED_UNITS`] units.
    pub fn new(evaluator: &NetInputEvaluator, tie_break: TieBreak, is_synchronous: bool) -> Option<Self> {
        let unit_count = evaluator.count_units();
        if unit_count > MAX_ENUMERATED_UNITS {
            return None;
        }
        let state_count: usize = 1 << unit_count;
        let analyze_state = |state_index: usize| {
            let unit_states = decode_state_index(state_index, unit_count);
            let cache = evaluator.build_net_input_cache(&unit_states);
            let unstable_units = evaluator.find_unstable_units(&unit_states, &cache, tie_break);
            let unit_masks = unstable_units.map(|unit| 1 << (unit_count - 1 - unit));
            let flip_masks: Vec<usize> = if is_synchronous {
                unit_masks.reduce(|a, b| a | b).into_iter().collect()
            } else {
                unit_masks.collect()
            };
            let successors: Vec<_> = flip_masks.into_iter().map(|mask| state_index ^ mask).collect();
            (evaluator.compute_energy_with_cache(&unit_states, &cache), successors)
        };
        let (energies, successors): (Vec<_>, Vec<_>) = (0..state_count).map(analyze_state).unzip();
        let reachable_sets: Vec<_> = (0..state_count).map(|source| ReachableStates::new(&successors, source)).collect();

        // A state belongs to an attractor if it is reachable from every state that it can reach.
        let mut attractors = Vec::new();
        let mut attractor_by_state = vec![None; state_count];
        for (source, reachable) in reachable_sets.iter().enumerate() {
            let targets = &reachable.breadth_first_order;
            if attractor_by_state[source].is_none()
                && targets.iter().all(|&target| reachable_sets[target].is_reachable[source])
            {
                for &target in targets {
                    attractor_by_state[target] = Some(attractors.len());
                }
                attractors.push(targets.clone());
            }
        }
        let find_nearest_attractor = |reachable: &ReachableStates| {
            let mut attractor_indices =
                reachable.breadth_first_order.iter().filter_map(|&target| attractor_by_state[target]);
            let nearest_index =
                attractor_indices.next().expect("every state of a finite graph must reach an attractor");
            let is_order_dependent = attractor_indices.any(|index| index != nearest_index);
            (nearest_index, is_order_dependent)
        };
        let (nearest_attractors, is_order_dependent) = reachable_sets.iter().map(find_nearest_attractor).unzip();
        Some(Self { energies, successors, attractors, nearest_attractors, is_order_dependent })
    }
}

/// The states that are reachable from a source state, including the source.
struct ReachableStates {
    breadth_first_order: Vec<usize>,
    is_reachable: Vec<bool>,
}

impl ReachableStates {
    fn new(successors: &[Vec<usize>], source: usize) -> Self {
        let mut breadth_first_order = vec![source];
        let mut is_reachable = vec![false; successors.len()];
        is_reachable[source] = true;
        let mut queue_head = 0;
        while let Some(&state_index) = breadth_first_order.get(queue_head) {
            for &successor in &successors[state_index] {
                if !is_reachable[successor] {
                    is_reachable[successor] = true;
                    breadth_first_order.push(successor);
                }
            }
            queue_head += 1;
        }
        Self { breadth_first_order, is_reachable }
    }
}
