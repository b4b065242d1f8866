//! Tests of checkpoint thinning and eviction.

use super::*;

const STATE_BYTES: usize = 10;
const UNLIMITED_STATE_COUNT: usize = 1 << 20;

fn create_state() -> SerializedState {
    [0; STATE_BYTES].into()
}

/// A store with the checkpoint at step 0 and a budget of `max_state_count` states, after inserting `steps` in order.
fn create_store(step_interval: u64, max_state_count: usize, steps: impl IntoIterator<Item = u64>) -> CheckpointStore {
    let mut store = CheckpointStore {
        budget_bytes: max_state_count * STATE_BYTES,
        step_interval,
        seek_checkpoint_steps: VecDeque::new(),
        states_by_step: BTreeMap::from([(0, create_state())]),
        total_bytes: STATE_BYTES,
    };
    steps.into_iter().for_each(|step| store.insert_checkpoint(step, create_state()));
    store
}

fn list_steps(store: &CheckpointStore) -> Vec<u64> {
    store.states_by_step.keys().copied().collect()
}

#[test]
fn checkpoints_within_budget_are_retained() {
    assert_eq!(list_steps(&create_store(8, 4, [8, 16, 24])), [0, 8, 16, 24]);
}

#[test]
fn exceeding_budget_removes_every_second_checkpoint() {
    assert_eq!(list_steps(&create_store(8, 4, [8, 16, 24, 32])), [0, 16, 32]);
}

#[test]
fn exceeding_budget_doubles_step_interval() {
    assert_eq!(create_store(8, 4, [8, 16, 24, 32]).get_next_checkpoint_step(32), 48);
}

#[test]
fn exceeding_max_checkpoint_count_removes_every_second_checkpoint() {
    let last_step = MAX_CHECKPOINT_COUNT as u64;
    let store = create_store(1, UNLIMITED_STATE_COUNT, 1..=last_step);
    assert_eq!(list_steps(&store), Vec::from_iter((0..=last_step).step_by(2)));
}

#[test]
fn zero_budget_retains_step_zero() {
    assert_eq!(list_steps(&create_store(8, 0, [8])), [0]);
}

#[test]
fn seek_checkpoints_beyond_quarter_of_budget_are_evicted_in_insertion_order() {
    assert_eq!(list_steps(&create_store(8, 8, [8, 5, 3, 7])), [0, 3, 7, 8]);
}

#[test]
fn seek_checkpoint_count_is_limited_with_unlimited_budget() {
    let store = create_store(1024, UNLIMITED_STATE_COUNT, 1..=100);
    assert_eq!(list_steps(&store).len(), 1 + MAX_SEEK_CHECKPOINT_COUNT);
}

#[test]
fn duplicate_step_is_counted_once_in_total_bytes() {
    assert_eq!(create_store(8, 4, [8, 8]).total_bytes, 2 * STATE_BYTES);
}

#[test]
fn insert_without_eviction_ignores_budget() {
    let mut store = create_store(8, 1, []);
    store.insert_without_eviction(3, create_state());
    assert_eq!(list_steps(&store), [0, 3]);
}

#[test]
fn truncation_releases_budget_of_later_checkpoints() {
    let mut store = create_store(8, 4, [8, 16, 24]);
    store.truncate_after(8);
    store.insert_checkpoint(32, create_state());
    assert_eq!(list_steps(&store), [0, 8, 32]);
}

#[test]
fn lookup_returns_last_checkpoint_at_or_before_step() {
    let store = create_store(8, 4, [8, 16]);
    assert_eq!([7, 8, 15, 100].map(|step| store.find_at_or_before(step).0), [0, 8, 8, 16]);
}
