// Fits one action's distribution to the better plans, and keeps the best plan's: a row of workgroups per search.

// By invocation: the weighted sums of the actions, with that of the weights in w, and of their squares.
var<workgroup> sums: array<vec4f, SEARCH_GROUP>;
var<workgroup> squares: array<vec3f, SEARCH_GROUP>;

fn drawn_action(search: Search, plan: u32, slot: u32) -> vec3f {
    let at = action_word(search, plan, slot);
    return vec3f(drawn[at], drawn[at + 1u], drawn[at + 2u]);
}

fn weight_of(search: Search, loss: f32) -> f32 {
    if search.is_mppi == 0u {
        return f32(loss <= search.elite_loss);
    }
    let temperature = select(search.temperature, search.elite_loss - search.least_loss, search.temperature == 0.0);
    let limit = max(temperature, 1e-6);
    return exp(-min(loss - search.least_loss, 60.0 * limit) / limit);
}

@compute @workgroup_size(SEARCH_GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let search = searches[group.y];
    let slot = group.x;
    let exists = slot < search.actions;
    var sum = vec4f(0.0);
    var square = vec3f(0.0);
    for (var plan = thread; exists && plan < plans_in_round(search); plan += SEARCH_GROUP) {
        let action = drawn_action(search, plan, slot);
        let weight = weight_of(search, losses[search.first_loss + plan]);
        sum += weight * vec4f(action, 1.0);
        square += weight * action * action;
    }
    sums[thread] = sum;
    squares[thread] = square;
    for (var half = SEARCH_GROUP / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            sums[thread] += sums[thread + half];
            squares[thread] += squares[thread + half];
        }
    }
    if thread != 0u || !exists {
        return;
    }
    let at = search.first_slot + slot;
    let mean = sums[0].xyz / sums[0].w;
    let deviation = sqrt(max(squares[0] / sums[0].w - mean * mean, vec3f(0.0)));
    let spread = mix(slots[at].spread.xyz, deviation, select(REFIT_SHARE, 0.0, search.is_mppi != 0u));
    slots[at] = Slot(vec4f(mean, 0.0), vec4f(spread, 0.0));
    let mark = best_actions[at].w + f32(loops_still_run(pace.two));
    best_actions[at] = vec4f(drawn_action(search, search.best, slot), mark);
}
