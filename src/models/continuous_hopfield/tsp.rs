//! The Hopfield–Tank energy function for the traveling salesman problem (TSP).
//!
//! With n cities, the output of unit a·n + i is near 1 when city a is at position i of the tour. Up to a constant,
//!
//! E = A/2 Σ_a (Σ_i x_ai − 1)² + A/2 Σ_i (Σ_a x_ai − 1)² + B/2 Σ x_ai (1 − x_ai) + D Σ d_ab x_ai x_b,i+1
//!
//! where A is `constraint_penalty`, B is `binarization_penalty`, D is `distance_weight`,
//! and the distances d_ab are scaled so that the largest is 1.

use std::sync::OnceLock;

use super::ContinuousHopfieldSettings;
use crate::math::dot;
use crate::models::common::recurrent::WeightSource;

/// The maximum number of cities for which the shortest tour is computed.
pub const MAX_EXACT_SOLVER_CITIES: usize = 13;

/// The cities and energy coefficients of a TSP. The weights are computed on demand.
pub struct TspInstance {
    /// The [x, y] coordinates of each city.
    pub cities: Vec<[f64; 2]>,
    /// D·d_ab, in row-major order.
    edge_costs: Vec<f64>,
    constraint_penalty: f64,
    binarization_penalty: f64,
    shortest_tour_length: OnceLock<Option<f64>>,
}

/// The assignment of cities to positions that results from thresholding the outputs at ½. It may be invalid.
#[derive(Clone, Debug)]
pub struct DecodedTour {
    /// The cities that are assigned to each position.
    pub cities_by_position: Vec<Vec<usize>>,
    /// The number of positions that each city is assigned to.
    pub city_visit_counts: Vec<usize>,
}

impl DecodedTour {
    /// Returns the cities in tour order, if the assignment is a nonempty permutation.
    pub fn to_valid_tour(&self) -> Option<Vec<usize>> {
        let is_permutation = self.city_visit_counts.iter().all(|&count| count == 1)
            && self.cities_by_position.iter().all(|cities| cities.len() == 1);
        (is_permutation && !self.cities_by_position.is_empty()).then(|| self.cities_by_position.concat())
    }
}

fn compute_euclidean_distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

impl TspInstance {
    pub fn new(cities: Vec<[f64; 2]>, settings: &ContinuousHopfieldSettings) -> Self {
        let distances: Vec<_> =
            cities.iter().flat_map(|&a| cities.iter().map(move |&b| compute_euclidean_distance(a, b))).collect();
        let max_distance = distances.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let edge_costs =
            distances.into_iter().map(|distance| settings.distance_weight * (distance / max_distance)).collect();
        Self {
            cities,
            edge_costs,
            constraint_penalty: settings.constraint_penalty,
            binarization_penalty: settings.binarization_penalty,
            shortest_tour_length: OnceLock::new(),
        }
    }

    /// Returns the positions before and after `position` on the closed tour.
    fn get_adjacent_positions(&self, position: usize) -> [usize; 2] {
        let city_count = self.cities.len();
        [(position + city_count - 1) % city_count, (position + 1) % city_count]
    }

    /// Returns x_a,i−1 + x_a,i+1 for each city a and position i.
    fn sum_adjacent_outputs(&self, outputs: &[f64]) -> Vec<f64> {
        let city_count = self.cities.len();
        let sum_neighbors = |row: &[f64], position| {
            self.get_adjacent_positions(position).map(|adjacent| row[adjacent]).iter().sum::<f64>()
        };
        let rows = outputs.chunks(city_count.max(1));
        rows.flat_map(|row| (0..city_count).map(move |position| sum_neighbors(row, position))).collect()
    }

    /// Writes Wx − θ to `net_inputs`. Row and column sums reduce the cost from O(n⁴) to O(n³).
    #[inline(always)]
    pub fn compute_net_inputs(&self, outputs: &[f64], net_inputs: &mut [f64]) {
        let city_count = self.cities.len().max(1);
        let adjacent_sums = self.sum_adjacent_outputs(outputs);
        let mut column_sums = vec![0.0; city_count];
        for output_row in outputs.chunks(city_count) {
            column_sums.iter_mut().zip(output_row).for_each(|(sum, x)| *sum += x);
        }
        let rows = net_inputs.chunks_mut(city_count).zip(outputs.chunks(city_count));
        for ((net_input_row, output_row), cost_row) in rows.zip(self.edge_costs.chunks(city_count)) {
            let row_sum: f64 = output_row.iter().sum();
            for ((net_input, x), column_sum) in net_input_row.iter_mut().zip(output_row).zip(&column_sums) {
                *net_input =
                    self.binarization_penalty * (x - 0.5) - self.constraint_penalty * (row_sum + column_sum - 2.0);
            }
            for (cost, adjacent_row) in cost_row.iter().zip(adjacent_sums.chunks(city_count)) {
                for (net_input, adjacent_sum) in net_input_row.iter_mut().zip(adjacent_row) {
                    *net_input -= cost * adjacent_sum;
                }
            }
        }
    }

    /// Returns Σ_i x_ai (x_b,i−1 + x_b,i+1) for each pair of cities a and b, in row-major order.
    /// It is 1 for an edge of a converged tour.
    pub fn compute_edge_strengths(&self, outputs: &[f64]) -> Vec<f64> {
        let city_count = self.cities.len().max(1);
        let adjacent_sums = self.sum_adjacent_outputs(outputs);
        outputs
            .chunks(city_count)
            .flat_map(|output_row| adjacent_sums.chunks(city_count).map(|adjacent_row| dot(output_row, adjacent_row)))
            .collect()
    }

    pub fn decode_tour(&self, outputs: &[f64]) -> DecodedTour {
        let city_count = self.cities.len();
        let is_assigned = |city: usize, position: usize| outputs[city * city_count + position] > 0.5;
        let list_cities = |position| (0..city_count).filter(|&city| is_assigned(city, position)).collect();
        let count_visits = |city| (0..city_count).filter(|&position| is_assigned(city, position)).count();
        DecodedTour {
            cities_by_position: (0..city_count).map(list_cities).collect(),
            city_visit_counts: (0..city_count).map(count_visits).collect(),
        }
    }

    /// Returns the unscaled distance between the cities with indices `a` and `b`.
    pub fn compute_city_distance(&self, a: usize, b: usize) -> f64 {
        compute_euclidean_distance(self.cities[a], self.cities[b])
    }

    /// Returns the unscaled length of `tour`, including the edge from its last city to its first.
    pub fn compute_tour_length(&self, tour: &[usize]) -> f64 {
        let edges = tour.iter().zip(tour.iter().cycle().skip(1));
        edges.map(|(&a, &b)| self.compute_city_distance(a, b)).sum()
    }

    /// Returns the cached optimal tour length, or `None` unless there are 1 to [`MAX_EXACT_SOLVER_CITIES`] cities.
    pub fn get_shortest_tour_length(&self) -> Option<f64> {
        let is_solvable = (1..=MAX_EXACT_SOLVER_CITIES).contains(&self.cities.len());
        *self.shortest_tour_length.get_or_init(|| is_solvable.then(|| self.compute_shortest_tour_length()))
    }

    /// The Held–Karp dynamic programming algorithm.
    fn compute_shortest_tour_length(&self) -> f64 {
        let city_count = self.cities.len();
        let start_city = city_count - 1;
        let distances: Vec<Vec<_>> =
            (0..city_count).map(|a| (0..city_count).map(|b| self.compute_city_distance(a, b)).collect()).collect();
        // The shortest paths from `start_city`, indexed by the bitmask of the other visited cities, then by end city.
        let mut path_lengths = vec![[f64::INFINITY; MAX_EXACT_SOLVER_CITIES]; 1 << start_city];
        path_lengths[0][start_city] = 0.0;
        let find_shortest_extension = |lengths_by_end_city: &[f64], next_city: usize| {
            let extended_lengths =
                lengths_by_end_city.iter().zip(&distances[next_city]).map(|(length, distance)| length + distance);
            extended_lengths.fold(f64::INFINITY, f64::min)
        };
        for visited_mask in 1..path_lengths.len() {
            for end_city in (0..start_city).filter(|city| visited_mask >> city & 1 == 1) {
                let previous_mask = visited_mask ^ 1 << end_city;
                path_lengths[visited_mask][end_city] = find_shortest_extension(&path_lengths[previous_mask], end_city);
            }
        }
        find_shortest_extension(&path_lengths[path_lengths.len() - 1], start_city)
    }
}

impl WeightSource for TspInstance {
    fn count_units(&self) -> usize {
        self.edge_costs.len()
    }

    fn get_weight(&self, unit: usize, input: usize) -> f64 {
        let city_count = self.cities.len();
        let [city, input_city] = [unit, input].map(|index| index / city_count);
        let [position, input_position] = [unit, input].map(|index| index % city_count);
        let adjacent_positions = self.get_adjacent_positions(position);
        let adjacency_count = adjacent_positions.iter().filter(|&&adjacent| adjacent == input_position).count();
        self.binarization_penalty * f64::from(unit == input)
            - self.constraint_penalty * (f64::from(city == input_city) + f64::from(position == input_position))
            - adjacency_count as f64 * self.edge_costs[city * city_count + input_city]
    }

    fn get_threshold(&self, _: usize) -> f64 {
        self.binarization_penalty / 2.0 - 2.0 * self.constraint_penalty
    }
}
