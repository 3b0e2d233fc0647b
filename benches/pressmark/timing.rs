//! The two shapes that every benchmark here takes.

use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion, SamplingMode};

use crate::support::{Client, Request};

/// The benchmarks of one corpus. Each prepares itself only if the command line selects it.
pub struct Suite<'a> {
    group: BenchmarkGroup<'a, WallTime>,
}

impl<'a> Suite<'a> {
    pub fn new(criterion: &'a mut Criterion, name: &str) -> Self {
        let mut group = criterion.benchmark_group(name);
        // Ten linear samples take 55 runs at least, too many for work that takes seconds.
        group.sampling_mode(SamplingMode::Flat);
        Self { group }
    }

    /// Times `action` alone. `start` runs once, `prepare` before each action, and what the action
    /// returns is dropped after the clock stops.
    pub fn time<State, Input, Output>(
        &mut self,
        name: &str,
        start: impl Fn() -> State,
        prepare: impl Fn(usize) -> Input,
        action: impl Fn(&mut State, Input) -> Output,
    ) {
        let mut state = None;
        let mut turn = 0;
        self.group.bench_function(name, |bencher| {
            let state = state.get_or_insert_with(&start);
            let next_input = || {
                turn += 1;
                prepare(turn)
            };
            bencher.iter_batched(next_input, |input| action(state, input), BatchSize::PerIteration);
        });
    }

    /// Times round trips to one server. Requests vary with the turn, so no one answer stays hot.
    pub fn time_requests(
        &mut self,
        name: &str,
        connect: impl Fn() -> Client,
        request: impl Fn(usize) -> Request,
    ) {
        let start = || {
            let mut client = connect();
            // The first request waits for the start-up scan.
            client.ask(&request(0));
            client
        };
        self.time(name, start, &request, |client, request| client.ask(&request));
    }
}
