// llvmpipe gives an invocation 65,535 loop iterations in all, and then silently runs each loop once.
// A loop that should run twice tells whether that has happened. `two` comes from the host, so that it is not unrolled.
fn loops_still_run(two: u32) -> bool {
    var trace = 0u;
    for (var i = 0u; i < two; i++) {
        trace = trace * 3u + 1u;
    }
    return trace == 4u;
}
