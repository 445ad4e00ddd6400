// One workgroup per view: picks the most salient bodies, one per round. Of two equals, the lower id comes first.

const THREADS = 64u;

var<workgroup> best_salience: atomic<u32>;
var<workgroup> best_id: atomic<u32>;

fn wide_sum(low_word: u32) -> f32 {
    let low = bitcast<i32>(tables[low_word]);
    return f32(low) + f32(bitcast<i32>(tables[low_word + 1u]) + i32(low < 0)) * 4294967296.0;
}

fn report(view: u32, rank: u32, tally: u32, id: u32, salience: f32) {
    let sum = vec3f(wide_sum(tally + TALLY_SUM_X), wide_sum(tally + TALLY_SUM_Y), wide_sum(tally + TALLY_SUM_Z));
    let seen = Seen(
        sum / (f32(tables[tally]) * batch.units_per_metre), id, salience, tables[tally],
        ~tables[tally + TALLY_FIRST] | (~tables[tally + TALLY_FIRST + 1u] << 16u),
        tables[tally + TALLY_LAST] | (tables[tally + TALLY_LAST + 1u] << 16u),
    );
    let at = header(view) + HEADER_WORDS + SEEN_WORDS * rank;
    atomicStore(&results[at], bitcast<u32>(seen.point.x));
    atomicStore(&results[at + 1u], bitcast<u32>(seen.point.y));
    atomicStore(&results[at + 2u], bitcast<u32>(seen.point.z));
    atomicStore(&results[at + 3u], seen.id);
    atomicStore(&results[at + 4u], bitcast<u32>(seen.salience));
    atomicStore(&results[at + 5u], seen.pixels);
    atomicStore(&results[at + 6u], seen.first_pixel);
    atomicStore(&results[at + 7u], seen.last_pixel);
    atomicAdd(&results[header(view) + HEADER_SIGHTINGS], 1u);
}

struct Entry {
    // Negative for none.
    salience: f32,
    id: u32,
    slot: u32,
}

fn precedes(a: Entry, b: Entry) -> bool {
    return a.salience > b.salience || (a.salience == b.salience && a.id < b.id);
}

// The first of this invocation's bodies that comes after `last`.
fn next_after(view: u32, thread: u32, last: Entry) -> Entry {
    var best = Entry(-1.0, 0u, NONE);
    for (var slot = thread; slot < tables[views[view].first_word]; slot += THREADS) {
        let tally = tally_at(view, slot);
        let entry = Entry(salience_of(tally), candidates[views[view].first_candidate + slot].whole, slot);
        let is_new = slot != last.slot && precedes(last, entry);
        if tables[tally] > 0u && entry.salience >= batch.threshold && is_new && precedes(entry, best) {
            best = entry;
        }
    }
    return best;
}

fn list_visible(view: u32, thread: u32) {
    let first = views[view].first_candidate;
    for (var slot = thread; slot < tables[views[view].first_word]; slot += THREADS) {
        let pixels = tables[tally_at(view, slot)];
        if pixels > 0u {
            let at = batch.visible + VISIBLE_WORDS * (first + atomicAdd(&results[header(view) + HEADER_VISIBLE], 1u));
            atomicStore(&results[at], candidates[first + slot].whole);
            atomicStore(&results[at + 1u], pixels);
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let view = group.x;
    if batch.visible != NONE {
        list_visible(view, thread);
    }
    var mine = next_after(view, thread, Entry(HUGE, 0u, NONE));
    for (var rank = 0u; rank < batch.max_sightings; rank++) {
        if thread == 0u {
            atomicStore(&best_salience, 0u);
            atomicStore(&best_id, NONE);
        }
        workgroupBarrier();
        if mine.slot != NONE {
            atomicMax(&best_salience, bitcast<u32>(mine.salience));
        }
        workgroupBarrier();
        let leads = mine.slot != NONE && bitcast<u32>(mine.salience) == atomicLoad(&best_salience);
        if leads {
            atomicMin(&best_id, mine.id);
        }
        workgroupBarrier();
        if leads && mine.id == atomicLoad(&best_id) {
            report(view, rank, tally_at(view, mine.slot), mine.id, mine.salience);
            mine = next_after(view, thread, mine);
        }
        workgroupBarrier();
    }
    mark_if_cut_short(view);
    if thread == 0u {
        mark(view, RANKED);
    }
}
