// Draws a round's plans: an invocation per plan, and a row of workgroups per search.

fn scramble(value: u32) -> u32 {
    var bits = (value ^ (value >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

fn bell(key: u32) -> f32 {
    let bits = scramble(key);
    let sum = (bits & 255u) + ((bits >> 8u) & 255u) + ((bits >> 16u) & 255u) + (bits >> 24u);
    return (f32(sum) - NOISE_MEAN) / NOISE_DEVIATION;
}

@compute @workgroup_size(SEARCH_GROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let search = searches[id.y];
    let plan = id.x;
    if plan >= plans_in_round(search) {
        return;
    }
    let key = scramble(scramble(search.seed + pace.round) + plan);
    for (var slot = 0u; slot < search.actions; slot++) {
        let odds = slots[search.first_slot + slot];
        let stretch = key + 3u * ((slot + (key >> 24u)) >> (plan % NOISE_SCALES));
        let noise = vec3f(bell(stretch), bell(stretch + 1u), bell(stretch + 2u)) * f32(plan >= KEPT_PLANS);
        var action = clamp(odds.mean.xyz + odds.spread.xyz * noise, vec3f(-1.0), vec3f(1.0));
        action = round(action * CONTROL_STEPS) / CONTROL_STEPS;
        action = select(action, best_actions[search.first_slot + slot].xyz, plan == 1u || slot < search.committed);
        let at = action_word(search, plan, slot);
        drawn[at] = action.x;
        drawn[at + 1u] = action.y;
        drawn[at + 2u] = action.z;
    }
}
