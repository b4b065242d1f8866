//! The optimization problems of the Boltzmann machine, and their conversion to weights and thresholds.

use std::f64::consts::TAU;

use super::{Boltzmann, BoltzmannSettings, quadratic};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::models::GeneralSettings;
use crate::models::common::arithmetic::Arithmetic;
use crate::models::common::recurrent::{
    RecurrentModel, WeightMatrix, WeightSource, read_coordinates, validate_exclusive_keys,
};
use crate::settings::SettingsMap;
use crate::t;

/// The problem that minimizing the energy E solves.
#[derive(Clone, Debug)]
pub enum Problem {
    /// Minimize E itself, for explicit weights.
    Energy,
    /// Minimize f = E + `constant`. A term a·x_i gives θ_i = a, and a term b·x_i x_j gives w_ij = −b.
    Quadratic { constant: f64 },
    /// Maximize the cut weight −E. An edge of weight c gives w_ij = −2c, and adds −c to θ_i and θ_j.
    MaxCut(Graph),
}

/// An undirected weighted graph.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// The [x, y] display coordinates of each node.
    pub node_positions: Vec<[f64; 2]>,
    /// The zero-based endpoints and the weight of each edge.
    pub edges: Vec<([usize; 2], f64)>,
}

impl Problem {
    /// Reads the problem and computes its weights. Returns an error if its definition is invalid,
    /// or if `settings` contains more than one of an objective, a graph and explicit weights.
    pub fn from_settings(settings: &SettingsMap) -> Result<(Self, WeightMatrix)> {
        let keys = BoltzmannSettings::KEYS;
        let graph_key = if settings.contains_key(keys.edges) { keys.edges.name } else { keys.node_positions.name };
        validate_exclusive_keys(settings, &[keys.objective.name, graph_key, keys.weights.name])?;
        validate_exclusive_keys(settings, &[keys.objective.name, graph_key, keys.thresholds.name])?;
        let (problem, mut matrix) = if let Some(objective) = settings.get_value(keys.objective).as_str() {
            build_quadratic_problem(objective).map_err(|error| Error::from_key(keys.objective, error.message))?
        } else if settings.contains_key(graph_key) {
            build_max_cut_problem(Graph::from_settings(settings)?)
        } else {
            return Ok((Self::Energy, read_explicit_weights(settings)?));
        };
        if settings.get_value_as(GeneralSettings::KEYS.arithmetic) != Some(Arithmetic::FloatingPoint) {
            matrix.snap_entries_to_short_decimals();
        }
        Ok((problem, matrix))
    }

    /// Converts `energy` to the objective value or the cut weight.
    pub fn compute_score(&self, energy: f64) -> f64 {
        match self {
            Self::Energy => energy,
            Self::Quadratic { constant } => energy + constant,
            // Unlike negation, the subtraction never gives −0.
            Self::MaxCut(_) => 0.0 - energy,
        }
    }

    /// Returns the name of the [`Self::compute_score`] value, used in catalog keys such as `boltzmann.no_cut`.
    pub fn get_score_name(&self) -> &'static str {
        match self {
            Self::Energy => "energy",
            Self::Quadratic { .. } => "objective",
            Self::MaxCut(_) => "cut",
        }
    }
}

/// Returns an error unless the matrix is symmetric with a zero diagonal. Unset weights give an empty matrix.
fn read_explicit_weights(settings: &SettingsMap) -> Result<WeightMatrix> {
    let keys = Boltzmann::KEYS;
    let matrix = WeightMatrix::from_settings(settings, keys)?.unwrap_or_default();
    matrix.validate_symmetry(keys.weights)?;
    match (0..matrix.count_units()).find(|&unit| matrix.get_weight(unit, unit) != 0.0) {
        Some(unit) => Err(Error::from_key(keys.weights, t!("boltzmann.diagonal", unit = unit + 1))),
        None => Ok(matrix),
    }
}

fn build_quadratic_problem(objective: &str) -> Result<(Problem, WeightMatrix)> {
    let (polynomial, variable_count) = quadratic::parse_objective(objective)?;
    let mut matrix = WeightMatrix::new_zeroed(variable_count);
    let mut constant = 0.0;
    for (variables, coefficient) in polynomial {
        match variables[..] {
            [i, j] => matrix.add_symmetric_weight(i, j, -coefficient),
            [i] => matrix.thresholds[i] += coefficient,
            _ => constant += coefficient,
        }
    }
    Ok((Problem::Quadratic { constant }, matrix))
}

fn build_max_cut_problem(graph: Graph) -> (Problem, WeightMatrix) {
    let mut matrix = WeightMatrix::new_zeroed(graph.node_positions.len());
    for &([i, j], weight) in &graph.edges {
        matrix.add_symmetric_weight(i, j, -2.0 * weight);
        matrix.thresholds[i] -= weight;
        matrix.thresholds[j] -= weight;
    }
    (Problem::MaxCut(graph), matrix)
}

impl Graph {
    /// Returns an error unless each edge joins two distinct valid nodes. Positions default to a circular layout.
    fn from_settings(settings: &SettingsMap) -> Result<Self> {
        let keys = BoltzmannSettings::KEYS;
        let explicit_positions = read_coordinates(settings, keys.node_positions.name)?;
        let max_node_count = explicit_positions.as_ref().map_or(Limit::RECURRENT_UNITS.max_count, Vec::len);
        Limit::RECURRENT_UNITS.check_count_for_key(keys.node_positions, max_node_count)?;

        let is_node_number = |number: f64| number.fract() == 0.0 && (1.0..=max_node_count as f64).contains(&number);
        let parse_edge = |(index, row): (usize, Vec<f64>)| match row[..] {
            [a, b] | [a, b, _] if is_node_number(a) && is_node_number(b) && a != b => {
                let endpoints = [a, b].map(|number| number as usize - 1);
                Ok((endpoints, row.get(2).copied().unwrap_or(1.0)))
            }
            _ => {
                Err(Error::from_key(keys.edges, t!("boltzmann.invalid_edge", number = index + 1, max = max_node_count)))
            }
        };
        let edge_rows = settings.get_typed_value(keys.edges).flatten().unwrap_or_default();
        let edges: Vec<_> = edge_rows.into_iter().enumerate().map(parse_edge).collect::<Result<_>>()?;
        let node_positions = explicit_positions.unwrap_or_else(|| {
            let max_node_index = edges.iter().flat_map(|(endpoints, _)| endpoints).max();
            compute_circular_layout(max_node_index.map_or(0, |index| index + 1))
        });
        Ok(Self { node_positions, edges })
    }
}

/// Returns evenly spaced points on the circle with center (0.5, 0.5) and radius 0.45, rounded to three decimals.
fn compute_circular_layout(node_count: usize) -> Vec<[f64; 2]> {
    let compute_position = |node: usize| {
        let (sin, cos) = libm::sincos(TAU * node as f64 / node_count as f64);
        [sin, cos].map(|coordinate| (500.0 + 450.0 * coordinate).round() / 1000.0)
    };
    (0..node_count).map(compute_position).collect()
}
