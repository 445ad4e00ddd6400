// What the kernels of a search share. A round is `draw`, `play`, `weigh` and `refit`, with nothing read back in between.
// imagination/src/search/ has their twins, and the reasons.

struct Search {
    seed: u32,
    plans: u32,
    actions: u32,
    // So many actions at the start are those of the best plan, in all plans.
    committed: u32,
    // Each plan is played in so many worlds, and judged by the mean of its `worst` losses.
    samples: u32,
    worst: u32,
    // How many plans the best tenth are.
    elite: u32,
    is_mppi: u32,
    // 0 to take it from the losses.
    temperature: f32,
    has_aim: u32,
    steps: u32,
    step_seconds: f32,
    // In `drawn`, shaped (plans, actions, 3).
    first_action: u32,
    // In `endings`, shaped (samples, plans).
    first_ending: u32,
    // In `slots` and `best_actions`.
    first_slot: u32,
    first_loss: u32,
    // What `weigh` finds: the best plan, its loss, and the greatest loss among the elite.
    best: u32,
    least_loss: f32,
    elite_loss: f32,
    // The completion mark.
    rounds_done: u32,
}

struct Slot {
    mean: vec4f,
    spread: vec4f,
}

// The `words` that `play` reads.
@group(0) @binding(5) var<storage, read_write> drawn: array<f32>;
@group(0) @binding(9) var<storage, read_write> searches: array<Search>;
@group(0) @binding(10) var<storage, read_write> slots: array<Slot>;
// The completion mark is in w: how many rounds have written it.
@group(0) @binding(11) var<storage, read_write> best_actions: array<vec4f>;
@group(0) @binding(12) var<storage, read_write> losses: array<f32>;

fn plans_in_round(search: Search) -> u32 {
    return min(search.plans, pace.most_playouts);
}

fn action_word(search: Search, plan: u32, slot: u32) -> u32 {
    return search.first_action + 3u * (plan * search.actions + slot);
}
