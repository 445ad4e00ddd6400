// One workgroup per target in a view: measures it with a lattice of extra rays, which a sub-pixel thing cannot escape.

var<workgroup> on_target: atomic<u32>;
var<workgroup> unoccluded: atomic<u32>;
var<workgroup> peak: atomic<u32>;
var<workgroup> own_tally: atomic<u32>;
var<workgroup> outranked: atomic<u32>;

fn follow_ray(probe: Probe, index: u32) {
    let lattice = (vec2f(vec2u(index, index * PROBE_STRIDE % PROBE_RAYS)) + 0.5) / f32(PROBE_RAYS);
    var point = mix(probe.min, probe.max, lattice);
    // Across a panorama's seam, the rectangle goes on past the right edge.
    if batch.projection == PANORAMIC && point.x >= f32(batch.size.x) {
        point.x -= 2.0 * PI / batch.pixel_size.x;
    }
    let pixel = min(vec2u(point), batch.size - 1u);
    let seen = look(probe.view, pixel, point, 1u, probe.whole);
    if point.x < 0.0 {
        return;
    }
    atomicAdd(&on_target, u32(seen.on_sought));
    if seen.candidate != NONE && candidates[seen.candidate].whole == probe.whole {
        var response = ava(seen.color, seen.color);
        if batch.network != NONE {
            response = number(batch.response + probe.view * CELLS + dot(cell_of(pixel), vec2u(1u, SIDE)));
        } else if batch.ava == 0u {
            response = response_to(probe.view, cell_of(pixel), seen.color, seen.shift);
        }
        atomicAdd(&unoccluded, 1u);
        atomicMax(&peak, bitcast<u32>(response));
    }
}

@compute @workgroup_size(PROBE_RAYS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&on_target, 0u);
        atomicStore(&unoccluded, 0u);
        atomicStore(&peak, 0u);
        atomicStore(&own_tally, NONE);
        atomicStore(&outranked, 0u);
    }
    workgroupBarrier();
    follow_ray(probes[group.x], thread);
    // These are read only now, since the ray needs every scalar register.
    let probe = probes[group.x];
    let view = probe.view;
    let first = views[view].first_candidate;
    let count = tables[views[view].first_word];
    for (var slot = thread; slot < count; slot += PROBE_RAYS) {
        if candidates[first + slot].whole == probe.whole && tables[tally_at(view, slot)] > 0u {
            atomicStore(&own_tally, tally_at(view, slot));
        }
    }
    workgroupBarrier();

    let extent = probe.max - probe.min;
    let pixels_per_ray = extent.x * extent.y / f32(PROBE_RAYS);
    let seen = f32(atomicLoad(&unoccluded));
    var found = Finding(seen * pixels_per_ray, seen / f32(max(atomicLoad(&on_target), 1u)), 0.0, 0u);
    found.salience = salience(bitcast<f32>(atomicLoad(&peak)), found.pixels);
    let tally = atomicLoad(&own_tally);
    // On a large target the pixels lie closer than the rays, and are the better measure.
    if pixels_per_ray > 1.0 && tally != NONE {
        found.pixels = f32(tables[tally]);
        found.unoccluded = max(found.unoccluded, found.pixels / (extent.x * extent.y));
        found.salience = salience_of(tally);
    }
    for (var slot = thread; slot < count; slot += PROBE_RAYS) {
        let other = tally_at(view, slot);
        if other != tally && tables[other] > 0u && salience_of(other) > found.salience {
            atomicAdd(&outranked, 1u);
        }
    }
    workgroupBarrier();
    mark_if_cut_short(view);
    if thread == 0u {
        let at = batch.findings + FINDING_WORDS * group.x;
        atomicStore(&results[at], bitcast<u32>(found.pixels));
        atomicStore(&results[at + 1u], bitcast<u32>(min(found.unoccluded, 1.0)));
        atomicStore(&results[at + 2u], bitcast<u32>(found.salience));
        // Ranks start at 1, so this word is the probe's completion mark too.
        atomicStore(&results[at + 3u], atomicLoad(&outranked) + 1u);
    }
}
