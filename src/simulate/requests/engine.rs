//! One replica's scheduler, step by step, after vLLM's.
//!
//! Each step decodes every running request and fills the rest of its token budget with prompts, first
//! come first served. A request is admitted when its prompt fits in the KV cache. When replies
//! outgrow the cache, the newest request is preempted, and later prefilled again from its start.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::scenario::Size;
use crate::serving::{Prefill, Role, Server};
use crate::units::Tokens;

/// A request and what happened to it. Times are in seconds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Request {
    /// Its place in the order of arrival.
    pub id: u32,
    pub class: u32,
    pub size: Size,
    pub arrived: f64,
    /// The time for which it queued before it was admitted.
    pub queued: f64,
    pub first_token: f64,
    pub finished: f64,
    pub preempted: bool,
}

/// A request that is being prefilled, or waits to be after a preemption.
#[derive(Debug, Clone, Copy)]
struct Prompt {
    request: usize,
    /// The tokens of its reply so far.
    generated: f64,
    /// The tokens that it has in the cache, and those that it needs there to go on.
    done: f64,
    total: f64,
    kv_share: f64,
}

/// A request that is being decoded.
#[derive(Debug, Clone, Copy, Default)]
struct Sequence {
    /// The steps on which it began and will end. Zero for the end marks one that is not running.
    began: u64,
    ends: u64,
    /// Its context, and its share of the cache, when it began.
    context: f64,
    kv_share: f64,
    /// What each step adds to that share.
    kv_growth: f64,
}

struct Engine<'a> {
    server: &'a Server,
    requests: &'a mut [Request],
    tokens_per_step: f64,
    now: f64,
    step: u64,
    /// The first request that has not been admitted.
    next: usize,
    /// The oldest is last.
    preempted: Vec<Prompt>,
    prefilling: VecDeque<Prompt>,
    sequences: Vec<Sequence>,
    /// Running requests by the step on which they end, and by age. Both keep stale entries.
    endings: BinaryHeap<Reverse<(u64, usize)>>,
    by_age: Vec<usize>,
    running: u32,
    context: f64,
    kv_used: f64,
    kv_growth: f64,
}

/// Serves requests, which are in the order in which they reach the replica.
pub(super) fn serve(server: &Server, requests: &mut [Request]) {
    Engine {
        server,
        tokens_per_step: server.tokens_per_step(),
        now: 0.0,
        step: 0,
        next: 0,
        preempted: Vec::new(),
        prefilling: VecDeque::new(),
        sequences: vec![Sequence::default(); requests.len()],
        endings: BinaryHeap::new(),
        by_age: Vec::new(),
        running: 0,
        context: 0.0,
        kv_used: 0.0,
        kv_growth: 0.0,
        requests,
    }
    .run();
}

impl Engine<'_> {
    fn run(&mut self) {
        loop {
            if self.active() == 0 {
                (self.context, self.kv_used, self.kv_growth) = (0.0, 0.0, 0.0);
                match (self.preempted.is_empty(), self.next_arrival()) {
                    (true, None) => return,
                    (true, Some(arrival)) => self.now = self.now.max(arrival),
                    (false, _) => {}
                }
            }
            let mut may_admit = true;
            while self.kv_used + self.kv_growth > 1.0 && self.active() > 1 {
                self.preempt_newest();
                may_admit = false;
            }
            match self.schedule(may_admit) {
                Some(prefill) => {
                    self.advance(1, self.step_time(self.context, prefill));
                    self.finish_prompts();
                }
                None if self.running > 0 => self.decode(may_admit),
                None => {}
            }
        }
    }

    fn active(&self) -> u32 {
        self.running + self.prefilling.len() as u32
    }

    fn next_arrival(&self) -> Option<f64> {
        let request = self.requests.get(self.next)?;
        Some(if self.server.role == Role::Decode { request.first_token } else { request.arrived })
    }

    fn step_time(&self, context: f64, prefill: Prefill) -> f64 {
        self.server.step(self.running.into(), context, prefill).time().0
    }

    fn kv_share(&self, context: f64) -> f64 {
        self.server.replica.kv_share(Tokens(context))
    }

    /// Shares out the step's token budget among prompts, admitting new ones while it lasts.
    fn schedule(&mut self, may_admit: bool) -> Option<Prefill> {
        let decoding = f64::from(self.running) * self.server.tokens_per_sequence();
        let (room, chunk) = (self.server.limits.step_tokens.0 - decoding, self.server.chunk());
        let (mut step, mut place) = (Prefill::default(), 0);
        while step.tokens < room {
            if place == self.prefilling.len() && !(may_admit && self.admit()) {
                break;
            }
            // A request that arrives with its cache goes straight into the batch.
            let Some(prompt) = self.prefilling.get_mut(place) else { continue };
            let piece = (prompt.total - prompt.done).min(chunk).min(room - step.tokens);
            step.tokens += piece;
            step.context += piece * (prompt.done + piece / 2.0);
            step.largest_piece = step.largest_piece.max(piece);
            prompt.done += piece;
            place += 1;
        }
        (step.tokens > 0.0).then(|| Prefill { context: step.context / step.tokens, ..step })
    }

    /// Admits the request at the head of the queue, if it has arrived and there is room.
    fn admit(&mut self) -> bool {
        let prompt = match (self.preempted.last(), self.next_arrival()) {
            (Some(prompt), _) => *prompt,
            (None, Some(arrival)) if arrival <= self.now => self.prompt(self.next, 0.0),
            _ => return false,
        };
        let fits = self.kv_used + self.kv_growth + prompt.kv_share <= 1.0
            && self.active() < self.server.limits.sequences;
        if !fits && self.active() > 0 {
            return false;
        }
        self.kv_used += prompt.kv_share;
        let is_new = self.preempted.pop().is_none();
        if let Some(arrival) = self.next_arrival().filter(|_| is_new) {
            self.requests[self.next].queued += self.now - arrival;
            self.next += 1;
        }
        if is_new && self.server.role == Role::Decode {
            self.start_decoding(prompt);
        } else {
            self.prefilling.push_back(prompt);
        }
        true
    }

    fn prompt(&self, request: usize, generated: f64) -> Prompt {
        let size = self.requests[request].size;
        let total = f64::from(size.input) + generated;
        Prompt {
            request,
            generated,
            done: size.cached.into(),
            total,
            kv_share: self.kv_share(total),
        }
    }

    /// Runs the steps with no prefill up to the next thing that could change the batch.
    fn decode(&mut self, may_admit: bool) {
        let first = self.step_time(self.context, Prefill::default());
        let to_ending = self.endings.peek().map_or(1, |Reverse((ends, _))| ends - self.step);
        let to_full =
            if self.running > 1 { (1.0 - self.kv_used) / self.kv_growth } else { f64::MAX };
        let to_arrival = match self.next_arrival() {
            _ if !may_admit => 1.0,
            Some(arrival) if arrival > self.now => ((arrival - self.now) / first).ceil(),
            _ => f64::MAX,
        };
        let steps = to_ending.min(to_full.min(to_arrival) as u64).max(1);
        // Step time is linear in the context, which matters only over a long run.
        let growth = (steps - 1) as f64 / 2.0 * self.tokens_per_step * f64::from(self.running);
        let each = match growth > 0.005 * self.context {
            true => self.step_time(self.context + growth, Prefill::default()),
            false => first,
        };
        self.advance(steps, each);
    }

    fn advance(&mut self, steps: u64, each: f64) {
        self.now += steps as f64 * each;
        self.step += steps;
        self.context += steps as f64 * self.tokens_per_step * f64::from(self.running);
        self.kv_used += steps as f64 * self.kv_growth;
        while let Some(&Reverse((ends, request))) = self.endings.peek()
            && ends <= self.step
        {
            self.endings.pop();
            if self.sequences[request].ends == ends {
                self.stop_decoding(request);
                self.requests[request].finished = self.now;
            }
        }
    }

    fn finish_prompts(&mut self) {
        let mut place = 0;
        while let Some(&prompt) = self.prefilling.get(place) {
            if prompt.done < prompt.total {
                place += 1;
                continue;
            }
            self.prefilling.remove(place);
            if prompt.generated == 0.0 {
                self.requests[prompt.request].first_token = self.now;
            }
            self.start_decoding(prompt);
        }
    }

    /// Moves a request whose prompt has just given a token into the batch, unless that was its last.
    fn start_decoding(&mut self, Prompt { request, generated, total, kv_share, .. }: Prompt) {
        let left = f64::from(self.requests[request].size.output) - generated - 1.0;
        if left <= 0.0 || self.server.role == Role::Prefill {
            self.kv_used -= kv_share;
            self.requests[request].finished = self.now;
            return;
        }
        let steps = (left / self.tokens_per_step).ceil();
        let kv_growth = (self.kv_share(total + left) - kv_share) / steps;
        let (began, ends) = (self.step, self.step + steps as u64);
        self.sequences[request] =
            Sequence { began, ends, context: total + 1.0, kv_share, kv_growth };
        self.endings.push(Reverse((ends, request)));
        self.by_age.push(request);
        self.running += 1;
        self.context += total + 1.0;
        self.kv_growth += kv_growth;
    }

    /// Takes a request out of the batch, and gives its context.
    fn stop_decoding(&mut self, request: usize) -> f64 {
        let sequence = std::mem::take(&mut self.sequences[request]);
        let steps = (self.step - sequence.began) as f64;
        let context = sequence.context + steps * self.tokens_per_step;
        self.running -= 1;
        self.context = (self.context - context).max(0.0);
        self.kv_used -= sequence.kv_share + steps * sequence.kv_growth;
        self.kv_growth = (self.kv_growth - sequence.kv_growth).max(0.0);
        context
    }

    fn preempt_newest(&mut self) {
        let (request, generated) = if let Some(prompt) = self.prefilling.pop_back() {
            self.kv_used -= prompt.kv_share;
            (prompt.request, prompt.generated)
        } else {
            let is_running = |request: &usize| self.sequences[*request].ends > 0;
            let Some(request) = std::iter::from_fn(|| self.by_age.pop()).find(is_running) else {
                return;
            };
            let input = f64::from(self.requests[request].size.input);
            (request, (self.stop_decoding(request) - input).floor())
        };
        self.requests[request].preempted = true;
        self.preempted.push(self.prompt(request, generated));
    }
}
