// Finds each plan's loss, the best plan, and where the elite ends: a workgroup per search.
// Losses are not negative, so their bits are in their order. An invocation reads only the losses that it wrote.

var<workgroup> least: atomic<u32>;
var<workgroup> best: atomic<u32>;
// For each bit of the elite's greatest loss: how many losses lie below the value that is tried.
var<workgroup> counts: array<atomic<u32>, 31>;
var<workgroup> unfinished: atomic<u32>;

fn loss_of(search: Search, plan: u32, sample: u32) -> f32 {
    let ending = endings[search.first_ending + sample * search.plans + plan];
    if ending.moments != search.steps + 1u {
        atomicStore(&unfinished, 1u);
    }
    var loss = min(ending.cost, NOWHERE);
    if search.has_aim != 0u {
        loss += f32(ending.steps) * search.step_seconds + select(0.0, min(ending.closest, 1e4), ending.reached == NOBODY);
    }
    loss += select(0.0, FAILURE_COST * (2.0 - f32(ending.steps) / f32(search.steps)), ending.reached == FOULED);
    return select(loss, NOWHERE, ending.reached == BROKEN);
}

fn risk_of(search: Search, plan: u32) -> f32 {
    var sum = 0.0;
    if search.worst == search.samples {
        for (var sample = 0u; sample < search.samples; sample++) {
            sum += loss_of(search, plan, sample);
        }
        return sum / f32(search.samples);
    }
    // Each turn takes the greatest loss below the last, as often as it occurs.
    var ceiling = 2.0 * NOWHERE;
    for (var taken = 0u; taken < search.worst;) {
        var greatest = 0.0;
        var count = 0u;
        for (var sample = 0u; sample < search.samples; sample++) {
            let loss = loss_of(search, plan, sample);
            if loss < ceiling && loss >= greatest {
                count = select(1u, count + 1u, loss == greatest);
                greatest = loss;
            }
        }
        count = clamp(count, 1u, search.worst - taken);
        sum += greatest * f32(count);
        taken += count;
        ceiling = greatest;
    }
    return sum / f32(search.worst);
}

@compute @workgroup_size(SEARCH_GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let search = searches[group.x];
    let plans = plans_in_round(search);
    if thread < 31u {
        atomicStore(&counts[thread], 0u);
        atomicStore(&least, NOBODY);
        atomicStore(&best, NOBODY);
        atomicStore(&unfinished, 0u);
    }
    workgroupBarrier();
    for (var plan = thread; plan < plans; plan += SEARCH_GROUP) {
        let loss = risk_of(search, plan);
        losses[search.first_loss + plan] = loss;
        atomicMin(&least, bitcast<u32>(loss));
    }
    workgroupBarrier();
    for (var plan = thread; plan < plans; plan += SEARCH_GROUP) {
        if bitcast<u32>(losses[search.first_loss + plan]) == atomicLoad(&least) {
            atomicMin(&best, plan);
        }
    }

    var elite_bits = 0u;
    for (var bit = 0u; bit < 31u; bit++) {
        let tried = elite_bits | (1u << (30u - bit));
        var below = 0u;
        for (var plan = thread; plan < plans; plan += SEARCH_GROUP) {
            below += u32(bitcast<u32>(losses[search.first_loss + plan]) < tried);
        }
        atomicAdd(&counts[bit], below);
        workgroupBarrier();
        elite_bits = select(elite_bits, tried, atomicLoad(&counts[bit]) < min(search.elite, plans));
    }

    if !loops_still_run(pace.two) {
        atomicStore(&unfinished, 1u);
    }
    workgroupBarrier();
    if thread == 0u {
        searches[group.x].best = atomicLoad(&best);
        searches[group.x].least_loss = bitcast<f32>(atomicLoad(&least));
        searches[group.x].elite_loss = bitcast<f32>(elite_bits);
        searches[group.x].rounds_done += 1u - atomicLoad(&unfinished);
    }
}
